"""How often each effect that notebook 5 promises appears, and how fair its feature trial is.

    python benchmarks/effects_events.py notebook [SEEDS]
    python benchmarks/effects_events.py trial [SEEDS]

The claims are judged on the notebook's own cells, run with each value of its SEED.
"""

import sys
import time
from math import comb

import matplotlib.pyplot as plt
import numpy as np
from effects_driving import print_claims

from autograder.bank import Right, get_variants
from autograder.grading.hidden_tests import ObservedOutputs, get_held_out_data
from l2s.catalogue import import_private_modules, import_public_modules
from l2s.checking.probe import run_probes
from l2s.events.documents import REGULATION_TYPES
from l2s.events.feature_benchmark import evaluate_on_public_set
from l2s.events.graph import NONE, TriggerQuestion
from l2s.events.scoring import Counts
from solutions import event_extraction
from solutions.searn import rollout_costs

(HIDDEN_TESTS,) = import_private_modules("05_event_extraction", "hidden_tests")
(FEATURE_PROBES,) = import_public_modules("05_event_extraction", "probes/features")
FLOORS, HELD_OUT_QUESTIONS = HIDDEN_TESTS.FLOORS, HIDDEN_TESTS.HELD_OUT_QUESTIONS
TARGET_ACCURACY = FEATURE_PROBES.TARGET_ACCURACY


def compute_false_trigger_cost(nb, rollout):
    """Return the mean cost of a false trigger over the states of the expert's trajectory."""
    task = nb.make_task(focus=nb.focused_loss)
    extra = []
    for state in task.starts:
        while state.actions() and isinstance(state.question, TriggerQuestion):
            if (right := task.expert(state)) == NONE:
                costs = rollout_costs(task.focus(state), rollout, task.loss)
                extra += [costs[action] - costs[NONE] for action in state.actions()[1:]]
            state = state.step(right)
    return np.mean(extra)


def evaluate_claims(nb):
    """Yield each claim, its measured value, and whether it holds."""
    yield "alone, the expert loses under 0.1", nb.alone, nb.alone < 0.1
    yield "it beats replay a few times", nb.better, nb.better >= 3
    yield "and next to never loses to it", nb.worse, nb.worse <= 3

    words, structure = nb.first_models.values()
    gain, gap = structure["F"] - words["F"], structure["recall"] - structure["precision"]
    yield "structural features change F by -3 to +7", gain, -3 <= round(gain) <= 7
    yield "at first, precision is 10 points below recall", gap, gap >= 10
    yield "half or more is false", structure["precision"], structure["precision"] <= 50

    full, focused = nb.estimates.values()
    wrong, spread = np.mean(full < 0), np.std(focused) / np.std(full)
    left = np.mean(focused < 0) / wrong
    yield "full costing misleads one time in five", wrong, wrong >= 0.2
    yield "focusing more than halves that", left, left < 0.5
    yield "and the standard deviation", spread, spread < 0.5

    total, simple = 100 * nb.by_type["total"].f, nb.by_type["Gene_expression"].f
    harder = 100 * (simple - sum((nb.by_type[kind] for kind in REGULATION_TYPES), Counts()).f)
    before, after = (figures["F"] for figures in nb.third_models.values())
    yield "DAgger ends at 50 to 70 F", total, 50 <= total <= 70
    yield "regulations are harder than Gene_expression", harder, harder > 0
    yield "the better features change F by 0 to +7", after - before, 0 <= round(after - before) <= 7
    yield from evaluate_comparison_claims(nb)


def evaluate_comparison_claims(nb):
    searn, dagger = (
        {measure: np.array([row[measure] for row in rows]) for measure in rows[0]}
        for rows in nb.race.values()
    )
    down_then_up = np.array([-1, 1, -1, 1, -1])
    recall, precision, triggers = (
        np.diff(searn[measure]) * down_then_up for measure in ("recall", "precision", "triggers")
    )
    drop, moves = -np.diff(dagger["recall"])[0], np.abs(np.diff(dagger["recall"][2:])).max()
    lead = np.mean(dagger["F"][2:] - searn["F"][2:])
    yield "SEARN's recall always swings by 10 points", recall.min(), recall.min() >= 10
    yield "its precision swings the other way", -precision.max(), precision.max() < 0
    yield "its number of triggers swings with recall", triggers.min(), triggers.min() > 0
    yield "DAgger's recall drops too, but by less", drop, 0 < drop < recall[0]
    yield "then it moves by under 10 points", moves, moves < 10
    yield "its F is 5 higher over the last four iterations", lead, lead >= 5
    bold, cautious = (compute_false_trigger_cost(nb, policy) for policy in nb.runs["SEARN"][:2])
    yield "false triggers cost under half as much after h2", cautious / bold, cautious < bold / 2


def load_feature_functions():
    """Return the reference, the bank's correct variants, and two functions that should score 0."""
    entries = {
        name: vars(event_extraction)[name] for name in ("better_features", "structural_features")
    }
    for variant in get_variants("better_features"):
        if isinstance(variant, Right) or variant.name == "positions":
            names = dict(vars(event_extraction))
            exec(variant.source, names)
            entries[variant.name] = names["better_features"]
    return entries


def compute_probability_below(floor, accuracy, n=HELD_OUT_QUESTIONS):
    p = accuracy / 100
    return sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n) if 100 * k < floor * n)


def print_trial(seeds):
    draws = [get_held_out_data("better_features", str(seed)) for seed in range(seeds)]
    print(f"Per cent right on the public questions, and on held-out ones over {seeds} seeds")
    print(f"{'':22} public  lowest    mean highest      sd  binomial sd  ms of CPU")
    for name, features in load_feature_functions().items():
        scores, started = [], time.process_time()
        for inputs, key in draws:
            (trial,) = ObservedOutputs(run_probes("better_features", features, "0", inputs))[
                "trial"
            ]
            scores.append(100 * np.mean(np.equal(trial["labels"], key)))
        cost, mean = 1000 * (time.process_time() - started) / seeds, np.mean(scores)
        figures = (
            evaluate_on_public_set(features).accuracy,
            min(scores),
            mean,
            max(scores),
            np.std(scores),
        )
        binomial = np.sqrt(mean * (100 - mean) / HELD_OUT_QUESTIONS)
        print(
            f"{name:21}", *(f"{value:7.1f}" for value in figures), f"{binomial:12.1f} {cost:10.0f}"
        )
    risk = compute_probability_below(FLOORS[-1], TARGET_ACCURACY)
    print(f"At {TARGET_ACCURACY:g}%, the chance of losing a point is {risk:.0e}.")
    print(
        f"At 50%, the chance of earning one is {1 - compute_probability_below(FLOORS[0], 50):.0e}."
    )


if __name__ == "__main__":
    plt.switch_backend("Agg")
    match sys.argv[1:]:
        case ["notebook", *count]:
            print_claims("05_event_extraction", evaluate_claims, int(*count or [10]))
        case ["trial", *count]:
            print_trial(int(*count or [40]))
        case _:
            sys.exit(__doc__)
