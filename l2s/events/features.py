"""Feature extraction: static features of the sentence, and features of earlier actions."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import TypeAlias
from weakref import WeakKeyDictionary

from l2s.costsensitive.features import Block, Features, cross_features, hash_features
from l2s.events.documents import PROTEIN, REGULATION_TYPES
from l2s.events.graph import Question, TriggerQuestion
from l2s.events.morphology import stem_word
from l2s.events.sentences import Sentence
from l2s.events.state import EventState

FeatureFunction: TypeAlias = Callable[[EventState], Iterable[str]]

TokenIndices: TypeAlias = tuple[int, ...]
"""A question's tokens: (token,) for a trigger, (trigger token, argument token) for an arc."""


def extract_word_features(sentence: Sentence, indices: TokenIndices) -> list[str]:
    """Return features of the words around one token, or between two. No action affects them."""
    if not sentence.has_word_features:
        return ["bias"] * 7  # as many as a token has, so that indexing the result still works
    if len(indices) == 1:
        padded, index = ("<", "<", *sentence.words, ">", ">"), indices[0] + 2
        stem = stem_word(padded[index])
        context = [f"{stem} {step} {padded[index + step]}" for step in (-2, -1, 1, 2)]
        return ["bias", f"word {padded[index]}", f"stem {stem}", *context]
    trigger, argument = indices
    words, side = sentence.words, "<" if argument < trigger else ">"
    between = words[min(indices) + 1 : max(indices)]
    names = ["bias", f"{side} {words[trigger]}", f"{side} distance {min(len(between), 10)}"]
    return [*names, f"{side} {between[:4]}", *(f"{side} between {word}" for word in between)]


_hash_features_cached = lru_cache(maxsize=50_000)(hash_features)


class EventFeatures:
    """Maps a state to its `static` features and to those that each of `functions` returns.

    Roll-outs and later iterations revisit the same states, so the features are cached. `functions`
    may depend only on a state's sentence, question, triggers and arcs.
    """

    max_cached_states = 150_000
    """Above this count, the next change of sentence empties the cache."""

    def __init__(
        self,
        *functions: FeatureFunction,
        static: Callable[[Sentence, TokenIndices], Iterable[str]] = extract_word_features,
        cross: Callable[[Block, str], Block] = cross_features,
    ) -> None:
        self.functions, self.static, self.cross = functions, static, cross
        self._blocks: WeakKeyDictionary[Sentence, dict[TokenIndices, Block]] = WeakKeyDictionary()
        self._caches: dict[Sentence, tuple[dict[Question, Features], dict[Hashable, Features]]] = {}
        self._cached_state_count = 0
        # The current sentence, and its entry in `_caches`.
        self._sentence: Sentence | None = None
        self._by_question: dict[Question, Features] = {}
        self._by_state: dict[Hashable, Features] = {}

    def __call__(self, state: EventState) -> Features:
        if state.sentence is not self._sentence:
            self._select_sentence(state.sentence)
        key = self.get_cache_key(state)
        features = self._by_state.get(key)
        if features is None:
            question = state.question
            features = self._by_question.get(question)
            if features is None:
                features = self._compute_static_features(state.sentence, question)
                self._by_question[question] = features
            for function in self.functions:
                features += (_hash_features_cached(tuple(function(state))),)
            self._by_state[key] = features
            self._cached_state_count += 1
        return features

    def get_cache_key(self, state: EventState) -> Hashable:
        """Return the part of `state`, besides its sentence, that the features depend on."""
        return state.agenda[0], state.triggers, state.arcs

    def get_static_blocks(self, sentence: Sentence) -> dict[TokenIndices, Block]:
        """Return the cache of static blocks for `sentence`, which is freed with the sentence."""
        return self._blocks.setdefault(sentence, {})

    def _select_sentence(self, sentence: Sentence) -> None:
        if self._cached_state_count > self.max_cached_states:
            self._caches, self._cached_state_count = {}, 0
        self._sentence = sentence
        self._by_question, self._by_state = self._caches.setdefault(sentence, ({}, {}))

    def _compute_static_features(self, sentence: Sentence, question: Question) -> Features:
        if isinstance(question, TriggerQuestion):
            return (self._get_static_block(sentence, (question.token,)),)
        stage, trigger, argument = question
        block = self._get_static_block(sentence, (trigger.token, argument.token))
        # The coarse context shares weights between event types. The fine context does not.
        coarse_context = f"{stage} {trigger.type in REGULATION_TYPES}"
        fine_context = f"{stage} {trigger.type} {argument.type == PROTEIN}"
        return self.cross(block, coarse_context), self.cross(block, fine_context)

    def _get_static_block(self, sentence: Sentence, indices: TokenIndices) -> Block:
        blocks = self.get_static_blocks(sentence)
        if indices not in blocks:
            blocks[indices] = hash_features(self.static(sentence, indices))
        return blocks[indices]
