"""The analyses of logs, of arrays and of the store, and their growth."""

import json
from collections.abc import Callable

from lib.bench import Bench, Timing
from lib.inputs import make_folder, text_logs, torchbench_results
from lib.report import GROWTH_LEGEND, growth, print_table
from lib.session import literal
from lib.store import EMPTY, fill_nights

NIGHTS = 100
FIRST_AND_LAST = """(SELECT jsonb_build_object('commit', md5('1'))),
    (SELECT jsonb_build_object('commit', commit) FROM benchlog_run ORDER BY "time" DESC LIMIT 1)"""


def of_arrays(bench: Bench, call: str) -> Timing:
    bench.sql.run(f"""
        SELECT setseed(0);
        CREATE TEMP TABLE arrays (a float8[], b float8[]);
        ALTER TABLE arrays ALTER a SET STORAGE EXTERNAL, ALTER b SET STORAGE EXTERNAL;
        INSERT INTO arrays SELECT array_agg(i / 500 % 2 + random()), array_agg(random())
        FROM generate_series(1, {bench.scaled(1_000_000)}) AS i""")
    return bench.time(f"SELECT count(r) FROM arrays, {call} AS r")


def aio(bench: Bench) -> Timing:
    folder = text_logs(bench, "aio", bench.scaled(20_000), 1)
    return bench.time(f"SELECT * FROM aio_best_param({literal(folder)})")


def sweep(bench: Bench, version: str) -> Timing:
    folder = torchbench_results(bench, bench.scaled(100_000_000))
    return bench.time(f"SELECT count(r) FROM torchbench_sweep({literal(folder)}, "
                      f"{literal(min(folder.iterdir()))}, '{version}') AS r")


def metrics(bench: Bench) -> Timing:
    [log] = text_logs(bench, "maxtext", 1, bench.scaled(5000)).iterdir()
    return bench.time(f"SELECT count(r) FROM maxtext_metrics(pg_read_file({literal(log)})) AS r")


def raptor(bench: Bench) -> Timing:
    instructions = bench.scaled(200_000)
    core = json.dumps([{"op": "ld", "rd": 1, "rs1": 2, "size": 64}] * instructions)
    folder = make_folder(bench, f"raptor-{instructions}", lambda _: [
        ("config.json", ['{"core_cnt": 1}']), ("core_0.json", [core])])
    return bench.time(f"SELECT count(r) FROM raptor_latency_artifact({literal(folder)}) AS r")


def geomean(bench: Bench) -> Timing:
    numbers = f"SELECT generate_series(1, {bench.scaled(2_000_000)}) AS i"
    return bench.time(f"SELECT benchlog_geomean(i) FROM ({numbers}) AS numbers")


OF_FILES_AND_ARRAYS: dict[str, Callable[[Bench], Timing]] = {
    "aio_best_param, 20,000 files": aio,
    "torchbench_sweep v1, 100 MB": lambda bench: sweep(bench, "v1"),
    "torchbench_sweep v2, 100 MB": lambda bench: sweep(bench, "v2"),
    "maxtext_metrics, 5,000 runs": metrics,
    "raptor_latency_artifact, 200,000 instructions": raptor,
    "benchlog_change_points, a million points": lambda bench: of_arrays(bench, "benchlog_change_points(a)"),
    "benchlog_mann_whitney, a million each": lambda bench: of_arrays(bench, "benchlog_mann_whitney(a, b)"),
    "benchlog_median, a million": lambda bench: of_arrays(bench, "benchlog_median(a)"),
    "benchlog_geomean, two million": geomean,
}

OF_THE_STORE = {
    "benchlog_timeseries": "benchlog_timeseries",
    "benchlog_measurements": "benchlog_measurements",
    "benchlog_latest": "benchlog_latest",
    "benchlog_scores": "benchlog_scores",
    "benchlog_stopped": "benchlog_stopped",
    "benchlog_changes": "benchlog_changes",
    "benchlog_series_noise": "benchlog_series_noise",
    "benchlog_compare": f"benchlog_compare({FIRST_AND_LAST})",
    "benchlog_report": "benchlog_report()",
}


def time_all(bench: Bench) -> dict[str, Timing]:
    def reconnect() -> None:
        bench.sql.reconnect()
        bench.sql.run("SET client_min_messages = error")

    timings = {}
    for title, time in OF_FILES_AND_ARRAYS.items():
        reconnect()
        timings[title] = time(bench)
    bench.sql.run(EMPTY)
    fill_nights(bench.sql, 1, bench.scaled(NIGHTS))
    for title, source in OF_THE_STORE.items():
        reconnect()
        timings[f"{title}, 3,500 series × {NIGHTS}"] = bench.time(f"SELECT count(r) FROM {source} AS r")
    bench.sql.run(EMPTY)
    return timings


def run(bench: Bench) -> None:
    tenths, wholes = time_all(bench.tenth()), time_all(bench)
    print_table("Analyses", ["Work", "Time and memory"],
                [[title, growth(bench, tenths[title], whole)] for title, whole in wholes.items()])
    print(f"\n{GROWTH_LEGEND}")
