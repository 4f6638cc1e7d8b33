"""What a suite is given: a session, the options, and ways to time work."""

import math
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lib.session import Rows, Session
from lib.store import EMPTY

ROOT = Path(__file__).resolve().parents[2]
QUICK_DIVISOR = 20
RUNS = 3
ENOUGH_SECONDS = 5
ROUNDS = 7


@dataclass
class Timing:
    seconds: float
    rows: Rows
    peak_memory: int | None = None
    temporary_bytes: int | None = None


def best_of(work: Callable[[], Rows], prepare: Callable[[], object] = lambda: None,
            runs: int = RUNS) -> Timing:
    """The fastest of a few runs, or of fewer when they are slow. Preparing for each is not timed."""
    timings: list[Timing] = []
    while len(timings) < runs and sum(timing.seconds for timing in timings) < ENOUGH_SECONDS:
        prepare()
        start = time.perf_counter()
        rows = work()
        timings.append(Timing(time.perf_counter() - start, rows))
    return min(timings, key=lambda timing: timing.seconds)


def in_turn(*works: Callable[[], Timing]) -> list[Timing]:
    """The best of each over several rounds. Taking turns keeps ratios steady on a busy machine."""
    rounds = [[work() for work in works] for _ in range(ROUNDS)]
    return [min((timings[i] for timings in rounds), key=lambda timing: timing.seconds)
            for i in range(len(works))]


def output_of(*command: str | Path) -> Rows:
    """Runs a program, and splits its lines at tabs."""
    output = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return [line.split("\t") for line in output.splitlines()]


def same_cell(a: str, b: str) -> bool:
    try:
        return a == b or math.isclose(float(a), float(b), rel_tol=1e-9)
    except ValueError:
        return False


def check_same(work: str, ours: Rows, theirs: Rows) -> None:
    """Ends the benchmark unless two answers agree, in order and up to rounding."""
    if not ours or len(ours) != len(theirs):
        raise SystemExit(f"{work}: the answers have {len(ours)} and {len(theirs)} rows")
    for a, b in zip(ours, theirs):
        if len(a) != len(b) or not all(map(same_cell, a, b)):
            raise SystemExit(f"{work}: the answers differ: {a} and {b}")


@dataclass
class Bench:
    sql: Session
    inputs: Path  # The server can read it, and all suites share it.
    quick: bool
    reference: Path | None
    duckdb: Path | None
    series: Path | None
    only: str
    divisor: int = 1
    empty: str = EMPTY

    def scaled(self, full_size: int) -> int:
        return max(1, full_size // self.divisor // (QUICK_DIVISOR if self.quick else 1))

    def tenth(self) -> "Bench":
        """The same, but for inputs that are a tenth of the size."""
        return replace(self, divisor=10)

    def time(self, query: str, before: str = "", runs: int = RUNS) -> Timing:
        """Times SQL from the client. The statements in "before" precede each run, untimed."""
        written = 0

        def prepare() -> None:
            nonlocal written
            self.sql.run(before)
            written = self.sql.temporary_bytes()
            self.sql.reset_peak_memory()

        timing = best_of(lambda: self.sql.run(query), prepare, runs)
        timing.peak_memory = self.sql.peak_memory()
        timing.temporary_bytes = self.sql.temporary_bytes() - written
        return timing

    def time_in_turn(self, *queries: str) -> list[Timing]:
        return in_turn(*(partial(self.time, query, runs=1) for query in queries))
