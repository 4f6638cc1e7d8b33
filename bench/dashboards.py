"""Every query of the Grafana dashboards, with 10 million results stored."""

import shutil
from datetime import date
from functools import partial

from lib.bench import ROOT, Bench, best_of
from lib.grafana import DASHBOARDS, Visit, connect_as_grafana
from lib.report import duration, print_table, verdict
from lib.session import Session, literal
from lib.store import EMPTY, SERIES, fill_nights

TARGET_SECONDS = 0.2
TOOL_NIGHTS = 1000
TOOL_TESTBEDS = 3
CONFIGURATIONS = 32
HOSTS = 32


def fill_tools(sql: Session, nights: int) -> None:
    """Repeats the results of the example logs each night up to today, on more testbeds."""
    sql.run(f"""
        INSERT INTO benchlog_import ("time", suite, testbed, branch, commit, format, benchmark, params,
                                     metric, value, unit, better, step)
        SELECT current_date - night + time '02:00', suite, testbed || '-' || copy, 'main',
            md5(night::text), format, benchmark, params, metric, value * (1 + 0.01 * random()),
            unit, better, step
        FROM generate_series({nights}, 1, -1) AS night, generate_series(1, {TOOL_TESTBEDS}) AS copy, example
        ORDER BY night DESC, suite, testbed, copy""")


def fill_sweeps(sql: Session, nights: int) -> None:
    """A serving sweep and training at several sizes each night, and one test of all pairs of some hosts."""
    sql.run(f"""
        INSERT INTO benchlog_import ("time", suite, branch, format, benchmark, params, metric, value, unit,
                                     better)
        SELECT current_date - night + time '02:00', format, 'main', format, 'model' || n % 2,
            jsonb_build_object('gpus', 1 << n / 2 % 4, 'batch_size', 1 << n / 8), metric,
            n * (1 + 0.01 * random()), unit, better
        FROM generate_series({nights}, 1, -1) AS night, generate_series(1, {CONFIGURATIONS}) AS n, (VALUES
            ('vllm_json', 'output_throughput', 'tokens/s', 'higher'), ('vllm_json', 'p99_ttft', 's', 'lower'),
            ('torchtitan', 'tokens_per_second_per_device', 'tokens/s', 'higher')
        ) AS figures (format, metric, unit, better)
        ORDER BY night DESC, format;

        INSERT INTO benchlog_import ("time", suite, format, source_file, benchmark, params, metric, value,
                                     unit, better, context)
        SELECT current_date - 1, 'pairs', 'nccl_tests', a || '-' || b, 'all_reduce',
            jsonb_build_object('size', 1 << size), 'busbw', size * (1 + 0.02 * random()), 'GB/s', 'higher',
            jsonb_build_object('hosts', ARRAY['node' || a, 'node' || b])
        FROM generate_series(1, {HOSTS}) AS a, generate_series(a + 1, {HOSTS}) AS b,
            generate_series(21, 30) AS size""")


def fill(bench: Bench) -> None:
    bench.sql.run(EMPTY)
    logs = shutil.copytree(ROOT / "examples/logs", bench.inputs / "example_logs", dirs_exist_ok=True)
    bench.sql.run(f"""SELECT benchlog_ingest({literal(logs)});
        CREATE TEMP TABLE example AS
        SELECT suite, testbed, format, benchmark, params, metric, value, unit, better, step
        FROM benchlog_measurements JOIN benchlog_run USING (run_id)""")
    bench.sql.run(EMPTY)
    fill_tools(bench.sql, bench.scaled(TOOL_NIGHTS))
    fill_sweeps(bench.sql, bench.scaled(TOOL_NIGHTS))
    yesterday = (date.today() - date(2018, 1, 1)).days - 1
    fill_nights(bench.sql, yesterday - bench.scaled(10_000_000) // SERIES, yesterday)


def slowest_times(sql: Session, dashboard: str) -> dict[tuple[str, str], float]:
    """Each query's time on the suite where it is slowest."""
    times: dict[tuple[str, str], float] = {}
    opening = Visit(sql, dashboard)
    others = [Visit(sql, dashboard, {"suite": suite}) for suite in opening.options.get("suite", {})]
    for visit in opening, *others:
        for query in visit.queries():
            key = query.kind, query.name
            times[key] = max(times.get(key, 0), best_of(partial(sql.run, query.sql)).seconds)
    return times


def measure(bench: Bench) -> None:
    results = int(bench.sql.value("SELECT count(*) FROM benchlog_results"))
    with Session() as sql:
        connect_as_grafana(sql)
        rows = [[dashboard, kind, name, duration(seconds), verdict(bench, seconds <= TARGET_SECONDS)]
                for dashboard in DASHBOARDS
                for (kind, name), seconds in slowest_times(sql, dashboard).items()]
    print_table(f"{results:,} results, each query on its slowest suite",
                ["Dashboard", "Kind", "Query", "Time", f"Within {duration(TARGET_SECONDS)}"], rows)


def run(bench: Bench) -> None:
    fill(bench)
    measure(bench)
    bench.sql.run(f"DROP TABLE example; {EMPTY}")
