"""The cost-sensitive learner, and Algorithm 1 around it."""

from dataclasses import replace
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import pytest

from course.events.compiled import CompiledPolicy, compile_learner
from l2s.costsensitive.features import cross_features, hash_features, unpack_hashes
from l2s.costsensitive.learner import PassiveAggressive
from l2s.costsensitive.task import Example, Task
from solutions.searn import imitation_learning, passive_aggressive_update


class Walk(NamedTuple):
    """Three steps, each of which should be "a"."""

    taken: str = ""

    def actions(self):
        return "ab" if len(self.taken) < 3 else ""

    def step(self, action):
        return Walk(self.taken + action)


def extract_features(state):
    return (hash_features([f"after {state.taken}"]),)


LEARNER = PassiveAggressive(passive_aggressive_update, extract_features, "abc", size=1_000)


def make_noisy_examples():
    rng = np.random.default_rng(0)
    blocks = [hash_features(map(str, rng.choice(20, 4))) for _ in range(100)]
    return [Example((b,), dict(zip("abc", rng.permutation(3), strict=True))) for b in blocks]


def collect_datasets(algorithm, loss=lambda state: state.taken.count("b"), **options):
    """Return each iteration's training set, for a learner whose policy always takes "b"."""
    training_sets = []

    def record_examples(examples):
        training_sets.append(list(examples))
        return lambda state: "b"

    task = Task([Walk()], lambda state: "a", loss, lambda state: state.taken)
    list(
        imitation_learning(
            task, record_examples, algorithm, 1, 2, np.random.default_rng(0), **options
        )
    )
    return training_sets


@pytest.mark.parametrize(
    ("algorithm", "second"),
    [("searn", ["", "b", "bb"]), ("dagger", ["", "a", "aa", "", "b", "bb"])],
)
def test_searn_forgets_the_experts_states_and_dagger_keeps_them(algorithm, second):
    states = [
        [example.features for example in examples] for examples in collect_datasets(algorithm)
    ]
    assert states == [["", "a", "aa"], second]


@pytest.mark.parametrize(("rollout_expert", "cost"), [(1.0, 1), (0.0, 0), (None, 0)])
def test_a_mistake_is_free_if_the_rollout_would_fail_anyway(rollout_expert, cost):
    _, second = collect_datasets(
        "searn", lambda state: "b" in state.taken, rollout_expert=rollout_expert
    )
    assert second[0].costs == {"a": 0, "b": cost}


def test_the_weights_are_the_average_of_those_after_each_example():
    examples = make_noisy_examples()
    weights, history = np.zeros(1_002), []
    for index in np.random.default_rng(0).permutation(len(examples)):
        (block,), costs = examples[index]
        rows = unpack_hashes(block) % 1_000
        scores = np.array([weights[rows + column].sum() for column in range(3)])
        steps = passive_aggressive_update(scores, np.array([*costs.values()]), len(rows), 0.1)
        for column, step in enumerate(steps):
            weights[rows + column] += step
        history.append(weights.copy())
    learned = replace(LEARNER, epochs=1)(examples).weights
    assert learned == pytest.approx(np.mean(history, axis=0), abs=1e-6)


def test_the_compiled_learner_learns_the_same_weights():
    update, batch_trainer = compile_learner()
    compiled = replace(LEARNER, update=update, batch_trainer=batch_trainer)
    assert compiled(make_noisy_examples()).weights == pytest.approx(
        LEARNER(make_noisy_examples()).weights
    )


def test_the_compiled_policy_computes_the_same_scores():
    examples = make_noisy_examples()
    compiled, plain = replace(LEARNER, policy_class=CompiledPolicy)(examples), LEARNER(examples)
    assert isinstance(compiled, CompiledPolicy)
    for features, _ in examples:
        assert compiled.score_actions(features, "abc") == plain.score_actions(features, "abc")


def test_the_weights_do_not_depend_on_the_batch_size(monkeypatch):
    examples = [*make_noisy_examples(), Example(extract_features(Walk()), {"a": 0, "b": 0})]
    expected = LEARNER(examples).weights
    monkeypatch.setattr("l2s.costsensitive.learner.BATCH_SIZE", 7)
    assert np.array_equal(LEARNER(examples).weights, expected)


def test_the_classifier_takes_the_cheapest_open_action():
    examples = [
        Example(extract_features(Walk("")), {"a": 2, "b": 1, "c": 0}),
        Example(extract_features(Walk("")), {"a": 2, "b": 0}),
        Example(extract_features(Walk("b")), {"a": 0, "b": 1}),
    ]
    policy = LEARNER(examples * 20)
    scores = policy.score_actions(extract_features(Walk("")), "abc")
    assert max(scores, key=scores.get) == "c"
    assert [policy(Walk("")), policy(Walk("b"))] == ["b", "a"]


def test_without_examples_the_classifier_takes_the_first_action():
    assert LEARNER([])(Walk()) == "a"


def test_a_feature_in_another_context_has_other_weights():
    block = hash_features(["x", "y", "x"])
    assert (
        len(
            {
                *unpack_hashes(block),
                *unpack_hashes(cross_features(block, "1")),
                *unpack_hashes(cross_features(block, "2")),
            }
        )
        == 6
    )


def test_all_conjunctions_of_two_letters_have_distinct_hashes():
    block = hash_features(f"letter={letter}" for letter in ascii_lowercase)
    crossed = b"".join(cross_features(block, f"previous={letter}") for letter in ascii_lowercase)
    assert len(set(unpack_hashes(crossed) % 2**22)) == 26 * 26


def test_examples_with_equal_costs_count_in_the_average_without_an_update():
    informative = Example(extract_features(Walk()), {"a": 1, "b": 0})
    neutral = Example(extract_features(Walk()), {"a": 0, "b": 0})
    learner = replace(LEARNER, epochs=1)
    index = np.random.default_rng(0).permutation(4).tolist().index(0)
    expected = learner([informative]).weights * (4 - index) / 4
    assert learner([informative, *[neutral] * 3]).weights == pytest.approx(expected)
