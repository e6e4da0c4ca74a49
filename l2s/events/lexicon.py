"""The trigger lexicon. Restricting trigger questions to it avoids most roll-outs."""

from collections import Counter
from functools import cache
from typing import TypeAlias

from l2s.events.documents import REGULATION_TYPES
from l2s.events.gold import Gold
from l2s.events.graph import TriggerQuestion
from l2s.events.morphology import stem_word
from l2s.events.sentences import Sentence

Lexicon: TypeAlias = dict[str, list[str]]
"""The event types that each stem may trigger."""


def learn_lexicon(gold: Gold, min_trigger_rate: float = 0.02) -> Lexicon:
    """Map the stem of each gold trigger to its event types.

    A type is omitted if the stem triggers it in less than `min_trigger_rate` of its occurrences.
    """
    stem_counts = Counter(stem_word(word) for sentence in gold for word in sentence.words)
    trigger_counts = Counter(
        (stem_word(sentence.words[trigger.token]), trigger.type)
        for sentence, events in gold.items()
        for trigger in {event.trigger for event in events}
    )
    lexicon: Lexicon = {}
    for (word, event_type), count in sorted(trigger_counts.items()):
        if count >= min_trigger_rate * stem_counts[word]:
            lexicon.setdefault(word, []).append(event_type)
    return lexicon


def trigger_questions(sentence: Sentence, lexicon: Lexicon) -> list[TriggerQuestion]:
    """Return the trigger questions of `sentence`, from left to right."""
    questions = []
    for token, word in enumerate(sentence.words):
        if types := lexicon.get(stem_word(word)):
            questions += [TriggerQuestion(token, group) for group in _group_types(*types)]
    return questions


@cache
def _group_types(*types: str) -> list[tuple[str, ...]]:
    """Return the non-empty ones of two groups: the other types, and the regulations."""
    regulations = tuple(event_type for event_type in types if event_type in REGULATION_TYPES)
    others = tuple(event_type for event_type in types if event_type not in REGULATION_TYPES)
    return [group for group in (others, regulations) if group]
