"""Classifiers over binary features, in numpy.

They are `Learner`s like the torch policy, but their steps of SGD are far cheaper, which matters
at 47,000 letters an epoch. On arrays this small, `dot` is faster than `@`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from l2s.search import Action

FeatureIndexFunction: TypeAlias = Callable[[Any], NDArray[np.intp]]
"""Maps a state to the indices of its active features."""

Activations: TypeAlias = tuple[NDArray[Any], ...]
"""The intermediate values of a forward pass, ending with the logits."""


@cache
def _get_ones(length: int) -> NDArray[np.float32]:
    return np.ones(length, np.float32)


def _sum_rows(array: NDArray[np.float32]) -> Any:
    """Return `array.sum(axis=0)`. On a small array, a dot product takes under half the time."""
    return _get_ones(len(array)).dot(array)


@cache
def _get_row_type(byte_count: int) -> np.dtype[np.void]:
    return np.dtype((np.void, byte_count))


def _put_rows(matrix: NDArray[Any], indices: NDArray[np.intp], rows: NDArray[Any]) -> None:
    """Do `matrix[indices] = rows` in half the time, by copying each row as a single item."""
    row_type = _get_row_type(matrix.strides[0])
    matrix.view(row_type).put(indices, rows.view(row_type))


class SoftmaxPolicy:
    """Softmax regression: an action's score is the sum of its weights for the active features.

    The learning rate halves over the first `decay_half_life` updates, and decays as 1/t.
    `learning_rate_scale` multiplies it, and is a scalar or has one entry for each feature.
    """

    def __init__(
        self,
        features: FeatureIndexFunction,
        feature_count: int,
        actions: Sequence[Action],
        learning_rate: float = 0.2,
        decay_half_life: int = 10_000,
        learning_rate_scale: ArrayLike = 1,
    ) -> None:
        self.features = features
        self.actions = tuple(actions)
        self.action_index = {action: index for index, action in enumerate(actions)}
        self.weights = np.zeros((feature_count, len(actions)), np.float32)
        self.learning_rate = learning_rate
        self.decay_half_life = decay_half_life
        scale = np.broadcast_to(learning_rate_scale, feature_count)
        self.learning_rate_scale = scale.astype(np.float32)[:, None]
        self.update_count = 0
        self._last_prediction: tuple[Any, Activations] = None, ()

    def scores(self, state: Any) -> NDArray[np.float32]:
        """Return the logit of each of `actions`."""
        return self._run_forward(state)[-1]

    def __call__(self, state: Any) -> Action:
        """Return the highest-scoring action among those allowed in `state`."""
        activations = self._run_forward(state)
        self._last_prediction = state, activations
        scores, allowed_actions = activations[-1], state.actions()
        best = self.actions[scores.argmax()]
        if best in allowed_actions:
            return best
        return max(allowed_actions, key=lambda action: scores[self.action_index[action]])

    def update(self, state: Any, action: Action) -> None:
        """Take one SGD step on the example (`state`, `action`).

        DAgger updates on the state of its last prediction, whose forward pass is then reused.
        """
        last_state, activations = self._last_prediction
        self._last_prediction = None, ()
        if state is not last_state:
            activations = self._run_forward(state)
        self._apply_step(activations, self._compute_step(activations[-1], action))

    def _run_forward(self, state: Any) -> Activations:
        active = self.features(state)
        rows = self.weights.take(active, 0)
        return active, rows, _sum_rows(rows)

    def _apply_step(self, activations: Activations, step: NDArray[np.float32]) -> None:
        active, rows, _ = activations
        rows += self.learning_rate_scale.take(active, 0).dot(step[None])
        _put_rows(self.weights, active, rows)

    def _compute_step(self, scores: NDArray[np.float32], action: Action) -> NDArray[np.float32]:
        """Return the cross-entropy's gradient in `scores`, times minus the learning rate."""
        rate = self.learning_rate / (1 + self.update_count / self.decay_half_life)
        self.update_count += 1
        step = np.exp(scores - scores[scores.argmax()])
        step *= -rate / float(_sum_rows(step))
        step[self.action_index[action]] += rate
        return step


class HiddenLayerPolicy(SoftmaxPolicy):
    """A softmax classifier with one ReLU layer between the features and the logits."""

    def __init__(
        self,
        features: FeatureIndexFunction,
        feature_count: int,
        actions: Sequence[Action],
        rng: np.random.Generator,
        units: int = 128,
        learning_rate: float = 0.04,
        decay_half_life: int = 12_000,
    ) -> None:
        super().__init__(features, units, actions, learning_rate, decay_half_life)
        self.first_layer = rng.normal(0, 0.1, (feature_count, units)).astype(np.float32)

    def _run_forward(self, state: Any) -> Activations:
        active = self.features(state)
        rows = self.first_layer.take(active, 0)
        hidden = np.maximum(_sum_rows(rows), 0)
        return active, rows, hidden, hidden.dot(self.weights)

    def _apply_step(self, activations: Activations, step: NDArray[np.float32]) -> None:
        active, rows, hidden, _ = activations
        rows += self.weights.dot(step) * (hidden > 0)
        _put_rows(self.first_layer, active, rows)
        self.weights += hidden[:, None].dot(step[None])
