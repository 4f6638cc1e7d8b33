"""What benchlog_outliers finds in made-up fleets, and how long it takes."""

import functools
import itertools
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator

from lib.bench import Bench
from lib.report import duration, print_table, verdict

Team = tuple[int, ...]
Design = Callable[[random.Random, int], list[Team]]

NOISE = 0.02
SLOWED = 0.85
NODES = 16, 100, 1000
FLEETS = 100, 500  # in each cell: fewer of the large ones
RESULTS_PER_CELL = 30_000
TIMED_RESULTS = 100_000


def groups_of(size: int, rounds: int) -> Design:
    """Each round shuffles the nodes into groups."""
    def design(rng: random.Random, nodes: int) -> list[Team]:
        orders = [rng.sample(range(nodes), nodes) for _ in range(rounds)]
        return [tuple(sorted(order[i:i + size]))
                for order in orders for i in range(0, nodes - size + 1, size)]
    return design


def ring(_: random.Random, nodes: int) -> list[Team]:
    return [tuple(sorted((i, (i + 1) % nodes))) for i in range(nodes)]


def all_pairs(_: random.Random, nodes: int) -> list[Team]:
    """Within racks, which in a large fleet are small enough to simulate quickly."""
    size = 16 if nodes <= 100 else 5
    racks = [range(first, min(first + size, nodes)) for first in range(0, nodes, size)]
    return [pair for rack in racks for pair in itertools.combinations(rack, 2)]


DESIGNS: dict[str, Design] = {
    "single hosts": groups_of(1, 1),
    "ring": ring,
    "random pairs, 4 rounds": groups_of(2, 4),
    "all pairs in each rack": all_pairs,
    "groups of 4, 4 rounds": groups_of(4, 4),
}


def host(node: int) -> str:
    return f"n{node:04}"


@functools.lru_cache(maxsize=10_000)
def context(team: Team) -> str:
    return '{"hosts": ["' + '", "'.join(map(host, team)) + '"]}'


def tests(rng: random.Random, teams: list[Team], fault: Team) -> Iterator[tuple[str, float]]:
    """A team is as slow as its slowest node or link."""
    for team in teams:
        speed = SLOWED if fault and fault[0] in team and fault[-1] in team else 1
        yield context(team), 100 * speed * rng.gauss(1, NOISE)


def copy(bench: Bench, target: str, rows: Iterator[tuple[object, ...]]) -> None:
    path = bench.inputs / "fleet.tsv"
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    bench.sql.run(f"COPY {target} FROM '{path}'")


def share_right(bench: Bench, rng: random.Random, design: Design, nodes: int, fault_size: int) -> float:
    """The share of fleets in which just the fault is named: nothing, a node or a link."""
    count = bench.scaled(max(FLEETS[0], min(FLEETS[1], RESULTS_PER_CELL // len(design(rng, nodes)))))
    fleets = [design(rng, nodes) for _ in range(count)]
    faults = [tuple(sorted(rng.sample(rng.choice(teams), fault_size))) for teams in fleets]

    # Storing thousands of fleets would take minutes, so they go straight to the function's aggregate.
    bench.sql.run("CREATE TEMP TABLE tests (id serial, fleet integer, context jsonb, value float8)")
    copy(bench, "tests (fleet, context, value)",
         ((i, *test) for i in range(count) for test in tests(rng, fleets[i], faults[i])))
    named = defaultdict(list)
    findings = bench.sql.run("""
        SELECT fleet, array_to_string(hosts, ' ') FROM (
            SELECT fleet, benchlog_internal.outliers_among((
                1, id, id, 1, now(), value, 1, false, '', '', '', 'made', 'copy', 'rate', NULL, NULL,
                '{}', '{}', context)::benchlog_internal.fleet_result) AS findings
            FROM tests GROUP BY fleet
        ) AS fleets, unnest(findings);
        DROP TABLE tests""")
    for fleet, hosts in findings:
        named[int(fleet)].append(hosts)
    return sum(named[i] == ([" ".join(map(host, fault))] if fault else [])
               for i, fault in enumerate(faults)) / count


def detection_row(bench: Bench, rng: random.Random, name: str, nodes: int) -> list[str]:
    design = DESIGNS[name]
    flagged = 1 - share_right(bench, rng, design, nodes, 0)
    found = [share_right(bench, rng, design, nodes, 1)]
    if len(design(rng, nodes)[0]) == 2:
        found.append(share_right(bench, rng, design, nodes, 2))
    return [name, str(nodes), f"{flagged:.1%}", *[f"{share:.1%}" for share in found],
            *[""] * (2 - len(found)), verdict(bench, flagged < 0.05 and min(found) >= 0.95)]


def timing_row(bench: Bench, rng: random.Random, sizes: int) -> list[str]:
    suite = f"fleet_{sizes}"
    teams = groups_of(2, max(4, bench.scaled(TIMED_RESULTS) // sizes // 500))(rng, 1000)
    copy(bench, "benchlog_import (source_file, suite, benchmark, params, metric, better, context, value)",
         ((f"job{job}.log", suite, "copy", json.dumps({"size": 2 ** size}), "rate", "higher", *test)
          for job, team in enumerate(teams) for size in range(sizes) for test in tests(rng, [team], (7,))))
    timing = bench.time(f"""SELECT host, peer FROM benchlog_outliers('{{"suite": "{suite}"}}')""",
                        before="ANALYZE")
    if [host(7), ""] not in timing.rows:
        raise SystemExit(f"benchlog_outliers missed {host(7)}: {timing.rows}")
    return [f"{len(teams):,} logs with {sizes} each", duration(timing.seconds),
            verdict(bench, timing.seconds < 2)]


def run(bench: Bench) -> None:
    rng = random.Random(1)
    print_table(f"Fleets with {NOISE:.0%} noise, and one node or link that is {1 - SLOWED:.0%} slow",
                ["Tests", "Nodes", "Healthy, but named", "Just the node named", "Just the link named",
                 "Target"],
                [detection_row(bench, rng, name, nodes) for name in DESIGNS for nodes in NODES])
    print_table("benchlog_outliers on 1,000 stored nodes", ["Results", "Time", "Under 2 s"],
                [timing_row(bench, rng, sizes) for sizes in (20, 1)])
