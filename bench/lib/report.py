"""Markdown tables, and the machine that they were measured on."""

import os
import platform
from collections.abc import Sequence
from pathlib import Path

from lib.bench import Bench, Timing, check_same
from lib.session import Session

MOST_GROWTH = 12
GROWTH_LEGEND = ("A cell has the time and peak memory, each with its growth from a tenth of the input. "
                 f"Growth in time past {MOST_GROWTH}× is bold.")


def describe_machine() -> str:
    cpu = next((line.split(":")[1].strip() for line in Path("/proc/cpuinfo").read_text().splitlines()
                if line.startswith("model name")), platform.machine())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with Session() as sql:
        version = sql.value("SHOW server_version").split()[0]
    return (f"{cpu}, {len(os.sched_getaffinity(0))} cores, {memory / 2**30:.0f} GiB. PostgreSQL {version} "
            f"with default settings, Python {platform.python_version()}.\n"
            "Times are the best of up to three runs, taken by the client, with files in the page cache.")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def megabytes(size: int | None) -> str:
    return "" if size is None else f"{size / 1e6:.0f} MB"


def verdict(bench: Bench, met: bool) -> str:
    """Targets are set for the full sizes."""
    return "not judged" if bench.quick else "met" if met else "**missed**"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    print(f"\n### {title}\n")
    for row in header, ["-" * width for width in widths], *rows:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")


def growth(bench: Bench, tenth: Timing, whole: Timing) -> str:
    """A cell: the time and peak memory of the whole input, and how many times those of its tenth they are."""
    times = whole.seconds / tenth.seconds
    mark = "**" if times > MOST_GROWTH and not bench.quick else ""
    cell = f"{duration(whole.seconds)} {mark}×{times:.1f}{mark}"
    if whole.peak_memory and tenth.peak_memory:
        cell += f", {megabytes(whole.peak_memory)} ×{whole.peak_memory / tenth.peak_memory:.1f}"
    return cell


class Comparisons:
    """A table of our times beside those of baselines, printed at the end of a "with" block."""

    HEADER = "Work", "Time", "Peak memory", "Temp files", "Baseline", "Its time", "Speed-up", "Target", ""

    def __init__(self, bench: Bench, title: str) -> None:
        self.bench = bench
        self.title = title
        self.rows: list[list[str]] = []

    def __enter__(self) -> "Comparisons":
        return self

    def __exit__(self, *_: object) -> None:
        print_table(self.title, self.HEADER, self.rows)

    def add(self, work: str, ours: Timing, baseline: str = "", theirs: Timing | None = None,
            target: float | None = None, same_answer: bool = True) -> None:
        """The target is the least speed-up. A baseline with a name and no timing was skipped."""
        ratio = outcome = ""
        if theirs:
            if same_answer:
                check_same(f"{work} against {baseline}", ours.rows, theirs.rows)
            ratio = f"{theirs.seconds / ours.seconds:.2f}×"
            outcome = verdict(self.bench, theirs.seconds / ours.seconds >= target) if target else ""
        self.rows.append([
            work, duration(ours.seconds), megabytes(ours.peak_memory), megabytes(ours.temporary_bytes),
            baseline, duration(theirs.seconds) if theirs else "skipped: not given" if baseline else "",
            ratio, f"{target:.3g}×" if target else "", outcome])
