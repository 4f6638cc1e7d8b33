"""Many pushes at once into a store of 20 million results, and its size, against version 1.0."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lib.bench import Bench
from lib.inputs import go_nights
from lib.release import release
from lib.report import duration, megabytes, print_table, verdict
from lib.session import Session, literal
from lib.store import store_size

PUSHES = 16
SERIES = 10_000
NIGHTS = 125


def push(database: str, suite: int, folder: Path) -> float:
    """Sends each log as the command does, which speaks only to its own version."""
    with Session(database) as sql:
        sql.run("SET client_min_messages = warning")
        logs = ", ".join(f"({literal(path)})" for path in sorted(folder.rglob("*.log")))
        start = time.perf_counter()
        # The suite stands in the log too, or its runs would be known from another suite.
        sql.run(f"""INSERT INTO benchlog_inbox (source_file, log, labels)
                    SELECT path, replace(pg_read_file(path), 'codec', 'codec{suite}'),
                        '{{"suite": "s{suite}"}}'
                    FROM (VALUES {logs}) AS logs (path)""")
        return time.perf_counter() - start


def measure(bench: Bench) -> tuple[float, int, str]:
    series = bench.scaled(SERIES)
    history, tonight = go_nights(bench, 1, NIGHTS, series), go_nights(bench, NIGHTS + 1, NIGHTS + 1, series)
    bench.sql.run(bench.empty)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda suite: push(bench.sql.database, suite, history), range(PUSHES)))
    bench.sql.run("VACUUM ANALYZE; CHECKPOINT")
    size = store_size(bench.sql)
    with ThreadPoolExecutor(PUSHES) as pool:
        seconds = list(pool.map(lambda suite: push(bench.sql.database, suite, tonight), range(PUSHES)))
    return statistics.median(seconds), size, bench.sql.value("SELECT count(*) FROM benchlog_result")


def run(bench: Bench) -> None:
    seconds, size, results = measure(bench)
    bench.sql.run(bench.empty)
    with release(bench) as old:
        old_seconds, old_size, old_results = measure(old)
    if results != old_results:
        raise SystemExit(f"the stores have {results} and {old_results} results")
    print_table(f"{int(results):,} results in {PUSHES} suites", ["", "Now", "1.0", "Ratio", "Target", ""], [
        [f"median of {PUSHES} pushes at once", duration(seconds), duration(old_seconds),
         f"{old_seconds / seconds:.2f}×", "3×", verdict(bench, old_seconds >= 3 * seconds)],
        ["size, with the logs", megabytes(size), megabytes(old_size), f"{old_size / size:.2f}×", "2×",
         verdict(bench, old_size >= 2 * size)]])
