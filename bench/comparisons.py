"""benchlog_compare as the series, the runs and the branches of a store grow."""

from lib.bench import Bench
from lib.report import duration, print_table
from lib.store import EMPTY, SERIES, fill_nights

NIGHTS = 100
GATE = f"""'{{"branch": "main"}}', jsonb_build_object('commit', md5('{NIGHTS + 1}'))"""

# Older runs of one series on main, and a branch for every tenth.
OTHER_RUNS = """
    INSERT INTO benchlog_import ("time", suite, testbed, branch, commit, benchmark, metric, value, better)
    SELECT timestamptz '2010-01-01' + n * interval '1 hour', 'other', 'testbed0',
        CASE n % 10 WHEN 0 THEN 'topic' || n ELSE 'main' END, md5('other' || n),
        'b', 'time', 100 + n % 3, 'lower'
    FROM generate_series(1, {runs}) AS n;
    ANALYZE"""

# Two setups with one run each. A tenth of the points differ in a further parameter, and so do not pair.
SWEEP = """
    INSERT INTO benchlog_import (suite, benchmark, params, metric, value, unit, better)
    SELECT 'sweep', 'serve',
        jsonb_build_object('gpus', gpus, 'rate', n, 'prompts', (n % 10 = 0)::integer * gpus),
        'speed', gpus * n, 'tokens/s', 'higher'
    FROM generate_series(1, {points}) AS n, unnest('{{4,8}}'::integer[]) AS gpus"""


def row(bench: Bench, work: str, sides: str) -> list[str]:
    timing = bench.time(f"SELECT count(*) FROM benchlog_compare({sides})")
    return [work, f"{int(timing.rows[0][0]):,}", duration(timing.seconds)]


def run(bench: Bench) -> None:
    rows = []
    for points in bench.scaled(1000), bench.scaled(10000):
        bench.sql.run(EMPTY)
        bench.sql.run(SWEEP.format(points=points))
        rows.append(row(bench, f"Two setups of {points:,} points", """'{"gpus": 4}', '{"gpus": 8}'"""))

    bench.sql.run(EMPTY)
    fill_nights(bench.sql, NIGHTS + 1 - bench.scaled(NIGHTS), NIGHTS + 1)
    rows.append(row(bench, f"A commit of {SERIES:,} series with main", GATE))
    runs = bench.scaled(50000)
    bench.sql.run(OTHER_RUNS.format(runs=runs))
    rows.append(row(bench, f"The same, with {runs:,} more runs and {runs // 10:,} branches stored", GATE))
    print_table("Comparisons", ["Work", "Rows", "Time"], rows)
    bench.sql.run(EMPTY)
