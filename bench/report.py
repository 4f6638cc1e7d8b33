"""The report's size, and the time to make it and to draw its first screen."""

import shutil
import subprocess
from pathlib import Path

from lib.bench import ROOT, Bench, output_of
from lib.report import duration, print_table, verdict
from lib.store import EMPTY

MOST_BYTES = 6e6
MOST_SECONDS = 1
BRANCHES_IN_USE = 50


def nights(series: int, runs: int) -> str:
    """Names of 100 characters, a file a night for each suite, and a step in one series of ten."""
    return f"""
        INSERT INTO benchlog_import ("time", suite, testbed, branch, commit, benchmark, params, metric,
                                     value, unit, better, source_file, line)
        SELECT current_date - {runs} + night, 'suite' || s % 4, 'rack-a', 'main',
            left(md5(night::text) || md5(night::text), 40), repeat('org.example.Kernels.', 5) || s / 20,
            jsonb_build_object('batch', 2 ^ (s / 4 % 5), 'dtype', 'bfloat16'), 'time',
            (1 + s) * (1 + 0.01 * hashint8(night::bigint * {series} + s) / 2 ^ 30)
                * CASE WHEN s % 10 = 0 AND night > 10 + s % 77 THEN 1.2 ELSE 1 END,
            'ms', 'lower', format('/ci/logs/%s/suite%s.log', night, s % 4), 1 + s / 4
        FROM generate_series(1, {runs}) AS night, generate_series(0, {series} - 1) AS s
        ORDER BY night, s % 4, s"""


def branch_runs(branch: str, days_ago: str, count: int) -> str:
    """A run of 40 series for each n up to the count."""
    return f"""
        INSERT INTO benchlog_import ("time", branch, commit, benchmark, metric, value, unit, better)
        SELECT now() - ({days_ago}) * interval '24 hours', {branch}, md5({branch} || n), 'benchmark' || s,
            'time', s * (1 + 0.01 * hashint8(n * 40 + s) / 2 ^ 30), 'ms', 'lower'
        FROM generate_series(1, {count}) AS n, generate_series(1, 40) AS s ORDER BY n, s"""


def install_browser(bench: Bench) -> Path:
    folder = bench.inputs / "browser"
    shutil.copytree(ROOT / "test/charts", folder, dirs_exist_ok=True)
    script = 'source "$0"; install_packages chromium; quietly npm ci --ignore-scripts --prefer-offline'
    subprocess.run(["bash", "-ec", script, ROOT / "scripts/lib/packages.sh"], cwd=folder, check=True)
    return folder


def size_row(bench: Bench, browser: Path, series: int, runs: int) -> list[str]:
    bench.sql.run(f"{EMPTY}; {nights(series, runs)}; ANALYZE")
    page = browser / "report.html"
    making = bench.time(f"SELECT benchlog_report() \\g {page}", runs=1).seconds
    size = page.stat().st_size
    screens = [float(seconds) for seconds, in output_of("node", browser / "first_screen.js", page)]
    return [f"{series:,} series of {runs:,} runs", duration(making), f"{size / 1e6:.1f} MB",
            *map(duration, screens), verdict(bench, size <= MOST_BYTES and max(screens) < MOST_SECONDS)]


def branch_rows(bench: Bench) -> list[list[str]]:
    ended = bench.scaled(5000) - BRANCHES_IN_USE
    query = "SELECT length(benchlog_report())"
    bench.sql.run(EMPTY)
    bench.sql.run(branch_runs("'main'", "101 - n", 100))
    bench.sql.run(branch_runs("'open-' || n", "n / 10.0", BRANCHES_IN_USE) + "; ANALYZE")
    few = bench.time(query).seconds
    bench.sql.run(branch_runs("'ended-' || n", f"90 - 70.0 * n / {ended}", ended) + "; ANALYZE")
    many = bench.time(query).seconds
    return [[f"{BRANCHES_IN_USE}", duration(few), "", ""],
            [f"{ended + BRANCHES_IN_USE:,}", duration(many), f"{many / few:.1f}×",
             verdict(bench, many <= 2 * few)]]


def run(bench: Bench) -> None:
    browser = install_browser(bench)
    print_table("The page, against 6 MB and a second for a first screen in Chromium",
                ["Store", "Making it", "Size", "Overview", "Grid of series", "One series' chart", ""],
                [size_row(bench, browser, bench.scaled(2000), runs) for runs in (100, 300)])
    print_table(f"Making the report with {BRANCHES_IN_USE} branches in use, against twice the time",
                ["Branches", "Time", "Growth", ""], branch_rows(bench))
    bench.sql.run(EMPTY)
