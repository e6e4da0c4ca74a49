"""Exact decoding of a first-order chain model, for comparison with greedy search."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from l2s.labelling import Labelling


def viterbi(scores: Callable[[Labelling], NDArray[np.floating]], start: Labelling) -> Labelling:
    """Return the final state with the highest joint probability. Every label must be allowed.

    Each step's probabilities are the softmax of `scores(state)`. The result is exact only if
    those depend on no more of the history than its last label: then, of all the paths that
    end in one label, only the most probable needs to be kept.
    """
    paths, log_probabilities = [start], np.zeros(1)
    while paths[0].actions():
        table = np.array([scores(path) for path in paths])
        table = (
            log_probabilities[:, None] + table - np.logaddexp.reduce(table, axis=1, keepdims=True)
        )
        backpointers = table.argmax(axis=0)
        paths = [
            paths[row].step(label) for row, label in zip(backpointers, start.labels, strict=True)
        ]
        log_probabilities = table.max(axis=0)
    return paths[log_probabilities.argmax()]
