"""Seeded, made-up logs. Each generator returns a folder, which is made once for all suites."""

import gzip
import json
import random
import statistics
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product
from pathlib import Path

from lib.bench import Bench

Files = Iterable[tuple[str, Iterable[str]]]

REAL_RUN = 5
LONG_RUN = 1000
PREFIX = "2026-03-14T02:11:07.4218830Z "  # As GitHub Actions writes it.
NOISE = [
    "INFO loader.py:212] fetched shard 17 of 512 in 0.031s\n",
    "UserWarning: the number of workers is larger than the number of cores\n",
    "  warnings.warn(message)\n",
    "Downloading weights:  42% 41.0M/97.8M [00:01<00:01, 38.2MB/s]\n",
]


@dataclass(frozen=True)
class Style:
    """How a text log was saved."""
    prefix: str = ""
    noise: float = 0  # The share of all lines that say nothing of results.
    compression: str = ""  # "gz" or "zst"


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def styled(pieces: Iterable[str], style: Style) -> Iterator[str]:
    rng = random.Random(1)
    for piece in pieces:
        for line in piece.splitlines(keepends=True):
            while rng.random() < style.noise:
                yield style.prefix + rng.choice(NOISE)
            yield style.prefix + line


def write_log(path: Path, pieces: Iterable[str], style: Style) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (gzip.open(f"{path}.gz", "wt", 6, encoding="utf-8") if style.compression == "gz"
          else path.open("w", encoding="utf-8")) as file:
        file.writelines(styled(pieces, style) if style.prefix or style.noise else pieces)
    if style.compression == "zst":
        subprocess.run(["zstd", "--quiet", "--rm", path], check=True)


def make_folder(bench: Bench, name: str, files: Callable[[random.Random], Files],
                style: Style = Style()) -> Path:
    """The name must tell apart any two folders that differ in more than style."""
    folder = bench.inputs / f"{name}-{hash(style) % 2**32:x}"
    if not folder.exists():
        for file_name, pieces in files(random.Random(name)):
            write_log(folder / file_name, pieces, style)
    return folder


