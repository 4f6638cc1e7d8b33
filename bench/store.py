"""Loading logs into the store, against COPY of rows that are already parsed; and long histories."""

import subprocess
from pathlib import Path

from lib.bench import Bench, Timing, best_of, check_same
from lib.inputs import REAL_RUN, gpu_logs
from lib.report import Comparisons, duration, megabytes, print_table, verdict
from lib.session import literal
from lib.store import EMPTY, SERIES, fill_nights, import_nights, store_size

COLUMNS = """gpu_id, hardware_model, framework, benchmark, model, "precision", train, device, iteration,
    images_per_second, seconds, run_in_file""".replace("\n", "")
STORED = "SELECT count(*), avg(value) FROM benchlog_measurements WHERE metric = 'images_per_second'"
FLAT = f"""{EMPTY}; DROP TABLE IF EXISTS flat;
    CREATE TABLE flat AS SELECT {COLUMNS} FROM parse_gpu_perf('')"""


def time_ingest(bench: Bench, folder: Path, runs: int = 3) -> Timing:
    return bench.time(f"SELECT count(*) FROM benchlog_ingest({literal(folder)})", EMPTY, runs)


def against_copy(bench: Bench) -> None:
    iterations = bench.scaled(1_000_000)
    rows = []
    for run_length in 1000, 100, REAL_RUN:
        folder = gpu_logs(bench, iterations, run_length=run_length)
        parsed = bench.inputs / "parsed.csv"
        bench.sql.run(f"\\copy (SELECT {COLUMNS} FROM read_gpu_perf({literal(folder)})) "
                      f"TO {literal(parsed)} CSV")
        copy = bench.time(f"COPY flat FROM {literal(parsed)} CSV", FLAT, runs=2)
        answer = bench.sql.run("SELECT count(*), avg(images_per_second) FROM flat")
        flat_size = int(bench.sql.value("SELECT pg_total_relation_size('flat')"))
        parsed.unlink()

        ours = time_ingest(bench, folder, runs=2)
        check_same("ingest against COPY", bench.sql.run(STORED), answer)
        speed = copy.seconds / ours.seconds
        rows.append([str(run_length), duration(ours.seconds), duration(copy.seconds),
                     f"{speed:.2f}× {verdict(bench, speed >= 2)}", megabytes(store_size(bench.sql)),
                     megabytes(flat_size)])
    print_table(f"{iterations:,} GPU iterations in 40 files, "
                "against COPY into a table of twelve columns without indexes",
                ["Iterations per run", "Ingest", "COPY", "Speed-up (target 2×)", "Store", "Flat table"], rows)
    bench.sql.run("DROP TABLE flat")


def small_files(bench: Bench) -> None:
    files = bench.scaled(20_000)
    folder = gpu_logs(bench, 20 * files, files)
    inbox = bench.inputs / "inbox.bin"
    bench.sql.run(f"\\copy (SELECT path, NULL::text, pg_read_binary_file(path), now(), '{{}}'::jsonb "
                  f"FROM pg_ls_dir({literal(folder)}) AS name, concat({literal(folder)}, '/', name) AS path) "
                  f"TO {literal(inbox)} BINARY")

    def push() -> list[list[str]]:
        subprocess.run(["benchlog", "push", folder], check=True, capture_output=True)
        return []

    with Comparisons(bench, f"{files:,} files of 20 iterations") as table:
        table.add("benchlog_ingest", time_ingest(bench, folder, runs=1))
        answer = bench.sql.run(STORED)
        table.add("benchlog_ingest, all unchanged",
                  bench.time(f"SELECT count(*) FROM benchlog_ingest({literal(folder)})"))
        table.add("COPY benchlog_inbox",
                  bench.time(f"\\copy benchlog_inbox FROM {literal(inbox)} BINARY", EMPTY, runs=1))
        check_same("COPY against ingest", bench.sql.run(STORED), answer)
        table.add("benchlog push", best_of(push, lambda: bench.sql.run(EMPTY), runs=1))
        check_same("push against ingest", bench.sql.run(STORED), answer)


def long_history(bench: Bench) -> None:
    bench.sql.run(EMPTY)
    rows: list[list[str]] = []
    stored = 0
    nightly: list[float] = []
    for results in bench.scaled(1_000_000), bench.scaled(10_000_000):
        fill_nights(bench.sql, stored + 1, results // SERIES)
        stored = results // SERIES + 3
        nightly.append(min(bench.time(import_nights(night, night), runs=1).seconds
                           for night in range(stored - 2, stored + 1)))
        history = bench.time('SELECT "time", value FROM benchlog_timeseries WHERE series_id = 7 ORDER BY 1')
        growth = nightly[-1] / nightly[0]
        rows.append([f"{results:,}", f"{duration(history.seconds)} for {len(history.rows):,} points",
                     duration(nightly[-1]), f"{growth:.2f}× {verdict(bench, growth <= 2)}" if rows else ""])
    print_table(f"A history of {SERIES:,} series",
                ["Results stored", "One series' history", "One more night", "Growth (at most 2×)"], rows)


def run(bench: Bench) -> None:
    against_copy(bench)
    small_files(bench)
    long_history(bench)
    bench.sql.run(EMPTY)
