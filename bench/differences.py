#!/usr/bin/env python3
"""Measures the false discoveries and the power of benchlog_difference across many series.

Run it as scripts/with-server bench/differences.py.
"""

import argparse
import random
from pathlib import Path

from series import LEVEL, NOISES, read_folder, with_arrays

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


def trial(rng: random.Random, pools: list[list[float]], baseline: int, contender: int) -> str:
    samples = [rng.sample(pools[i % len(pools)], baseline + contender) for i in range(SERIES)]
    for sample in samples[:SLOWED]:
        sample[baseline:] = [value * SLOWDOWN for value in sample[baseline:]]
    rows = with_arrays(samples, f"""
        SELECT p_value, change
        FROM arrays, benchlog_difference(points[:{baseline}], points[{baseline + 1}:]) ORDER BY id""")

    flagged = [i for i in discoveries([float(p) for p, _ in rows]) if abs(float(rows[i][1])) >= MIN_SIZE]
    found = sum(i < SLOWED for i in flagged)
    return f"{found} + {len(flagged) - found}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=Path, metavar="DIR",
                        help="also use this folder's gpunoise_null series")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)

    # Sampling from a pool loses the order, and with it any correlation.
    noises = {name: [[LEVEL + value for value in noise(rng, 50_000)]]
              for name, noise in NOISES.items() if name != "ar05"}
    if options.series:
        noises["real GPU"] = [s.values for s in read_folder(options.series) if s.family == "gpunoise_null"]

    print(f"True + false discoveries of at least {MIN_SIZE:.0%}, at a rate of {RATE}, among {SERIES} series "
          f"of which {SLOWED} are {SLOWDOWN - 1:.0%} slower. Made noise is 1%.")
    print(f"{'runs':10}" + "".join(f"{f'{a} v {b}':>10}" for a, b in RUNS))
    for name, pools in noises.items():
        print(f"{name:10}" + "".join(f"{trial(rng, pools, a, b):>10}" for a, b in RUNS))


if __name__ == "__main__":
    main()
