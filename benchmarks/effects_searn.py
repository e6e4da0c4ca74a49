"""How often each effect that notebook 4 and lecture 3 promise appears.

    python benchmarks/effects_searn.py [SEEDS]

The notebook's claims are evaluated on its own cells, run with each value of its SEED. Those about
the treebank need `l2s data get ewt`.
"""

import sys
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
from effects_driving import FIRST_SEED, print_claims

from course.lectures.events import learning_curve
from l2s.search import finish
from l2s.town import USUAL_DAY, guide, mean_minutes

ROUTES = {
    ("guide", "guide"): ("high road", "old town", "docks"),
    ("guide", "mixture"): ("lane", "bridge", "ring road"),
    ("guide", "learner"): ("lane", "bridge", "ring road"),
    ("learner", "guide"): ("high road", "old town", "alley", "steps"),
    ("learner", "mixture"): ("lane", "bridge", "old town", "alley", "steps"),
    ("learner", "learner"): ("lane", "bridge", "ring road"),
}


def evaluate_town_claims(nb):
    """Yield each claim, its measured value, and whether it holds."""
    guide_loss = mean_minutes(guide, nb.test_days)
    extra_loss = mean_minutes(nb.first_table, nb.test_days) - guide_loss
    policies = {(rollin, rollout): nb.grid[rollin][rollout] for rollin, rollout in ROUTES}
    matching_route_count = sum(
        finish(policies[cell], USUAL_DAY).route == ROUTES[cell] for cell in ROUTES
    )
    lols = mean_minutes(policies.pop(("learner", "mixture")), nb.test_days)
    others = min(mean_minutes(policy, nb.test_days) for policy in policies.values())
    yield "the guide takes about 20 minutes", guide_loss, abs(guide_loss - 20) < 1
    yield (
        "one round is about 3 minutes slower than the guide",
        extra_loss,
        abs(extra_loss - 3) < 0.5,
    )
    yield "learner in, mixture out takes about 8 minutes", lols, round(lols) == 8
    yield "the other five take about 12 or more", others, round(others) >= 12
    yield (
        "all six routes are as the model answer says",
        matching_route_count,
        matching_route_count == 6,
    )


def evaluate_notebook_claims(nb):
    yield from evaluate_town_claims(nb)
    margin_error = np.abs(nb.history[-1][0] - nb.history[-1][1:] - [1, 3]).max()
    error = np.abs(np.subtract(list(nb.shares.values()), [0.25, 0.25, 0.5])).max()
    yield "the leads approach 1 and 3", margin_error, margin_error < 0.05
    yield "the sampled frequencies are within 0.02", error, error < 0.02

    for name, accuracy in nb.tagged.items():
        yield f"{name} tags 85% to 92% of the words", accuracy, 0.85 <= accuracy <= 0.92
    by_expert, by_tagger = (sorted(costs.values()) for costs in nb.tag_costs.values())
    yield (
        "every wrong tag costs 1 if the expert rolls out",
        by_expert[-1],
        by_expert == [0] + [1] * 7,
    )
    yield "some cost 2 or more if the tagger does", by_tagger[-1], by_tagger[-1] >= 2

    (first, control), (_, dagger), (_, searn) = nb.read.values()
    same = all(curve[0] == first for curve in nb.read.values())
    yield "all three read alike after iteration 1", first, same
    for name, gain in (("DAgger", dagger - control), ("SEARN", searn - control)):
        yield f"{name} ends above the control, by under 1.5 points", gain, 0 < gain < 1.5
    yield "the two end within a point of each other", dagger - searn, abs(dagger - searn) < 1

    if nb.treebank:
        change = 100 * (nb.on_real[1] - nb.on_real[0])
        yield "over 80% of the treebank's words are right", min(nb.on_real), min(nb.on_real) > 0.8
        yield "iteration 2 changes that by less than a point", change, abs(change) < 1


def evaluate_lecture_claims(seed):
    searn, dagger, slow = (
        np.diff([counts.recall for counts in learning_curve(algorithm, learning_rate, seed)])
        for algorithm, learning_rate in (("searn", 1), ("dagger", 1), ("searn", 0.3))
    )
    mean_change = np.abs(searn[1:]).mean()
    yield "SEARN's recall goes down, up and down at β = 1", searn[0] < 0 < searn[1] and searn[2] < 0
    yield (
        "after iteration 2, DAgger's moves under half as much",
        np.abs(dagger[1:]).mean() < mean_change / 2,
    )
    yield "and so does SEARN's at β = 0.3", np.abs(slow[1:]).mean() < mean_change / 2


if __name__ == "__main__":
    plt.switch_backend("Agg")
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    hold_counts = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        hold_counts.update({claim: int(holds) for claim, holds in evaluate_lecture_claims(seed)})
    print("3_searn_and_events: seeds on which each claim holds")
    for claim, seeds in hold_counts.items():
        print(f"{seeds:4}/{count}  {claim}", flush=True)
    print_claims("04_searn", evaluate_notebook_claims, count)
