"""A benchmark of features for the theme and cause stages, fast enough for a check.

A binary classifier that sees only the given features is trained on argument questions and evaluated
on new ones. The triggers and earlier arcs are always the gold ones.

`python -m l2s.events.feature_benchmark` regenerates the two datasets in data/.
"""

import json
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache, cached_property
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from l2s.events.documents import PROTEIN, Span
from l2s.events.features import FeatureFunction
from l2s.events.generated import generate_corpus
from l2s.events.gold import gold_sentences
from l2s.events.graph import CAUSE, NONE, Arc, ArgumentQuestion, Node, TokenEvent, TriggerQuestion
from l2s.events.sentences import PROTEIN_WORD, Sentence, Token
from l2s.events.state import EventState, start_state
from l2s.paths import DATA_DIRECTORY

# Each set's size and seed. They are stored, since sampling is slower than the benchmark.
STORED_DATASETS = {"training": (600, 0), "public": (1000, 1)}
NEAR_DISTANCE = 3

STEP_COUNT, STEP_SIZE = 20, 0.5
BIAS = ""


class LabelledQuestion(NamedTuple):
    """A state with an argument question, and whether the gold answer is yes."""

    state: EventState
    label: bool


class BenchmarkSentence(Sentence):
    """A deserialized sentence. Its tokens are built on demand, as most features read only `words`.

    `text` holds the tokens, separated by "|". Offsets assume one space between tokens.
    """

    has_word_features = False

    def __init__(self, text: str, proteins: tuple[Node, ...]) -> None:
        words = [word or "-" for word in text.lower().replace("-", "").split("|")]
        for protein in proteins:
            words[protein.token] = PROTEIN_WORD
        vars(self).update(_text=text, words=tuple(words), proteins=proteins)

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        tokens, start = [], 0
        for text, word in zip(vars(self)["_text"].split("|"), self.words, strict=True):
            end = start + len(text)
            protein = Span(start, end, PROTEIN) if word == PROTEIN_WORD else None
            tokens.append(Token(text, start, end, protein))
            start = end + 1
        return tuple(tokens)


# Few distinct nodes occur, and a cache lookup is faster than the constructor.
_make_node = cache(Node)


def sample_questions(count: int, rng: np.random.Generator) -> list[LabelledQuestion]:
    """Sample `count` shuffled questions, as pairs of a positive and a negative from one stratum.

    Each is from a different sentence, so that the arcs of one do not reveal the label of another.
    """
    sampled: list[LabelledQuestion] = []
    unpaired: dict[tuple[object, bool], LabelledQuestion] = {}
    while len(sampled) < count:
        for sentence, events in gold_sentences(generate_corpus(50, rng)).items():
            candidates = sorted(
                _iterate_gold_questions(sentence, events), key=lambda _: rng.random()
            )
            if paired := [
                q for q in candidates if (get_question_stratum(q.state), not q.label) in unpaired
            ]:
                sampled += [
                    paired[0],
                    unpaired.pop((get_question_stratum(paired[0].state), not paired[0].label)),
                ]
            elif new := [
                q for q in candidates if (get_question_stratum(q.state), q.label) not in unpaired
            ]:
                unpaired[get_question_stratum(new[0].state), new[0].label] = new[0]
    return sorted(sampled[:count], key=lambda _: rng.random())


def get_question_stratum(state: EventState) -> tuple[object, ...]:
    """Return a key that summarises the position and the structural features of the question."""
    assert isinstance(state.question, ArgumentQuestion)
    stage, trigger, argument = state.question
    left, right = sorted([trigger.token, argument.token])
    return (
        stage,
        argument.type == PROTEIN,
        argument.token < trigger.token,
        right - left <= NEAR_DISTANCE,
        stage in state.roles(trigger),
        any(arc.trigger == trigger and arc.argument == argument for arc in state.arcs),
        any(left < other.token < right for other in state.triggers),
    )


def serialize_state(state: EventState) -> list[Any]:
    """Return the sentence, graph and question of `state` as JSON-compatible lists."""
    assert isinstance(state.question, ArgumentQuestion)
    stage, trigger, argument = state.question
    node_indices = {node: n for n, node in enumerate([*state.triggers, *state.sentence.proteins])}
    arcs = [*state.arcs, Arc(trigger, stage, argument)]
    return [
        "|".join(token.text for token in state.sentence.tokens),
        [protein.token for protein in state.sentence.proteins],
        [list(node) for node in state.triggers],
        [[node_indices[source], role, node_indices[target]] for source, role, target in arcs],
    ]


