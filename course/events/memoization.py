"""Memoized and short-circuited equivalents of notebook 5's answers, for use in roll-outs."""

from collections.abc import Hashable, Set
from functools import lru_cache

from l2s.events.features import EventFeatures
from l2s.events.graph import NONE, ArgumentQuestion, Question, TokenEvent
from l2s.events.state import EventState
from solutions import event_extraction as reference

CACHE_SIZE = 2_000  # roll-outs revisit one sentence's states, so a small cache is enough


def expert_action(state: EventState, gold: Set[TokenEvent]) -> str:
    """Return the reference expert's action, skipping questions that concern no gold event."""
    concerned = _filter_concerned_events(state.question, gold)
    return reference.expert_action(state, concerned) if concerned else NONE


def focused_loss(
    predicted: Set[TokenEvent], gold: Set[TokenEvent], question: Question, miss_cost: float
) -> float:
    """Return the reference focused loss, skipping the true positives, which cost nothing."""
    return reference.focused_loss(predicted - gold, gold - predicted, question, miss_cost)


class LocalFeatures(EventFeatures):
    """Event features that are cached by the part of the state that they depend on.

    Of the arcs, the feature functions may read only the trigger's own, those that lead to the
    argument, and the set of triggers that have any.
    """

    max_cached_states = 0  # only the current sentence's, since the real corpus has too many

    def get_cache_key(self, state: EventState) -> Hashable:
        question, arcs = state.agenda[0], state.arcs
        if not arcs:
            return question, state.triggers
        sources = frozenset([arc.trigger for arc in arcs])
        if isinstance(question, ArgumentQuestion):
            _, trigger, argument = question
            arcs = tuple([a for a in arcs if a.trigger == trigger or a.argument == argument])
        return question, state.triggers, arcs, sources


@lru_cache(CACHE_SIZE)
def _filter_concerned_events(
    question: Question, gold: frozenset[TokenEvent]
) -> frozenset[TokenEvent]:
    return frozenset(filter(question.concerns, gold))
