"""A linear classifier over hashed features, used as a policy."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from l2s.costsensitive.features import Block, Features, unpack_hashes
from l2s.search import Action

CACHE_SIZE = 20_000  # roll-outs revisit one instance's states, so a small cache is enough


def compute_weight_offsets(block: Block, size: int) -> NDArray[np.intp]:
    """Return each feature's bucket in `range(size)`. Action k's weight is at bucket + k."""
    return (unpack_hashes(block) % size).astype(np.intp)


class LinearPolicy:
    """A policy that takes the highest-scoring available action. Ties go to the first."""

    def __init__(
        self,
        weights: NDArray[np.float32],
        actions: Sequence[Action],
        features: Callable[[Any], Features],
    ) -> None:
        self.weights = weights
        self.features = features
        self._columns = {action: column for column, action in enumerate(actions)}
        self._rows = sliding_window_view(weights, len(actions))
        self._bucket_count = np.intp(len(self._rows))
        self._block_scores: dict[Block, list[float]] = {}
        self._choices: dict[tuple[Features, tuple[Action, ...]], Action] = {}

    def __call__(self, state: Any) -> Action:
        key = self.features(state), tuple(state.actions())
        choice = self._choices.get(key)
        if choice is None:
            if len(self._choices) > CACHE_SIZE:
                self._choices.clear()
                self._block_scores.clear()
            scores = self.score_actions(*key)
            choice = self._choices[key] = max(scores, key=scores.__getitem__)
        return choice

    def score_actions(self, features: Features, actions: Sequence[Action]) -> dict[Action, float]:
        """Return the score of each of `actions` for a state's `features`."""
        scores = dict.fromkeys(actions, 0.0)
        for block in features:
            block_scores = self._block_scores.get(block)
            if block_scores is None:
                block_scores = self._block_scores[block] = self.score_block(block)
            for action in actions:
                scores[action] += block_scores[self._columns[action]]
        return scores

    def score_block(self, block: Block) -> list[float]:
        """Return each action's sum of weights over the features of `block`."""
        return np.add.reduce(self._rows[unpack_hashes(block) % self._bucket_count]).tolist()
