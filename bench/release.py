"""Loading, comparing and compressed logs, side by side with version 1.0."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from lib.bench import Bench, Timing
from lib.inputs import LONG_RUN, REAL_RUN, Style, go_nights, google_benchmark_json, gpu_logs
from lib.release import release
from lib.report import Comparisons
from lib.session import literal
from lib.store import SERIES, import_nights

NIGHTS = 100
STORED = "SELECT count(*), sum(value) FROM benchlog_results"
COLUMNS = '"time", suite, testbed, branch, commit, benchmark, params, metric, value, unit, better'


def load(bench: Bench, statement: str, before: str = "") -> Timing:
    """Its rows say what the store then holds."""
    return replace(bench.time(statement, before, runs=3 if before else 1), rows=bench.sql.run(STORED))


def ingest(folder: object) -> str:
    return f"SELECT count(*) FROM benchlog_ingest({literal(folder)})"


def nights_as_logs(bench: Bench) -> Timing:
    return load(bench, ingest(go_nights(bench, 1, NIGHTS, bench.scaled(SERIES))), bench.empty)


def next_night_as_log(bench: Bench) -> Timing:
    bench.sql.run("VACUUM ANALYZE")
    timings = [load(bench, ingest(go_nights(bench, night, night, bench.scaled(SERIES))))
               for night in range(NIGHTS + 1, NIGHTS + 6)]
    return replace(min(timings, key=lambda timing: timing.seconds), rows=timings[-1].rows)


def compare(bench: Bench) -> Timing:
    return bench.time(f"""SELECT count(*)
        FROM benchlog_compare('{{"branch": "main"}}', '{{"commit": "c{NIGHTS + 5}"}}')""")


def nights_by_copy(bench: Bench) -> Timing:
    values = literal(bench.inputs / "nights.csv")
    rows = import_nights(1, bench.scaled(NIGHTS)).split(")", 1)[1]
    bench.sql.run(f"\\copy ({' '.join(rows.split())}) TO {values} CSV")
    return load(bench, f"COPY benchlog_import ({COLUMNS}) FROM {values} CSV", bench.empty)


def large_json(bench: Bench) -> Timing:
    return load(bench, ingest(google_benchmark_json(bench, bench.scaled(28_000))), bench.empty)


def gzip_logs(bench: Bench, run_length: int) -> Path:
    return gpu_logs(bench, bench.scaled(2_000_000), run_length=run_length, style=Style(compression="gz"))


def read_gzip(bench: Bench, run_length: int) -> Timing:
    folder = gzip_logs(bench, run_length)
    return bench.time(f"SELECT avg(images_per_second) FROM read_gpu_perf({literal(folder)})")


def load_gzip(bench: Bench) -> Timing:
    return load(bench, ingest(gzip_logs(bench, LONG_RUN)), bench.empty)


# In order: the second and third use the store that the first leaves.
WORKS: list[tuple[str, Callable[[Bench], Timing], float | None]] = [
    ("100 nights of 3,500 results, from logs", nights_as_logs, 3),
    ("one more night", next_night_as_log, 3),
    ("comparing its commit with main", compare, 2),
    ("100 nights of 3,500 results, by COPY", nights_by_copy, 3),
    ("9 MB of Google Benchmark's JSON", large_json, None),
    ("reading 2 million GPU iterations in gzip, runs of 5", partial(read_gzip, run_length=REAL_RUN), 1.7),
    ("reading them in gzip, runs of 1000", partial(read_gzip, run_length=LONG_RUN), 1.7),
    ("loading them in gzip, runs of 1000", load_gzip, None),
]


def run(bench: Bench) -> None:
    with release(bench) as old, Comparisons(bench, "Against version 1.0") as table:
        for name, work, target in WORKS:
            if bench.only in name:
                table.add(name, work(bench), "1.0", work(old), target)
    bench.sql.run(bench.empty)
