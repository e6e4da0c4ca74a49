"""The inner loops of training, compiled by numba. The update is notebook 4's own source."""

import warnings
from collections.abc import Callable
from functools import cache

import numba
import numpy as np
from numba.core.errors import NumbaExperimentalFeatureWarning
from numba.core.types import FunctionType, NamedTuple, float64, intp, void
from numpy.typing import NDArray

from l2s.costsensitive.features import Block, unpack_hashes
from l2s.costsensitive.learner import Batch, Update, train_batch
from l2s.costsensitive.linear import LinearPolicy
from solutions.searn import passive_aggressive_update


@cache
def compile_learner() -> tuple[Update, Callable[..., None]]:
    """Return the compiled update and batch trainer. Explicit signatures let numba cache them."""
    warnings.simplefilter("ignore", NumbaExperimentalFeatureWarning)  # a function as an argument
    vector, indices = float64[::1], intp[::1]
    update_type = vector(vector, vector, float64, float64)
    batch = NamedTuple([indices, indices, indices, vector, indices, indices], Batch)
    trainer_type = void(FunctionType(update_type), float64, vector, vector, intp, batch)
    return (
        numba.njit(update_type, cache=True)(passive_aggressive_update),
        numba.njit(trainer_type, cache=True, nogil=True)(train_batch),
    )


class CompiledPolicy(LinearPolicy):
    """A `LinearPolicy` that computes the same scores without numpy's overhead for each call."""

    def score_block(self, block: Block) -> list[float]:
        return _sum_weights(self.weights, unpack_hashes(block), len(self._columns)).tolist()


@numba.njit(cache=True)
def _sum_weights(
    weights: NDArray[np.float32], hashes: NDArray[np.uint32], action_count: int
) -> NDArray[np.float32]:
    scores = np.zeros(action_count, np.float32)
    for offset in hashes % np.uint32(len(weights) - action_count + 1):
        for action in range(action_count):
            scores[action] += weights[offset + action]
    return scores
