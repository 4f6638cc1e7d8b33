"""How work grows with the number of branches, of runs and of logs in one push."""

import subprocess

from lib.bench import Bench, best_of
from lib.inputs import gpu_logs
from lib.report import duration, megabytes, print_table, verdict
from lib.session import literal
from lib.store import EMPTY, hourly, import_results, store_size

SERIES = 600
MAIN_RUNS = 100
BRANCHES_IN_USE = 50
ENDED_HOURS = 24 * 30


def best_load(bench: Bench, first: int, series: int, branch: str = "'main'") -> float:
    return min(bench.time(import_results(hourly(n, n, branch=branch), series), runs=1).seconds
               for n in range(first, first + 5))


def with_branches(bench: Bench, branches: int) -> dict[str, float]:
    """Each branch has one run. All but the last few ended a month before those began."""
    ended = max(branches - BRANCHES_IN_USE, 0)
    now = ended + ENDED_HOURS
    first_new = f"new{now + 101}"
    oldest = "old1" if ended else first_new
    bench.sql.run(EMPTY)
    for runs in (hourly(1, ended, branch="'old' || n"), hourly(now, now + MAIN_RUNS),
                 hourly(now + 101, now + 100 + BRANCHES_IN_USE, branch="'new' || n")):
        bench.sql.run(import_results(runs, SERIES))
    bench.sql.run("VACUUM ANALYZE")
    return {
        "`benchlog_latest` of the branches in use": bench.time(
            "SELECT count(value) FROM benchlog_latest JOIN benchlog_branches USING (suite, testbed, branch) "
            "WHERE in_use").seconds,
        "`benchlog_latest` of main": bench.time(
            "SELECT count(value) FROM benchlog_latest WHERE branch = 'main'").seconds,
        "the report": bench.time("SELECT length(benchlog_report())").seconds,
        "comparing a branch with main": bench.time(
            f"""SELECT count(*)
                FROM benchlog_compare('{{"branch": "main"}}', '{{"branch": "{first_new}"}}')"""
        ).seconds,
        "a push to main": best_load(bench, now + 200, SERIES),
        "a push to the oldest branch": best_load(bench, now + 210, SERIES, literal(oldest))}


def row(bench: Bench, work: str, small: float, large: float, most: float) -> list[str]:
    return [work, duration(small), duration(large), f"{large / small:.2f}×", f"{most}×",
            verdict(bench, large <= most * small)]


def branches(bench: Bench) -> None:
    few, many = with_branches(bench, BRANCHES_IN_USE), with_branches(bench, bench.scaled(5000))
    print_table(f"{SERIES} series, and branches of which {BRANCHES_IN_USE} are in use",
                ["Work", "50 branches", f"{bench.scaled(5000):,}", "Growth", "At most", ""],
                [row(bench, work, few[work], many[work], 2) for work in few])
    derived = store_size(bench.sql, "^(last_block|window|change|fork|testbed|run_score)$")
    results = store_size(bench.sql, "^(block|slot)$")
    print(f"\nDerived tables: {megabytes(derived)} beside {megabytes(results)} of results, "
          f"{derived / results:.2f} (under 0.2: {verdict(bench, derived < results / 5)}).")
    pruning = bench.time("SELECT count(*) FROM benchlog_prune_branches('infinity')", runs=1)
    print(f"Pruning {int(pruning.rows[0][0]):,} branches takes {duration(pruning.seconds)}.")


def one_more(bench: Bench, runs: int) -> float:
    bench.sql.run(f"{EMPTY}; {import_results(hourly(1, runs), 1)}; VACUUM ANALYZE")
    return best_load(bench, runs + 1, 1)


def push(bench: Bench, files: int) -> float:
    folder = gpu_logs(bench, 20 * files, files)

    def send() -> list[list[str]]:
        subprocess.run(["benchlog", "push", folder], check=True, capture_output=True)
        return []

    return best_of(send, lambda: bench.sql.run(EMPTY), runs=1).seconds


def run(bench: Bench) -> None:
    branches(bench)
    print_table("Runs and logs", ["Work", "Small", "Large", "Growth", "At most", ""], [
        row(bench, "one result more, with 500 and 50,000 runs", one_more(bench, 500),
            one_more(bench, bench.scaled(50_000)), 2),
        row(bench, "`push` of 10,000 and 100,000 short logs", push(bench, bench.scaled(10_000)),
            push(bench, bench.scaled(100_000)), 12)])
    bench.sql.run(EMPTY)
