#!/usr/bin/env python3
"""Scores and times benchlog_change_points. Run it as scripts/with-server bench/changes.py."""

import argparse
import random
from collections import Counter, defaultdict
from pathlib import Path

from series import NOISES, Series, make, make_steps, psql, read_folder, read_rows, with_arrays

MARGIN = 5

# Title, the start of the families' names, measure, target.
TARGETS = [
    ("F1, synthetic steps", "step_", "f1", ">= 0.96"),
    ("F1, steps in real GPU noise", "gpunoise_step", "f1", ">= 0.97"),
    ("Recall of 1 sd steps", "step_1sd", "recall", ">= 0.80"),
    ("False alarms per 1000, synthetic", "null_", "false", "<= 0.1"),
    ("False alarms per 1000, GPU noise", "gpunoise_null", "false", ""),
]

TIMED_SHAPES = {
    "noise": "100 + random()",
    "a step every 100": "100 + random() + i / 100 % 2",
    "a step every 4": "100 + random() + i / 4 % 2 * 50",
    "constant": "100",
    "exact stairs": "i / 3",
    "ramp": "i",
    "random walk": "sum(random() - 0.5) OVER (ORDER BY i)",
    "two modes": "100 + random() + 20 * (random() < 0.4)::int",
    "coarse timer": "round(random())",
}

Tallies = dict[str, Counter[str]]


def make_all(rng: random.Random, copies: int) -> list[Series]:
    made = []
    for _ in range(copies):
        for noise in NOISES:
            made.append(make(rng, f"null_{noise}", noise, [0.0] * 1000, []))
            made += [make(rng, f"flat, {n} points", noise, [0.0] * n, []) for n in (15, 30, 100)]
        for size, noise in (1, "gauss"), (2, "gauss"), (3, "gauss"), (5, "gauss"), (3, "spikes"):
            made.append(make_steps(rng, f"step_{size}sd_{noise}", noise, size, 500, 4))
        for size, n in (10, 10), (5, 20), (3, 30):
            made.append(make_steps(rng, f"{size} sd in {n} points", "gauss", size, n, 1))
        made.append(make(rng, "5 sd for 5 points", "gauss", [0.0] * 50 + [5] * 5 + [0] * 50, [50, 55]))
        made.append(make(rng, "10 sd in the newest point", "gauss", [0.0] * 50 + [10], [50]))
        for size, n in (3, 500), (10, 500), (20, 100), (10, 20):
            slope = [0.0] * 50 + [size * i / n for i in range(n)] + [size] * 50
            made.append(make(rng, f"drift of {size} sd over {n}", "gauss", slope, []))
    return made


def count_matches(truth: list[int], alarms: list[int]) -> int:
    unused = set(alarms)
    for position in truth:
        near = [alarm for alarm in sorted(unused) if abs(alarm - position) <= MARGIN]
        if near:
            unused.remove(min(near, key=lambda alarm: abs(alarm - position)))
    return len(alarms) - len(unused)


def tally(all_series: list[Series]) -> Tallies:
    """Every row counts as an alarm, provisional and gradual ones too."""
    alarms = defaultdict(list)
    for index, ordinal in with_arrays((series.values for series in all_series),
                                      "SELECT id, ordinal FROM arrays, benchlog_change_points(points)"):
        alarms[int(index)].append(int(ordinal) - 1)

    tallies: Tallies = defaultdict(Counter)
    for i, series in enumerate(all_series):
        tallies[series.family].update(series=1, points=len(series.values), true=len(series.changes),
                                      alarms=len(alarms[i]), matched=count_matches(series.changes, alarms[i]))
    return tallies


def peer_tallies(folder: Path, ours: Tallies) -> dict[str, Tallies]:
    """Turns peer_scores.csv back into counts, so that families can be pooled."""
    peers: dict[str, Tallies] = defaultdict(dict)
    for row in read_rows(folder / "peer_scores.csv"):
        if row["family"] in ours:
            true = ours[row["family"]]["true"]
            peers[row["detector"]][row["family"]] = Counter(
                points=int(row["points"]), true=true, alarms=int(row["alarms"]),
                matched=round(float(row["recall"] or 0) * true))
    return peers


def score(tallies: Tallies, prefix: str, measure: str) -> str:
    total = sum((counts for family, counts in tallies.items() if family.startswith(prefix)), Counter[str]())
    part, whole = {
        "f1": (2 * total["matched"], total["true"] + total["alarms"]),
        "recall": (total["matched"], total["true"]),
        "false": (1000 * (total["alarms"] - total["matched"]), total["points"]),
        "alarms": (total["alarms"], total["series"]),
    }[measure]
    return f"{part / whole:.3f}" if whole else "-"


def print_row(title: str, cells: list[str]) -> None:
    print(f"{title:34}" + "".join(f"{cell:>12}" for cell in cells))


def print_scores(made: Tallies, folder: Path | None) -> None:
    columns = {"ours, made": made}
    if folder:
        columns["ours, given"] = tally(read_folder(folder))
        if (folder / "peer_scores.csv").exists():
            columns |= peer_tallies(folder, columns["ours, given"])

    print_row("", ["target", *columns])
    for title, prefix, measure, target in TARGETS:
        print_row(title, [target, *(score(tallies, prefix, measure) for tallies in columns.values())])

    print()
    print_row("Made series", ["recall", "F1", "false/1000", "rows/series"])
    for family in made:
        measures = ("recall", "f1", "false", "alarms")
        cells = [score({family: made[family]}, "", measure) for measure in measures]
        if not made[family]["true"]:
            cells[1] = "-"
        if family.startswith("drift"):
            cells[2] = "-"
        print_row(family, cells)


def points_per_second(shape: str, n: int, copies: int) -> float:
    """The best of three runs in one process."""
    query = "EXPLAIN ANALYZE SELECT count(*) FROM timed, benchlog_change_points(points);"
    lines = psql(f"""
        CREATE TEMP TABLE timed (points float8[]);
        ALTER TABLE timed ALTER points SET STORAGE EXTERNAL;
        INSERT INTO timed SELECT array_agg(value ORDER BY i)
        FROM (SELECT i, {shape} AS value FROM generate_series(0, {n * copies - 1}) i) s GROUP BY i / {n};
        {query * 3}""")
    milliseconds = min(float(line[0].split()[2]) for line in lines if line[0].startswith("Execution Time"))
    return 1000 * n * copies / milliseconds


def print_speeds() -> None:
    sizes = (100, 3500), (100_000, 1), (1_000_000, 1)
    print()
    print_row("Million points/s (target 2)", [f"{copies} x {n}" for n, copies in sizes])
    for title, shape in TIMED_SHAPES.items():
        print_row(title, [f"{points_per_second(shape, n, copies) / 1e6:.1f}" for n, copies in sizes])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=Path, metavar="DIR",
                        help="also score a folder with manifest.tsv, constructed_series.csv, "
                             "constructed_labels.csv and optionally peer_scores.csv")
    parser.add_argument("--copies", type=int, default=300, help="series to make of each kind")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    print_scores(tally(make_all(random.Random(options.seed), options.copies)), options.series)
    print_speeds()


if __name__ == "__main__":
    main()
