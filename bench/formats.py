"""Every format in MB/s: its own rows, and measurements with the format named and detected."""

from pathlib import Path

from lib.bench import ROOT, Bench, Timing, check_same
from lib.inputs import RECORDS, gpu_logs, scaled_fixture, size_of, text_logs, torchbench_results
from lib.report import print_table, verdict
from lib.session import literal

SMALL_FILES = 2000
SMALL_BYTES = 5_000_000
LARGE_BYTES = 10_000_000
MOST_FOR_DETECTION = 1.2
MOST_PER_MEASUREMENT = 1.5

HEADER = ["Format", "Input", "Measurements", "Named, MB/s", "Detected, MB/s",
          f"Detected ÷ named time (≤ {MOST_FOR_DETECTION})", "Own rows, MB/s",
          f"Measurement ÷ own row time (≤ {MOST_PER_MEASUREMENT})"]


def count_measurements(bench: Bench, path: Path, format_name: str) -> int:
    """Those that detection gives to this format."""
    return int(bench.sql.value(f"SELECT count(*) FROM benchlog_read({literal(path)}) "
                               f"WHERE format = {literal(format_name)}"))


def fixture_inputs(bench: Bench, format_name: str) -> dict[str, Path]:
    """Scales up the fixture that has the most measurements."""
    counts = {path: count_measurements(bench, scaled_fixture(bench, path), format_name)
              for path in sorted((ROOT / "test/fixtures" / format_name).rglob("*"))
              if path.is_file() and path.suffix not in (".gz", ".zst")}
    if not any(counts.values()):
        return {}
    fixture = max(counts, key=counts.__getitem__)
    size = fixture.stat().st_size
    files = bench.scaled(min(SMALL_FILES, SMALL_BYTES // size))
    inputs = {"Small": scaled_fixture(bench, fixture, files)}

    # Some formats hold one result in a file, however long it is.
    if count_measurements(bench, scaled_fixture(bench, fixture, repeats=2), format_name) > counts[fixture]:
        inputs["Large"] = scaled_fixture(bench, fixture, repeats=bench.scaled(LARGE_BYTES // size))
    return inputs


def make_inputs(bench: Bench, format_name: str) -> dict[str, Path]:
    files, size = bench.scaled(SMALL_FILES), bench.scaled(LARGE_BYTES)
    if format_name == "gpu_perf":
        return {"Small": gpu_logs(bench, 20 * files, files), "Large": gpu_logs(bench, size // 60, 1)}
    if format_name == "torchbench":
        return {"Small": torchbench_results(bench, bench.scaled(SMALL_BYTES), most_rounds=5),
                "Large": torchbench_results(bench, size, most_rounds=10_000)}
    if format_name in RECORDS:
        records = 20 if format_name == "maxtext_training" else 1
        small = text_logs(bench, format_name, files, records)
        return {"Small": small,
                "Large": text_logs(bench, format_name, 1, size * files * records // size_of(small))}
    return fixture_inputs(bench, format_name)


def time_whole_rows(bench: Bench, source: str) -> Timing:
    timing = bench.time(f"SELECT count(r) FROM {source} AS r")
    if timing.rows == [["0"]]:
        raise SystemExit(f"{source} gave no rows")
    return timing


def seconds_per_row(timing: Timing) -> float:
    return timing.seconds / int(timing.rows[0][0])


def measure(bench: Bench, format_name: str, has_own_rows: bool, folder: Path) -> list[str]:
    size = size_of(folder)
    files = sum(path.is_file() for path in folder.rglob("*"))

    def speed(timing: Timing) -> str:
        return f"{size / 1e6 / timing.seconds:.0f}"

    def judged(ratio: float, most: float) -> str:
        return f"{ratio:.2f} {verdict(bench, ratio <= most)}"

    named = time_whole_rows(bench, f"benchlog_read({literal(folder)}, {literal(format_name)})")
    detected = time_whole_rows(bench, f"benchlog_read({literal(folder)})")
    check_same(f"{format_name}, named and detected", named.rows, detected.rows)
    row = [format_name, f"{files:,} × {size / files / 1000:,.1f} kB", f"{int(named.rows[0][0]):,}",
           speed(named), speed(detected), judged(detected.seconds / named.seconds, MOST_FOR_DETECTION)]
    if not has_own_rows:
        return row + ["", ""]
    own = time_whole_rows(bench, f"read_{format_name}({literal(folder)})")
    return row + [speed(own), judged(seconds_per_row(named) / seconds_per_row(own), MOST_PER_MEASUREMENT)]


def run(bench: Bench) -> None:
    # Fixtures hold bad lines on purpose.
    bench.sql.run("SET client_min_messages = error")
    tables: dict[str, list[list[str]]] = {"Small": [], "Large": []}
    skipped = []
    for name, has_own_rows in bench.sql.run("SELECT format, has_own_rows FROM benchlog_formats ORDER BY 1"):
        inputs = make_inputs(bench, name)
        for size, folder in inputs.items():
            tables[size].append(measure(bench, name, has_own_rows == "t", folder))
        if not inputs:
            skipped.append(f"{name} was skipped: no file in test/fixtures/{name} is detected as it.")
        elif "Large" not in inputs:
            skipped.append(f"{name} has no large file: repeating its fixture gives no more measurements.")

    for size, rows in tables.items():
        print_table(f"{size} files, all columns", HEADER, rows)
    print("", *skipped, sep="\n")
