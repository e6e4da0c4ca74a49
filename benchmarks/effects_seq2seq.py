"""How often each effect that notebook 6 promises appears, on seeds not used in writing it.

    python benchmarks/effects_seq2seq.py [SEEDS]

The claims are evaluated on the notebook's own cells, at about a CPU-minute for each value of SEED.
The script also records the error rate of every run, which lecture 4 plots.
"""

import json
import sys
from collections import defaultdict

import matplotlib.pyplot as plt
import numpy as np
from effects_driving import FIRST_SEED, run_solved_notebook

from course.lectures.seq2seq import RECORDED_RUNS_PATH


def evaluate_claims(nb):
    """Yield each claim, its measured value, and whether it holds."""
    loss, per, word_error = nb.baseline_losses[-1], nb.baseline_per, np.mean(nb.greedy_edits > 0)
    yield (
        "the initial loss is within 0.2 of ln 42",
        nb.initial_loss,
        abs(nb.initial_loss - 3.74) < 0.2,
    )
    yield "the baseline's last loss is below 0.7", loss, loss < 0.7
    yield "its PER is between 17% and 25%", per, 17 < per < 25
    yield "more than half of its words are wrong", word_error, word_error > 0.5
    outputs, attention = nb.decode_greedily(nb.baseline, nb.validation_source)
    is_forward = attention.argmax(dim=2).diff(dim=1) >= 0
    forward = is_forward[outputs[:, 1:] != nb.EOS].float().mean().item()
    yield "attention does not move left in 90% of the steps", forward, forward > 0.9
    misaligned = nb.misaligned_fraction
    yield "under 15% of the labels by position are suboptimal", misaligned, misaligned < 0.15

    forced, sampled, dagger = (rates.mean() for rates in nb.test_pers.values())
    margin = min(forced, sampled, dagger) - per
    yield "scheduled sampling beats teacher forcing", forced - sampled, sampled < forced
    yield "DAgger beats teacher forcing", forced - dagger, dagger < forced
    yield "the two are within 2 points", dagger - sampled, abs(dagger - sampled) < 2
    yield "the baseline is over 8 points better than all three", margin, margin > 8

    score_gain, top_change, _ = np.subtract(nb.beam_results[5], nb.beam_results[1])
    headroom = nb.beam_results[5][1] - nb.beam_results[5][2]
    yield "a beam of 5 finds more probable outputs", score_gain, score_gain > 0
    yield "it changes the PER by under 3 points", top_change, abs(top_change) < 3
    yield "its nearest hypothesis is over 5 points better", headroom, headroom > 5


def main(seed_count):
    plt.switch_backend("Agg")
    results, runs = defaultdict(list), defaultdict(list)
    for seed in range(FIRST_SEED, FIRST_SEED + seed_count):
        nb = run_solved_notebook("06_sequence_to_sequence", seed)
        rates = {method: values.round(2).tolist() for method, values in nb.test_pers.items()}
        for method, values in rates.items():
            runs[method] += values
        RECORDED_RUNS_PATH.write_text(json.dumps(runs) + "\n", encoding="utf-8")
        claims = list(evaluate_claims(nb))
        failed = [claim for claim, _, holds in claims if not holds]
        print(f"SEED = {seed}: test PER {rates}; failed claims {failed}", flush=True)
        for claim, figure, holds in claims:
            results[claim].append((figure, holds))
    print("Seeds on which each claim holds, and its lowest, median and highest figure")
    for claim, rows in results.items():
        figures, outcomes = np.transpose(rows)
        spread = "".join(f"{value:9.3g}" for value in np.quantile(figures, [0, 0.5, 1]))
        print(f"{outcomes.sum():4.0f}/{seed_count}  {claim:56}{spread}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
