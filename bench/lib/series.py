"""Series whose truth is known, made here or read from a folder, for changes.py and differences.py."""

import csv
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from lib.session import Rows, Session

LEVEL = 100
DEVIATION = 2


@dataclass
class Series:
    family: str
    values: list[float]
    changes: list[int]  # 0-based


def normal(rng: random.Random) -> float:
    return rng.gauss(0, 1)


def independent(draw: Callable[[random.Random], float]) -> Callable[[random.Random, int], list[float]]:
    return lambda rng, n: [draw(rng) for _ in range(n)]


def correlated(rng: random.Random, n: int) -> list[float]:
    noise = [normal(rng)]
    while len(noise) < n:
        noise.append(0.5 * noise[-1] + 0.75**0.5 * normal(rng))
    return noise


NOISES = {
    "gauss": independent(normal),
    "t3": independent(lambda rng: normal(rng) / math.sqrt(rng.gammavariate(1.5, 2) / 3)),
    "lognorm": independent(lambda rng: rng.lognormvariate(0, 0.8)),
    "ar05": correlated,
    "spikes": independent(lambda rng: normal(rng) + 10 * (rng.random() < 0.01)),
    "bimodal": independent(lambda rng: normal(rng) + 6 * (rng.random() < 0.25)),
    "quant": independent(lambda rng: 2 * round(normal(rng) / 2)),
}


def make(rng: random.Random, family: str, noise: str, shape: list[float], changes: list[int]) -> Series:
    """Adds noise to a shape that is given in deviations."""
    scatter = NOISES[noise](rng, len(shape))
    return Series(family, [LEVEL + DEVIATION * (a + b) for a, b in zip(shape, scatter)], changes)


def make_steps(rng: random.Random, family: str, noise: str, size: float, n: int, count: int) -> Series:
    """Steps up or down, at least 40 points apart, or a third of a short series."""
    gap = min(40, n // 3)
    slack = sorted(rng.randint(0, n - gap * (count + 1)) for _ in range(count))
    changes = [extra + gap * (i + 1) for i, extra in enumerate(slack)]
    shape = [0.0] * changes[0]
    for start, end in zip(changes, changes[1:] + [n]):
        shape += [shape[-1] + rng.choice((-size, size))] * (end - start)
    return make(rng, family, noise, shape, changes)


def read_rows(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def read_folder(folder: Path) -> list[Series]:
    """Reads manifest.tsv, constructed_series.csv and constructed_labels.csv."""
    families = {row["series"]: row["family"] for row in read_rows(folder / "manifest.tsv", "\t")}
    values = defaultdict(list)
    changes = defaultdict(list)
    for row in read_rows(folder / "constructed_series.csv"):
        values[row["series"]].append(float(row["value"] or "NaN"))
    for row in read_rows(folder / "constructed_labels.csv"):
        if row["position"]:
            changes[row["series"]].append(int(row["position"]))
    return [Series(families[name], values[name], changes[name]) for name in values]


def with_arrays(sql: Session, arrays: Iterable[list[float]], query: str) -> Rows:
    """Runs a query on a table "arrays (id, points)", whose ids count from 0."""
    rows = "".join(f"{i}\t{{{','.join(map(repr, array))}}}\n" for i, array in enumerate(arrays))
    return sql.run(f"CREATE TEMP TABLE arrays (id int, points float8[]);\n"
                   f"COPY arrays FROM STDIN;\n{rows}\\.\n{query};\nDROP TABLE arrays")
