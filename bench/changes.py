"""The recall, false alarms and speed of benchlog_change_points."""

import random
from collections import Counter, defaultdict
from pathlib import Path

from lib.bench import Bench
from lib.report import print_table, verdict
from lib.series import NOISES, Series, make, make_steps, read_folder, read_rows, with_arrays
from lib.session import Session

MARGIN = 5
POINTS_PER_SECOND = 2e6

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


def tally(sql: Session, all_series: list[Series]) -> Tallies:
    """Every row counts as an alarm, provisional and gradual ones too."""
    alarms = defaultdict(list)
    for index, ordinal in with_arrays(sql, (series.values for series in all_series),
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


def meets(figure: str, target: str) -> bool:
    sign, bound = target.split()
    return float(figure) >= float(bound) if sign == ">=" else float(figure) <= float(bound)


def print_targets(bench: Bench, made: Tallies) -> None:
    ours = {"Ours, made": made}
    peers = {}
    if bench.series:
        ours["Ours, given"] = tally(bench.sql, read_folder(bench.series))
        if (bench.series / "peer_scores.csv").exists():
            peers = peer_tallies(bench.series, ours["Ours, given"])

    rows = []
    for title, prefix, measure, target in TARGETS:
        figures = [score(tallies, prefix, measure) for tallies in (ours | peers).values()]
        judged = [meets(figure, target) for figure in figures[:len(ours)] if target and figure != "-"]
        rows.append([title, *figures, target, verdict(bench, all(judged)) if judged else ""])
    print_table("Scores", ["", *ours, *peers, "Target", ""], rows)
    if not bench.series:
        print("\nReal noise and other detectors were skipped: --series was not given.")


def print_families(made: Tallies) -> None:
    rows = []
    for family in made:
        measures = ("recall", "f1", "false", "alarms")
        cells = [score({family: made[family]}, "", measure) for measure in measures]
        if not made[family]["true"]:
            cells[1] = "-"
        if family.startswith("drift"):
            cells[2] = "-"
        rows.append([family, *cells])
    print_table("Made series", ["Family", "Recall", "F1", "False per 1000", "Rows per series"], rows)


def points_per_second(bench: Bench, shape: str, n: int, copies: int) -> float:
    bench.sql.run(f"""
        CREATE TEMP TABLE timed (points float8[]);
        ALTER TABLE timed ALTER points SET STORAGE EXTERNAL;
        INSERT INTO timed SELECT array_agg(value ORDER BY i)
        FROM (SELECT i, {shape} AS value FROM generate_series(0, {n * copies - 1}) i) s GROUP BY i / {n}""")
    timing = bench.time("SELECT count(*) FROM timed, benchlog_change_points(points)")
    bench.sql.run("DROP TABLE timed")
    return n * copies / timing.seconds


def print_speeds(bench: Bench) -> None:
    sizes = (100, bench.scaled(3500)), (bench.scaled(100_000), 1), (bench.scaled(1_000_000), 1)
    bench.sql.run("SELECT setseed(0)")
    rows = []
    for title, shape in TIMED_SHAPES.items():
        speeds = [points_per_second(bench, shape, n, copies) for n, copies in sizes]
        rows.append([title, *(f"{speed / 1e6:.1f}" for speed in speeds), f"{POINTS_PER_SECOND / 1e6:g}",
                     verdict(bench, min(speeds) >= POINTS_PER_SECOND)])
    print_table("Million points per second",
                ["Shape", *(f"{copies:,} × {n:,}" for n, copies in sizes), "Target", ""], rows)


def run(bench: Bench) -> None:
    made = tally(bench.sql, make_all(random.Random(1), bench.scaled(300)))
    print_targets(bench, made)
    print_families(made)
    print_speeds(bench)
