"""A user's format beside the built-in one, and what detection costs as formats are added."""

from lib.bench import Bench, Timing, check_same
from lib.inputs import LONG_RUN, Style, gpu_logs, torchbench_results
from lib.report import duration, print_table, verdict
from lib.session import literal

MOST_FOR_DETECTION = 1.2

DEFINE_GPU = r"""SELECT benchlog_define_format('my_gpu', ARRAY[
    '>>> (?<benchmark>.+)',
    'Namespace\(device=(?<device>\d+), model=''(?<model>\w+)'', precision=''(?<precision>\w+)''',
    '{start}Iteration (?<step>\d+), (?<images_per_second>\S+) images/s in (?<seconds>\S+)s\.'],
    '{{"images_per_second": {{"unit": "images/s", "better": "higher"}}, "seconds": {{"unit": "s"}}}}')"""

DEFINE_OTHERS = r"""SELECT FROM generate_series(1, {count}) AS i,
    benchlog_define_format('other_' || i, ARRAY[left(md5(i::text), 12) || ': (?<value>\S+)'])"""


def time_both(bench: Bench, first: str, second: str) -> tuple[Timing, Timing]:
    a, b = bench.time_in_turn(*(f"SELECT count(*), avg(value) FROM {source}" for source in (first, second)))
    check_same(f"{first} and {second}", a.rows, b.rows)
    return a, b


def compare_with_built_in(bench: Bench) -> None:
    path = literal(gpu_logs(bench, bench.scaled(400_000), run_length=LONG_RUN))
    rows = []
    for title, start in ("Searching the line", ""), ("With ^", "^"):
        bench.sql.run(DEFINE_GPU.format(start=start))
        built_in, own = time_both(bench, f"benchlog_read({path}, 'gpu_perf')",
                                  f"benchlog_read({path}, 'my_gpu')")
        rows.append([title, duration(built_in.seconds), duration(own.seconds),
                     f"{own.seconds / built_in.seconds:.2f}×"])
    bench.sql.run("SELECT benchlog_drop_format('my_gpu')")
    print_table("GPU logs, one average", ["Result pattern", "gpu_perf", "User's format", "Ratio"], rows)


def compare_detection(bench: Bench) -> None:
    inputs = [
        ("Results", gpu_logs(bench, bench.scaled(400_000), run_length=LONG_RUN), "gpu_perf"),
        ("99% noise", gpu_logs(bench, bench.scaled(8000), 4, style=Style(noise=0.99)), "gpu_perf"),
        ("Tiny files", gpu_logs(bench, 5 * bench.scaled(4000), bench.scaled(4000)), "gpu_perf"),
        ("JSON", torchbench_results(bench, bench.scaled(20_000_000)), "torchbench")]
    sources = [(title, f"benchlog_read({literal(folder)}, {{}})", name) for title, folder, name in inputs]
    sources.append(("A column of one-line logs",
                    f"generate_series(1, {bench.scaled(100_000)}) AS i, "
                    "benchlog_parse('Iteration ' || i || ', 9.25 images/s in 1.5s.', {})", "gpu_perf"))
    rows = []
    for count in 0, 200:
        bench.sql.run(DEFINE_OTHERS.format(count=count))
        formats = bench.sql.value("SELECT count(*) FROM benchlog_formats")
        for title, source, name in sources:
            named, detected = time_both(bench, source.format(literal(name)), source.format("NULL"))
            ratio = detected.seconds / named.seconds
            rows.append([title, formats, duration(named.seconds), duration(detected.seconds), f"{ratio:.2f}×",
                         verdict(bench, ratio <= MOST_FOR_DETECTION)])
    bench.sql.run("DELETE FROM benchlog_user_format")
    print_table("Detection, one average",
                ["Logs", "Formats", "Named", "Detected", f"Ratio (≤ {MOST_FOR_DETECTION})", ""], rows)


def run(bench: Bench) -> None:
    compare_with_built_in(bench)
    compare_detection(bench)
