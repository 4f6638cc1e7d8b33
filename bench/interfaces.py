"""Every format, and awkward shapes of input, through every way in."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lib.bench import Bench, Timing, best_of, check_same, output_of
from lib.format_inputs import format_inputs
from lib.inputs import PREFIX, Style, google_benchmark_json, gpu_logs, hyperfine_json, long_gpu_log, size_of
from lib.report import GROWTH_LEGEND, growth, print_table
from lib.session import literal
from lib.store import EMPTY

LARGEST_VALUE = 100_000_000  # Of the logs that are also timed as one SQL value.
QUIET = "SET client_min_messages = error"  # Fixtures hold bad lines on purpose.
STORED = "SELECT count(*), sum(points) FROM benchlog_result"


@dataclass
class Logs:
    folder: Path
    format: str
    has_own_rows: bool

    def paths(self) -> list[Path]:
        return [path for path in self.folder.rglob("*") if path.is_file()]

    def fit_in_values(self) -> bool:
        return all(path.stat().st_size <= LARGEST_VALUE for path in self.paths())


def styled(iterations: int, style: Style) -> Callable[[Bench], Path]:
    return lambda bench: gpu_logs(bench, bench.scaled(iterations), run_length=100, style=style)


def many(files: int, iterations: int) -> Callable[[Bench], Path]:
    return lambda bench: gpu_logs(bench, iterations * bench.scaled(files), bench.scaled(files))


SHAPES: dict[str, tuple[str, Callable[[Bench], Path]]] = {
    "plain": ("gpu_perf", styled(400_000, Style())),
    "a prefix on every line": ("gpu_perf", styled(400_000, Style(prefix=PREFIX))),
    "99% noise lines": ("gpu_perf", styled(16_000, Style(noise=0.99))),
    "gzip": ("gpu_perf", styled(400_000, Style(compression="gz"))),
    "zstd": ("gpu_perf", styled(400_000, Style(compression="zst"))),
    "tiny files": ("gpu_perf", many(20_000, 20)),
    "short logs": ("gpu_perf", many(100_000, 1)),
    "one huge file": ("gpu_perf", lambda bench: long_gpu_log(bench, bench.scaled(2_000_000_000))),
    "a long array of objects": ("google_benchmark_json",
                                lambda bench: google_benchmark_json(bench, bench.scaled(30_000))),
    "a long array of numbers": ("hyperfine_json",
                                lambda bench: hyperfine_json(bench, bench.scaled(1_000_000))),
}


def load_values(bench: Bench, logs: Logs) -> None:
    """Fills the table logs, which keeps its values uncompressed."""
    is_text = not any(path.suffix in (".gz", ".zst") for path in logs.paths())
    names = bench.inputs / "names"
    names.write_text("".join(f"{path}\n" for path in logs.paths()))
    bench.sql.run(f"""
        DROP TABLE IF EXISTS logs;
        CREATE TABLE logs (source_file text, log {'text' if is_text else 'bytea'});
        ALTER TABLE logs ALTER log SET STORAGE EXTERNAL;
        INSERT INTO logs SELECT path, {'pg_read_file' if is_text else 'pg_read_binary_file'}(path)
        FROM string_to_table(rtrim(pg_read_file({literal(names)}), E'\\n'), E'\\n') AS path;
        VACUUM ANALYZE logs""")


def time_fresh(bench: Bench, query: str, before: str = "") -> Timing:
    """A new backend, so that the peak is not that of earlier work."""
    bench.sql.reconnect()
    bench.sql.run(QUIET)
    return bench.time(query, before)


def time_rows(bench: Bench, source: str) -> Timing:
    return time_fresh(bench, f"SELECT count(r) FROM {source} AS r")


def time_parse(bench: Bench, logs: Logs) -> Timing | None:
    if not logs.fit_in_values():
        return None
    load_values(bench, logs)
    if bench.sql.value("SELECT pg_typeof(log) FROM logs LIMIT 1") == "bytea" or not logs.has_own_rows:
        return time_rows(bench, f"logs, benchlog_parse(log, {literal(logs.format)}, source_file)")
    return time_rows(bench, f"logs, parse_{logs.format}(log, source_file)")


def time_read(bench: Bench, logs: Logs) -> Timing:
    return time_rows(bench, f"read_{logs.format}({literal(logs.folder)})" if logs.has_own_rows
                     else f"benchlog_read({literal(logs.folder)}, {literal(logs.format)})")


def time_foreign_table(bench: Bench, logs: Logs) -> Timing:
    bench.sql.run(f"""
        DROP SERVER IF EXISTS files CASCADE;
        CREATE SERVER files FOREIGN DATA WRAPPER benchlog_fdw;
        IMPORT FOREIGN SCHEMA benchlog LIMIT TO ({logs.format}) FROM SERVER files INTO public
            OPTIONS (path {literal(logs.folder)})""")
    return time_rows(bench, logs.format)


def with_stored(bench: Bench, timing: Timing) -> Timing:
    timing.rows = bench.sql.run(STORED)
    return timing


def time_load(bench: Bench, statement: str) -> Timing:
    return with_stored(bench, time_fresh(bench, statement, f"{EMPTY}; {QUIET}"))


def time_ingest(bench: Bench, logs: Logs) -> Timing:
    return time_load(bench, f"SELECT count(*) FROM benchlog_ingest({literal(logs.folder)})")


def time_copy(bench: Bench, logs: Logs) -> Timing | None:
    if not logs.fit_in_values():
        return None
    rows = literal(bench.inputs / "inbox")
    bench.sql.run(f"\\copy (SELECT source_file, pg_read_binary_file(source_file) FROM logs) TO {rows} BINARY")
    return time_load(bench, f"\\copy benchlog_inbox (source_file, content) FROM {rows} BINARY")


def time_push(bench: Bench, logs: Logs) -> Timing:
    """The memory is the client's. The server's is that of COPY."""
    script = 'command time -f %M benchlog push "$0" 2>&1 | tail -n 1'
    timing = best_of(lambda: output_of("bash", "-c", script, logs.folder), lambda: bench.sql.run(EMPTY))
    timing.peak_memory = 1024 * int(timing.rows[0][0])
    return with_stored(bench, timing)


INTERFACES: dict[str, Callable[[Bench, Logs], Timing | None]] = {
    "parse": time_parse, "read": time_read, "Foreign table": time_foreign_table,
    "ingest": time_ingest, "COPY": time_copy, "push": time_push}


def measure(bench: Bench, title: str, tenth: Logs, whole: Logs) -> list[str]:
    small, large = ({name: time(bench, logs) for name, time in INTERFACES.items()} for logs in (tenth, whole))
    for first, second in ("read", "Foreign table"), ("ingest", "COPY"), ("ingest", "push"):
        if (a := large[first]) and (b := large[second]):
            check_same(f"{title}, {first} and {second}", a.rows, b.rows)

    files = len(whole.paths())
    size = f"{files:,} × {size_of(whole.folder) / files / 1000:,.1f} kB"
    shutil.rmtree(tenth.folder)
    shutil.rmtree(whole.folder, ignore_errors=True)
    pairs = zip(small.values(), large.values())
    return [title, size, *(growth(bench, a, b) if a and b else "" for a, b in pairs)]


def inputs(bench: Bench) -> Iterator[tuple[str, Logs, Logs]]:
    formats = dict(bench.sql.run("SELECT format, has_own_rows FROM benchlog_formats ORDER BY 1"))
    for shape, (name, make) in SHAPES.items():
        if bench.only in (title := f"{name}, {shape}"):
            tenth, whole = (Logs(make(size), name, formats[name] == "t") for size in (bench.tenth(), bench))
            yield title, tenth, whole
    for name, has_own_rows in formats.items():
        if bench.only in name:
            tenths, wholes = format_inputs(bench.tenth(), name), format_inputs(bench, name)
            for size in wholes:
                yield (name, Logs(tenths[size], name, has_own_rows == "t"),
                       Logs(wholes[size], name, has_own_rows == "t"))


def run(bench: Bench) -> None:
    bench.sql.run(QUIET)
    rows = [measure(bench, *given) for given in inputs(bench)]
    bench.sql.run(f"{EMPTY}; DROP TABLE IF EXISTS logs")
    print_table("All columns of all rows, or all of them stored", ["Logs", "Files", *INTERFACES], rows)
    print(f"\n{GROWTH_LEGEND}")