def gpu_log(rng: random.Random, iterations: int, run_length: int) -> Iterator[str]:
    models = ("ResNet50", "resnet50"), ("ViT Transformer", "vit_base_patch16_224")
    speed = rng.uniform(400, 4000)
    yield f"GPU 具体型号为：Made-up GPU {rng.randrange(100, 999)}\n使用PyTorch==2.3.0 CUDA==12.1\n"
    for run, done in enumerate(range(0, iterations, run_length)):
        title, model = models[run // 2 % 2]
        if run % 2 == 0:
            yield f">>> {title}\n"
        yield f"Namespace(device=0, model='{model}', precision='float{16 << run % 2}', train=False)\n"
        for i in range(min(run_length, iterations - done)):
            rate = speed / (1 + run % 4) * (0.97 + 0.06 * rng.random())
            yield f"Iteration {i}, {rate:.2f} images/s in {1920 / rate:.3f}s.\n"


def gpu_logs(bench: Bench, iterations: int, files: int = 40, run_length: int = REAL_RUN,
             style: Style = Style()) -> Path:
    """The iterations are shared among the files. A real file has 20."""
    return make_folder(bench, f"gpu_perf-{iterations}-{files}-{run_length}", lambda rng: (
        (f"GPU{i:06}.txt", gpu_log(rng, iterations // files, run_length)) for i in range(files)), style)


def long_gpu_log(bench: Bench, size: int) -> Path:
    """One file of about this many bytes. It repeats itself, since making it line by line takes minutes."""
    piece = "".join(gpu_log(random.Random(1), 20 * LONG_RUN, LONG_RUN))
    return make_folder(bench, f"long_gpu-{size}", lambda _: [("GPU.txt", [piece] * (size // len(piece)))])


def torchbench_test(rng: random.Random, model: str, test: str, device: str, mode: str,
                    rounds: int) -> dict[str, object]:
    param = f"{model}-{device}-{mode}"
    level = random.Random(param + test).uniform(0.005, 2)
    data = [level * (0.98 + 0.04 * rng.random()) for _ in range(rounds)]
    mean = statistics.fmean(data)
    q1, median, q3 = statistics.quantiles(data)
    return {
        "group": "hub", "name": f"test_{test}[{param}]",
        "fullname": f"test_bench.py::TestBenchNetwork::test_{test}[{param}]",
        "params": {"model_path": f"/srv/torchbenchmark/models/{model}", "device": device, "compiler": mode},
        "param": param, "extra_info": {},
        "options": {"disable_gc": False, "timer": "perf_counter", "min_rounds": 5, "max_time": 1.0,
                    "min_time": 5e-06, "warmup": False},
        "stats": {"min": min(data), "max": max(data), "mean": mean, "stddev": (q3 - q1) / 1.7,
                  "rounds": rounds, "median": median, "iqr": q3 - q1, "q1": q1, "q3": q3,
                  "iqr_outliers": 0, "stddev_outliers": 1, "outliers": "1;0", "ld15iqr": min(data),
                  "hd15iqr": max(data), "ops": 1 / mean, "total": sum(data), "data": data, "iterations": 1},
    }


def torchbench_result(rng: random.Random, night: date, most_rounds: int) -> str:
    models = ("alexnet BERT_pytorch dcgan demucs densenet121 dlrm drq hf_Albert hf_Bart hf_Bert hf_GPT2 "
              "hf_T5 maml mnasnet1_0 mobilenet_v2 moco resnet18 resnet50 tacotron2 vgg16 yolov3").split()
    tests = product(models, ("train", "eval"), ("cpu", "cuda"), ("eager", "jit"))
    return json.dumps({
        "machine_info": {"node": "made-up", "python_version": "3.8.12", "cpu": {"brand_raw": "made-up CPU"},
                         "pytorch_version": f"1.11.0.dev{night:%Y%m%d}+cu113",
                         "pytorch_git_version": rng.randbytes(20).hex()},
        "commit_info": {"id": rng.randbytes(20).hex(), "dirty": False, "branch": "main"},
        # Slow tests stop at 5 rounds and fast ones run many, so the lengths are even in their logarithm.
        "benchmarks": [torchbench_test(rng, *test, round(5 * (most_rounds / 5) ** rng.random()))
                       for test in tests],
        "datetime": f"{night}T14:00:00.000000", "version": "3.4.1",
    }, indent=4)


def torchbench_results(bench: Bench, size: int, most_rounds: int = 200) -> Path:
    """Nightly result files of 168 tests each, until they hold this many bytes."""
    def nights(rng: random.Random) -> Files:
        night, written = date(2021, 1, 1), 0
        while written < size:
            result = torchbench_result(rng, night, most_rounds)
            yield f"{night:%Y%m%d}_140000.json", [result]
            night, written = night + timedelta(days=1), written + len(result)

    return make_folder(bench, f"torchbench-{size}-{most_rounds}", nights)


def google_benchmark_json(bench: Bench, benchmarks: int) -> Path:
    """One document, whose array has this many objects."""
    def document(rng: random.Random) -> Files:
        yield "results.json", [json.dumps({
            "context": {"date": "2026-03-14T02:11:07+00:00", "num_cpus": 8, "mhz_per_cpu": 3000,
                        "library_build_type": "release"},
            "benchmarks": [{"name": f"BM_copy/{i}", "run_name": f"BM_copy/{i}", "run_type": "iteration",
                            "repetitions": 1, "repetition_index": 0, "threads": 1, "iterations": 1000,
                            "real_time": rng.uniform(10, 900), "cpu_time": rng.uniform(10, 900),
                            "time_unit": "ns"} for i in range(benchmarks)]}, indent=2)]

    return make_folder(bench, f"google_benchmark-{benchmarks}", document)


def go_nights(bench: Bench, first: int, last: int, benchmarks: int) -> Path:
    """A log for each night, with 1% noise. One benchmark in a hundred slows down at some night."""
    def log(rng: random.Random, night: int) -> Iterator[str]:
        yield "goos: linux\ngoarch: amd64\npkg: example/codec\ncpu: Made-up CPU\n"
        for i in range(benchmarks):
            level = (1000 + 37 * i) * (1.1 if i % 100 == 0 and night > i // 50 + 10 else 1)
            yield f"BenchmarkCase{i // 7}/size={i % 7}-8 \t 5000\t {level * rng.gauss(1, 0.01):.1f} ns/op\n"
        yield "PASS\n"

    return make_folder(bench, f"go-{first}-{last}-{benchmarks}", lambda rng: (
        (f"{date(2026, 1, 1) + timedelta(night)}/branch=main/commit=c{night}/go.log", log(rng, night))
        for night in range(first, last + 1)))


def hyperfine_json(bench: Bench, runs: int) -> Path:
    """One document, whose array has this many numbers."""
    def document(rng: random.Random) -> Files:
        times = [rng.uniform(0.01, 0.02) for _ in range(runs)]
        yield "results.json", [json.dumps({"results": [{
            "command": "true", "mean": statistics.fmean(times), "stddev": 0.003, "median": 0.015,
            "user": 0.01, "system": 0.004, "min": min(times), "max": max(times), "times": times,
            "exit_codes": [0] * runs}]}, indent=2)]

    return make_folder(bench, f"hyperfine-{runs}", document)


def maxtext_run(rng: random.Random, _: int) -> str:
    text = "".join(f"{part} stats: \n\tTotal number of params: {params:.3f} billion \n"
                   f"\tTotal memory usage: {2 * params:.3f} GB \n\tAvg size: 2.000 bytes\n\n"
                   for part, params in (("Cache", 12.5), ("Model", 7.25)))
    for length in 64, 128, 256, 512, 1024:
        ms = length * rng.uniform(0.04, 0.05)
        text += (f"Prefill benchmark results for length {length}:\n\n"
                 f"\tPrefill step average time: {ms:.3f} ms\n"
                 f"\tPrefill total TFLOPs/device: {length / 500:.3f}\n"
                 f"\tPrefill TFLOPs/sec/device: {2 * length / ms:.3f}\n\n\n\n\n"
                 f"Prefill and insert benchmark results for length {length}:\n\n"
                 f"\tPrefill + Insert step average time: {ms * 1.04:.3f} ms\n\n\n\n\n")
    ms = rng.uniform(18, 22)
    return text + (f"AutoRegressive results:\n\tAR step average time: {ms:.3f} ms\n"
                   f"\tAR step average time per seq: {ms / 64:.3f} ms\n\tAR global batch size: 64\n"
                   f"\tAR throughput: {64000 / ms:.3f} tokens/second\n"
                   f"\tAR memory bandwidth per device: {9000 / ms:.3f} GB/s\n\n\n")


def maxtext_step(rng: random.Random, step: int) -> str:
    seconds = rng.uniform(4, 4.2)
    return (f"completed step: {step}, seconds: {seconds:.3f}, TFLOP/s/device: {640 / seconds:.3f}, "
            f"Tokens/s/device: {32768 / seconds:.3f}, total_weights: 131072, "
            f"loss: {2 + 9 / (1 + step / 500):.3f}\n")


def pimsim_run(rng: random.Random, _: int) -> str:
    ms, power = rng.uniform(20, 90), rng.uniform(900, 7000)
    return ("Loading Inst and Config\nLoad finish\nStart Simulation\n"
            + "".join(f"Progress --- <{percent}%>\n" for percent in range(10, 100, 10))
            + "Simulation Finish\n|*************** Simulation Report ***************|\nBasic Information:\n"
            f"  - config file:        chip.json\n  - inst file:          net{rng.randrange(8)}/full.gz\n"
            "  - verbose level:      0\n  - core count:         144\n  - simulation mode:    0\n"
            "  - simulation time:    400 ms\nChip Simulation Result:\n"
            f"  - output count:       {400 / ms:.3g} samples\n"
            f"  - throughput:         {1000 / ms:.3g} samples/s\n  - average latency:    {ms:.3g} ms\n"
            f"  - average power:      {power:.3g} mW\n  - average energy:     {power * ms * 1e6:.3g} pJ/it\n")


def aio_run(rng: random.Random, _: int) -> str:
    speed = rng.uniform(1, 7)
    return ("Testing deepspeed_aio python frontend\n"
            + "".join(f"tid 0: running {task}\n" for task in ("pre-task", "main task 0", "post-task"))
            + "".join(f"{span} Read Latency = {0.4 / speed} sec\n{span} Read Speed = {speed} GB/sec\n"
                      for span in ("Task", "E2E")))


def aio_name(i: int) -> str:
    return f"{i // 64}/read_block_overlap_ftd1_d{1 << i % 8}_bs{128 << i // 8 % 8}K_p1.txt"


# A format's function for one record, which is a run or a training step, and for the name of a file.
RECORDS: dict[str, tuple[Callable[[random.Random, int], str], Callable[[int], str]]] = {
    "aio": (aio_run, aio_name),
    "maxtext": (maxtext_run, "microbenchmark{}.log".format),
    "maxtext_training": (maxtext_step, "train{}.log".format),
    "pimsim": (pimsim_run, "simulation{}.log".format),
}


def text_logs(bench: Bench, format_name: str, files: int, records: int, style: Style = Style()) -> Path:
    """Logs in one of the formats of RECORDS, with this many records in each."""
    record, file_name = RECORDS[format_name]
    return make_folder(bench, f"{format_name}-{files}-{records}", lambda rng: (
        (file_name(i), (record(rng, n) for n in range(records))) for i in range(files)), style)
