"""The read_ and parse_ functions against the reference script and DuckDB."""

from lib.baselines import MEANS_BY_TEST, time_duckdb_means, time_reference
from lib.bench import Bench
from lib.inputs import LONG_RUN, REAL_RUN, gpu_logs, size_of, torchbench_results
from lib.report import Comparisons, megabytes
from lib.session import literal

ANSWER = "count(*), avg(images_per_second)"


def compare_gpu_perf(bench: Bench, run_length: int) -> None:
    iterations = bench.scaled(2_000_000)
    folder = gpu_logs(bench, iterations, run_length=run_length)
    reference = time_reference(bench, folder)
    load = f"""
        CREATE TEMP TABLE logs AS
        SELECT name, pg_read_file({literal(folder)} || '/' || name) AS log
        FROM pg_ls_dir({literal(folder)}) AS name;
        ANALYZE logs"""
    ways = [("read_gpu_perf", "", f"read_gpu_perf({literal(folder)}) AS g"),
            ("parse_gpu_perf", load, "logs, parse_gpu_perf(log, name) AS g")]

    title = f"{iterations:,} GPU iterations in runs of {run_length}, 40 files, {megabytes(size_of(folder))}"
    with Comparisons(bench, title) as table:
        for function, setup, source in ways:
            bench.sql.run(setup)
            # count(g) needs the whole row.
            queries = {"one average": f"SELECT {ANSWER} FROM {source}",
                       "all columns": f"SELECT count(g), avg(images_per_second) FROM {source}"}
            for work, query in queries.items():
                ours = bench.time(query)
                table.add(f"{function}, {work}", ours, "script, JSONL written", reference.whole, 15)
                table.add(f"{function}, {work}", ours, "script, parsing alone", reference.parsing, 6)
            table.add(f"{function}, LIMIT 1", bench.time(f"SELECT g.* FROM {source} LIMIT 1"))
    bench.sql.reconnect()


def compare_torchbench(bench: Bench) -> None:
    folder = torchbench_results(bench, bench.scaled(100_000_000))
    ours = bench.time(MEANS_BY_TEST.format(f"read_torchbench({literal(folder)})"))

    with Comparisons(bench, f"TorchBench results, {megabytes(size_of(folder))}") as table:
        for baseline, theirs in time_duckdb_means(bench, folder).items():
            table.add("read_torchbench, means by test", ours, baseline, theirs, 1.5)


def run(bench: Bench) -> None:
    for run_length in REAL_RUN, LONG_RUN:
        compare_gpu_perf(bench, run_length)
    compare_torchbench(bench)
