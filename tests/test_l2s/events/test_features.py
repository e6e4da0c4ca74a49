import numpy as np
import pytest

from l2s.events.features import EventFeatures
from solutions.event_extraction import structural_features
from tests.event_helpers import generate_documents, iterate_noisy_states, make_task


@pytest.mark.parametrize(("max_cached_states", "computation_count"), [(10_000, 1), (0, 2)])
def test_features_are_cached_across_sentences_up_to_the_limit(max_cached_states, computation_count):
    task, _, _ = make_task(generate_documents()[0][:20])
    rng = np.random.default_rng(0)
    states = [state for start in task.starts for state in iterate_noisy_states(task, start, rng)]
    expected = [EventFeatures(structural_features)(state) for state in states]
    computed_states = []

    def record_state(state):
        computed_states.append(state)
        return structural_features(state)

    features = EventFeatures(record_state)
    features.max_cached_states = max_cached_states
    assert [features(state) for state in 2 * states] == 2 * expected
    assert len(computed_states) == computation_count * len(states)
