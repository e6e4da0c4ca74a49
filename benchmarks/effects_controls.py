"""How often the claims about the controls of notebooks 2, 3 and 5 hold.

    python benchmarks/effects_controls.py [SEEDS] [02] [03] [05] [mixture]

It runs only the cells that those claims need.
"""

import sys
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np
from effects_driving import print_outcomes, run_solved_notebook

from solutions import searn

FIRST_SEED = 300  # the controls and their thresholds were chosen on lower seeds
MIXTURE_SEED_OFFSET = 10  # those two claims were chosen after a run on seeds 300 to 309


def evaluate_driving_claims(seed):
    """Yield each claim, its measured value, and whether it holds."""
    nb = run_solved_notebook("02_dagger", seed, r"(clones|daggers|controls) = ")
    cloning, dagger, control = nb.final_costs.values()
    lost_share = (control - dagger) / (cloning - dagger)
    yield "without off-centre labels, most of the gain is lost", lost_share, lost_share > 0.5


def evaluate_handwriting_claims(seed):
    nb = run_solved_notebook("03_learning_to_search", seed, r"readers = ")
    _, supervised, dagger, control = (100 * own for own, _ in nb.rates.values())
    share = (supervised - control) / (supervised - dagger)
    yield "random letters gain over half as much as DAgger", share, share > 0.5
    yield "DAgger ends 2 points or more ahead", supervised - dagger, supervised - dagger >= 2


def measure_recall_changes(nb):
    """Return the change in SEARN's recall at β = 0.3, in each iteration after the first."""
    task = nb.make_task(nb.structural_features, focus=nb.focused_loss)
    policies = nb.train(task, "searn", 6, learning_rate=0.3)
    return np.diff([nb.evaluate(policy)["recall"] for policy in policies])


def evaluate_event_claims(seed):
    nb = run_solved_notebook("05_event_extraction", seed, r"experts = |better_answers = ")
    defeat_count, refusal_count = len(nb.better_answers), nb.better_answers.count(nb.NONE)
    defeat_rate = 100 * defeat_count / len(nb.savings)
    yield (
        "another answer wins in under 2% of the states",
        defeat_rate,
        0 < defeat_rate < 2,
    )
    yield "that answer is always a no", refusal_count, refusal_count == defeat_count
    yield "replay defeats it in at most 3 states", nb.worse, nb.worse <= 3
    change = np.abs(measure_recall_changes(nb)).max()
    yield "at β = 0.3, SEARN's recall moves by under 10 points", change, change < 10


def evaluate_mixture_claims(seed):
    """Yield the claims about SEARN's mixture of classifiers, with no expert after iteration 1."""
    nb = run_solved_notebook("05_event_extraction", seed + MIXTURE_SEED_OFFSET, r"experts = ")
    with patch.object(searn, "expert_probability", lambda _, iteration: float(iteration == 1)):
        first_change, *later_changes = measure_recall_changes(nb)
    change = np.abs(later_changes).max()
    yield "recall drops by over 10 points in iteration 2", -first_change, first_change < -10
    yield "and then moves by under 10", change, change < 10


CLAIMS = {
    "02": evaluate_driving_claims,
    "03": evaluate_handwriting_claims,
    "05": evaluate_event_claims,
    "mixture": evaluate_mixture_claims,
}

if __name__ == "__main__":
    plt.switch_backend("Agg")
    count = next((int(word) for word in sys.argv[1:] if word not in CLAIMS), 10)
    for part in [word for word in sys.argv[1:] if word in CLAIMS] or CLAIMS:
        seeds = range(FIRST_SEED, FIRST_SEED + count)
        print_outcomes(part, map(CLAIMS[part], seeds))