def deserialize_state(
    text: str, protein_indices: list[int], tags: list[Any], links: list[Any]
) -> EventState:
    """Invert `serialize_state`."""
    triggers = tuple(starmap(_make_node, tags))
    proteins = tuple([_make_node(index, PROTEIN) for index in protein_indices])
    nodes = triggers + proteins
    *arc_links, (trigger, stage, argument) = links
    arcs = tuple([Arc(nodes[source], role, nodes[target]) for source, role, target in arc_links])
    question = ArgumentQuestion(stage, nodes[trigger], nodes[argument])
    return EventState(BenchmarkSentence(text, proteins), (question,), triggers, arcs, {})


@cache
def load_questions(name: str) -> tuple[LabelledQuestion, ...]:
    """Return the questions of the dataset `name`, "training" or "public"."""
    rows = json.loads(get_dataset_path(name).read_bytes())
    return tuple(LabelledQuestion(deserialize_state(*state), label) for label, state in rows)


def get_dataset_path(name: str) -> Path:
    return DATA_DIRECTORY / f"feature-trial-{name}.json"


def generate_dataset_text(name: str) -> str:
    """Return the JSON text of the stored dataset `name`."""
    count, seed = STORED_DATASETS[name]
    rows = (
        [label, serialize_state(s)]
        for s, label in sample_questions(count, np.random.default_rng(seed))
    )
    return "[\n" + ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows) + "\n]\n"


def _iterate_gold_questions(
    sentence: Sentence, events: Set[TokenEvent]
) -> Iterator[LabelledQuestion]:
    triggers = sorted({event.trigger for event in events})
    gold_parts = {*triggers, *(arc for event in events for arc in event.arcs)}
    state = start_state(sentence, [TriggerQuestion(token, (type_,)) for token, type_ in triggers])
    while state.actions():
        action = next((a for a in state.actions() if state.question.adds(a) in gold_parts), NONE)
        if isinstance(state.question, ArgumentQuestion):
            yield LabelledQuestion(state, action != NONE)
        state = state.step(action)


class BenchmarkResult(NamedTuple):
    accuracy: float
    """In per cent."""
    errors: list[LabelledQuestion]


class SparseMatrix(NamedTuple):
    """A binary matrix in coordinate format: question `rows[k]` has feature `columns[k]`."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]


def evaluate_on_public_set(features: FeatureFunction) -> BenchmarkResult:
    """Return the accuracy and the errors of `features` on the public questions."""
    questions = load_questions("public")
    predictions = predict_labels(features, (question.state for question in questions))
    errors = [
        question
        for question, label in zip(questions, predictions, strict=True)
        if label != question.label
    ]
    return BenchmarkResult(100 * (len(questions) - len(errors)) / len(questions), errors)


def predict_labels(features: FeatureFunction, states: Iterable[EventState]) -> list[bool]:
    """Train on the stored training questions, and return the predicted label of each state."""
    training_states, labels = zip(*load_questions("training"), strict=True)
    vocabulary: dict[str, int] = {}
    training = _build_matrix(features, training_states, vocabulary)
    test = _build_matrix(features, states, vocabulary)
    weights = _fit_logistic_regression(training, labels, 3 * len(vocabulary))
    return (np.bincount(test.rows, weights[test.columns]) > 0).tolist()


def _build_matrix(
    features: FeatureFunction, states: Iterable[EventState], vocabulary: dict[str, int]
) -> SparseMatrix:
    """Return the design matrix. A feature has three columns: shared, theme and cause."""
    feature_ids, counts, stages = [], [], []
    for state in states:
        assert isinstance(state.question, ArgumentQuestion)
        names = dict.fromkeys((BIAS, *features(state)))
        feature_ids += [vocabulary.setdefault(name, len(vocabulary)) for name in names]
        counts.append(len(names))
        stages.append(2 if state.question.stage == CAUSE else 1)
    rows, shared = np.repeat(np.arange(len(counts)), counts), 3 * np.array(feature_ids)
    return SparseMatrix(np.tile(rows, 2), np.concatenate([shared, shared + np.array(stages)[rows]]))


def _fit_logistic_regression(
    matrix: SparseMatrix, labels: Sequence[bool], size: int
) -> NDArray[np.float64]:
    """Return weights fitted by full-batch AdaGrad, which is independent of the example order."""
    weights, squares, targets = np.zeros(size), np.ones(size), np.array(labels)
    for _ in range(STEP_COUNT):
        probabilities = 1 / (1 + np.exp(-np.bincount(matrix.rows, weights[matrix.columns])))
        gradient = np.bincount(matrix.columns, (probabilities - targets)[matrix.rows], size)
        squares += gradient**2
        weights -= STEP_SIZE * gradient / np.sqrt(squares)
    return weights


if __name__ == "__main__":
    for dataset_name in STORED_DATASETS:
        get_dataset_path(dataset_name).write_text(
            generate_dataset_text(dataset_name), encoding="utf-8", newline="\n"
        )
