"""Labelling a sequence from left to right: the search space of handwriting and tagging."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import ne
from typing import Any

START = "<start>"
"""The padding label, or word, before the first item."""

STOP = "<stop>"
"""The padding word after the last item, and the action that ends a variable-length output."""


@dataclass(frozen=True, eq=False, slots=True)
class Labelling:
    """A sequence with its first few items labelled. An action labels the next one."""

    inputs: Any  # a tuple of words, or an array with one image of a letter in each row
    labels: tuple[str, ...] = field(repr=False)  # every label of the task
    gold: tuple[str, ...] = ()  # for the expert and the loss only; empty when unknown
    history: tuple[str, ...] = ()  # the labels chosen so far
    rule: Callable[["Labelling"], Sequence[str]] | None = field(default=None, repr=False)
    """Overrides `actions`, in a search space that constrains the allowed labels."""

    @property
    def position(self) -> int:
        """The index of the item to be labelled next."""
        return len(self.history)

    def actions(self) -> Sequence[str]:
        if self.rule:
            return self.rule(self)
        return self.labels if len(self.history) < len(self.inputs) else ()

    def step(self, action: str) -> "Labelling":
        return Labelling(self.inputs, self.labels, self.gold, (*self.history, action), self.rule)


def gold_label(state: Labelling) -> str:
    """Return the next gold label, which is the optimal action if every label is allowed."""
    return state.gold[len(state.history)]


def hamming_loss(state: Labelling) -> int:
    """Return the number of chosen labels that differ from the gold labels."""
    history, gold = state.history, state.gold
    if len(history) > len(gold):
        raise IndexError(f"state has {len(history)} chosen labels but {len(gold)} gold labels.")
    return sum(map(ne, history, gold))
