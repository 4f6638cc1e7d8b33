"""The programs that benchlog is compared with. A timing is None when its option was not given."""

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lib.bench import Bench, Timing, best_of, output_of
from lib.session import literal

MEANS_BY_TEST = "SELECT name, count(*), avg(mean) FROM {} GROUP BY name ORDER BY name"

# The two steps of the script's main(), with a clock between them.
REFERENCE_DRIVER = """
import math, pathlib, runpy, sys, time
script = runpy.run_path(sys.argv[1])
output = pathlib.Path(sys.argv[3])
start = time.perf_counter()
records = script["parse_gpu_perf_dir"](pathlib.Path(sys.argv[2]))
parsed = time.perf_counter()
script["write_jsonl"](records, output)
written = time.perf_counter()
output.unlink()
average = math.fsum(record["images_per_second"] for record in records) / len(records)
print(written - start, parsed - start, len(records), average, sep="\\t")
"""


@dataclass
class Reference:
    """The answer of both is count(*), avg(images_per_second)."""
    whole: Timing | None = None
    parsing: Timing | None = None


@cache
def run_reference(script: Path, folder: Path) -> Reference:
    [[whole, parsing, *answer]] = output_of(sys.executable, "-c", REFERENCE_DRIVER, script, folder,
                                            folder.parent / "reference.jsonl")
    return Reference(Timing(float(whole), [answer]), Timing(float(parsing), [answer]))


def time_reference(bench: Bench, folder: Path) -> Reference:
    """Times parse_gpu_perf.py with its JSONL written, and its parsing alone. It is slow, so it runs once."""
    return run_reference(bench.reference, folder) if bench.reference else Reference()


def time_duckdb(bench: Bench, query: str) -> Timing:
    """DuckDB uses every core. The time that it takes to start is taken off."""
    command = [str(bench.duckdb), "-init", "/dev/null", "-batch", "-list", "-noheader", "-separator", "\t"]
    timing = best_of(lambda: output_of(*command, "-c", query))
    timing.seconds -= best_of(lambda: output_of(*command, "-c", "SELECT 1")).seconds
    return timing


def time_duckdb_means(bench: Bench, folder: Path) -> dict[str, Timing | None]:
    """MEANS_BY_TEST over TorchBench results, by the name of each way to write it."""
    schemas = {"DuckDB, schema detected": "",
               "DuckDB, given the two keys":
               ", columns = {benchmarks: 'STRUCT(name VARCHAR, stats STRUCT(mean DOUBLE))[]'}"}
    return {baseline: time_duckdb(bench, MEANS_BY_TEST.format(f"""(
                SELECT test.name, test.stats.mean AS mean
                FROM (SELECT unnest(benchmarks) AS test
                      FROM read_json({literal(folder / '*.json')}{schema})))""")) if bench.duckdb else None
            for baseline, schema in schemas.items()}
