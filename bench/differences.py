"""The false discoveries and the power of benchlog_difference across many series."""

import random

from lib.bench import Bench
from lib.report import print_table
from lib.series import LEVEL, NOISES, read_folder, with_arrays

SERIES = 3500
SLOWED = 70
SLOWDOWN = 1.2
RATE = 0.05
MIN_SIZE = 0.05
RUNS = (10, 1), (30, 1), (100, 1), (30, 2), (3, 3), (10, 10)


def discoveries(p_values: list[float]) -> set[int]:
    """The Benjamini-Hochberg procedure."""
    order = sorted(range(len(p_values)), key=p_values.__getitem__)
    passed = [rank for rank, i in enumerate(order, 1) if p_values[i] <= RATE * rank / len(order)]
    return set(order[:max(passed, default=0)])


def trial(bench: Bench, rng: random.Random, pools: list[list[float]], baseline: int, contender: int) -> str:
    samples = [rng.sample(pools[i % len(pools)], baseline + contender) for i in range(bench.scaled(SERIES))]
    for sample in samples[:bench.scaled(SLOWED)]:
        sample[baseline:] = [value * SLOWDOWN for value in sample[baseline:]]
    rows = with_arrays(bench.sql, samples, f"""
        SELECT p_value, change
        FROM arrays, benchlog_difference(points[:{baseline}], points[{baseline + 1}:]) ORDER BY id""")

    flagged = [i for i in discoveries([float(p) for p, _ in rows]) if abs(float(rows[i][1])) >= MIN_SIZE]
    found = sum(i < bench.scaled(SLOWED) for i in flagged)
    return f"{found} + {len(flagged) - found}"


def run(bench: Bench) -> None:
    rng = random.Random(1)

    # Sampling from a pool loses the order, and with it any correlation.
    noises = {name: [[LEVEL + value for value in noise(rng, 50_000)]]
              for name, noise in NOISES.items() if name != "ar05"}
    if bench.series:
        noises["real GPU"] = [s.values for s in read_folder(bench.series) if s.family == "gpunoise_null"]

    print_table("True + false discoveries, by the runs on each side",
                ["Noise", *(f"{a} v {b}" for a, b in RUNS)],
                [[name, *(trial(bench, rng, pools, a, b) for a, b in RUNS)]
                 for name, pools in noises.items()])
    print(f"\nChanges of at least {MIN_SIZE:.0%}, at a rate of {RATE}, among {bench.scaled(SERIES)} series "
          f"of which {bench.scaled(SLOWED)} are {SLOWDOWN - 1:.0%} slower. Made noise is 1%.")
    if not bench.series:
        print("Real noise was skipped: --series was not given.")
