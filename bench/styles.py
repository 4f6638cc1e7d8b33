"""GPU logs as people save them: with a prefix on every line, among other output, and compressed."""

from lib.bench import Bench, Timing, check_same
from lib.inputs import PREFIX, Style, gpu_logs, size_of
from lib.report import duration, megabytes, print_table, verdict
from lib.session import literal

# Title, style, and the most time that it may take as a multiple of the plain logs'.
STYLES = [
    ("plain", Style(), None),
    ("a prefix on every line", Style(prefix=PREFIX), 2),
    ("90% noise lines", Style(noise=0.9), None),
    ("gzip", Style(compression="gz"), None),
    ("zstd", Style(compression="zst"), None),
]


def run(bench: Bench) -> None:
    iterations = bench.scaled(400_000)
    plain: Timing | None = None
    rows = []
    for title, style, most in STYLES:
        folder = gpu_logs(bench, iterations, style=style)
        timing = bench.time(f"SELECT count(*), avg(images_per_second) FROM read_gpu_perf({literal(folder)})")
        plain = plain or timing
        check_same(f"{title} against plain", timing.rows, plain.rows)
        ratio = timing.seconds / plain.seconds
        rows.append([title, megabytes(size_of(folder)), duration(timing.seconds),
                     megabytes(timing.peak_memory), f"{ratio:.2f}×",
                     f"≤ {most}×" if most else "", verdict(bench, ratio <= most) if most else ""])
    print_table(f"One average of {iterations:,} iterations in 40 files",
                ["Logs", "On disk", "Time", "Peak memory", "÷ plain time", "Target", ""], rows)
