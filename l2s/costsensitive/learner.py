"""An online cost-sensitive learner with averaging, around the update that you write."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from l2s.costsensitive.features import Features
from l2s.costsensitive.linear import LinearPolicy, compute_weight_offsets
from l2s.costsensitive.task import Example
from l2s.search import Action

Vector: TypeAlias = NDArray[np.float64]

Update: TypeAlias = Callable[[Vector, Vector, float, float], Vector]
"""(scores, costs, squared norm of the features, aggressiveness) -> a step for each action."""

BATCH_SIZE = 50_000  # updates; an example that is repeated in a batch is packed once


class Batch(NamedTuple):
    """Concatenated examples. Example i occupies the slice `bounds[i]:bounds[i + 1]` of an array."""

    rows: NDArray[np.intp]
    row_bounds: NDArray[np.intp]
    columns: NDArray[np.intp]
    costs: Vector
    column_bounds: NDArray[np.intp]
    order: NDArray[np.intp]
    """The index of the example for each update."""


def train_batch(
    update: Update,
    aggressiveness: float,
    weights: Vector,
    weighted_update_sum: Vector,
    update_count: int,
    batch: Batch,
) -> None:
    """Update `weights` in place on each example of `batch`, after `update_count` earlier examples.

    `weighted_update_sum` accumulates each update times the number of examples before it. After n
    examples the mean of all weight vectors is `weights - weighted_update_sum / n`, so averaging
    needs no separate pass.
    """
    for earlier_count, i in enumerate(batch.order, update_count):
        start, end = batch.column_bounds[i], batch.column_bounds[i + 1]
        if start == end:
            continue
        rows = batch.rows[batch.row_bounds[i] : batch.row_bounds[i + 1]]
        indices = batch.columns[start:end].reshape(-1, 1) + rows
        scores = weights.take(indices).sum(axis=1)
        steps = np.asarray(update(scores, batch.costs[start:end], float(len(rows)), aggressiveness))
        for action in steps.nonzero()[0]:
            step, action_indices = steps[action], indices[action]
            weights[action_indices] += step
            weighted_update_sum[action_indices] += step * earlier_count


@dataclass(frozen=True)
class PassiveAggressive:
    """A learner: call it on examples to train a classifier from zero weights."""

    update: Update
    features: Callable[[Any], Features]
    actions: Sequence[Action]
    """The union of the actions of all states."""
    aggressiveness: float = 0.1
    epochs: int = 3
    max_updates: int = 1_000_000
    """The maximum number of updates, which bounds the training time as DAgger's dataset grows."""
    size: int = 2**20
    """The number of hash buckets."""
    seed: int = 0
    batch_trainer: Callable[..., None] = train_batch
    """The inner loop: `train_batch`, or a compiled version of it."""
    policy_class: type[LinearPolicy] = LinearPolicy

    def __call__(self, examples: Sequence[Example]) -> LinearPolicy:
        weights, weighted_update_sum = np.zeros((2, self.size + len(self.actions) - 1))
        update_count = 0
        for batch in self._iterate_batches(examples):
            self.batch_trainer(
                self.update,
                self.aggressiveness,
                weights,
                weighted_update_sum,
                update_count,
                batch,
            )
            update_count += len(batch.order)
        averaged = weights - weighted_update_sum / max(update_count, 1)
        return self.policy_class(averaged.astype(np.float32), self.actions, self.features)

    def _iterate_batches(self, examples: Sequence[Example]) -> Iterator[Batch]:
        """Yield batches of `examples`, which are reshuffled in each epoch."""
        rng = np.random.default_rng(self.seed)
        epochs = [rng.permutation(len(examples)) for _ in range(self.epochs)]
        order = np.concatenate(epochs)[: self.max_updates]
        for start in range(0, len(order), BATCH_SIZE):
            indices, batch_order = np.unique(order[start : start + BATCH_SIZE], return_inverse=True)
            yield self._pack_batch([examples[index] for index in indices.tolist()], batch_order)

    def _pack_batch(self, examples: list[Example], order: NDArray[np.intp]) -> Batch:
        column = {action: index for index, action in enumerate(self.actions)}
        blocks = [b"".join(example.features) for example in examples]
        # An example whose costs are all 0 causes no update, so it is given no columns.
        costs = [example.costs if any(example.costs.values()) else {} for example in examples]
        return Batch(
            rows=compute_weight_offsets(b"".join(blocks), self.size),
            row_bounds=np.cumsum([0, *map(len, blocks)]) // np.uint32().itemsize,
            columns=np.fromiter(map(column.__getitem__, chain.from_iterable(costs)), np.intp),
            costs=np.fromiter(chain.from_iterable(map(dict.values, costs)), float),
            column_bounds=np.cumsum([0, *map(len, costs)]),
            order=order,
        )
