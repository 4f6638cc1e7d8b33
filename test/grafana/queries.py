"""Runs every query of the dashboards as Grafana's role, and prints TAP. The example history is loaded."""

import subprocess
from collections.abc import Iterator

import yaml
from lib.bench import ROOT
from lib.grafana import DASHBOARDS, ROLE, Json, Query, Visit, connect_as_grafana, fetch
from lib.session import Session
from lib.store import EMPTY

AWKWARD = (ROOT / "test/grafana/awkward.txt").read_text(encoding="utf-8").removesuffix("\n")
KINDS = {"text": "text", "timestamp with time zone": "time", "boolean": "flag",
         "integer": "number", "bigint": "number", "double precision": "number"}

# The kinds of column that each consumer needs. A table takes any of KINDS.
SHAPES = {
    "variable": [["text", "text"]],
    "annotation": [["time", "text", "text"]],
    "timeseries": [["time", "text", "number"], ["text"]],
    "stat": [["number"], ["number", "number"], ["text", "number"]],
    "barchart": [["text", "number"], ["text", "number", "number"]],
    "xychart": [["number", "number", "text"], ["number"] * 4],
}

# The examples have no change of these kinds on the lines that the dashboards open with.
WITHOUT_ROWS = {("series", "annotation", "Other changes"), ("maxtext", "annotation", "Regressions")}

Answers = dict[tuple[str, str, str], list[Json]]
tests_run = 0


def check(got: object, wanted: object, description: str) -> None:
    global tests_run
    tests_run += 1
    print(f"{'ok' if got == wanted else 'not ok'} {tests_run} - {description}")
    if got != wanted:
        print(f"#    got: {got!r}\n# wanted: {wanted!r}")


def faults(query: Query, columns: dict[str, str], rows: list[Json]) -> Iterator[str]:
    names = list(columns)
    kinds = [KINDS.get(type_name, "unknown") for type_name in columns.values()]
    if "unknown" in kinds or kinds not in SHAPES.get(query.kind, [kinds]):
        yield f"its columns are {columns}"
    if query.kind == "variable" and names != ["__text", "__value"]:
        yield f"a variable cannot use {names}"
    if query.kind == "annotation" and names != ["time", "text", "tags"]:
        yield f"an annotation cannot use {names}"
    if query.kind == "annotation" and any("<" in row["text"] for row in rows):
        yield "its text holds HTML"
    if query.kind != "table" and any(None in row.values() for row in rows):
        yield "it has NULLs"
    if query.kind == "timeseries" and (query.format == "time_series") != ("time" in names):
        yield f"its format is {query.format}"
    if query.format == "time_series":
        points = [(row["time"], row["metric"]) for row in rows]
        if names != ["time", "metric", "value"] or points != sorted(points, key=lambda point: point[0]):
            yield "it is not time, metric and value, in order of time"
        if len(set(points)) < len(points):
            yield "two of its lines have one name"
    # The verdicts' figures are named after its rows. An override may be for another query of the panel.
    names += [row.get("verdict") for row in rows]
    for override in query.owner.get("fieldConfig", {}).get("overrides", []):
        column = override["matcher"]["options"]
        if override["matcher"]["id"] == "byName" and column not in names and not query.name.endswith("(B)"):
            yield f"it lacks {column}, which an override names"


def answers(sql: Session, dashboard: str, **choices: str) -> Answers:
    return {(dashboard, query.kind, query.name): fetch(sql, query.sql)
            for query in Visit(sql, dashboard, choices).queries()}


def check_shapes(sql: Session, data: str) -> Answers:
    found: Answers = {}
    for dashboard in DASHBOARDS:
        for query in Visit(sql, dashboard).queries():
            key = dashboard, query.kind, query.name
            found[key] = rows = fetch(sql, query.sql)
            columns = {name: type_name for name, type_name in sql.run(query.sql + " \\gdesc")}
            check((list(faults(query, columns, rows)), bool(rows)), ([], key not in WITHOUT_ROWS),
                  f"{data}: {' '.join(key)}")
    return found


def check_events(sql: Session, found: Answers) -> None:
    """Those that examples/README.md lists."""
    def column(dashboard: str, kind: str, name: str, wanted: str) -> list:
        return [row[wanted] for row in found[dashboard, kind, name]]

    check([(row["testbeds"], row["series"]) for row in found["overview", "table", "Open regressions"]],
          [("rack-a", 3)], "regressions with one cause have one row")
    check(set(column("overview", "table", "Stopped series", "testbed")), {"Aurora-24GB", ""}, "what stopped")
    check(column("overview", "table", "Problems", "problem"), ["the time limit was reached"], "what failed")
    check({name for name in column("overview", "timeseries", "Scores", "metric") if "torchbench" in name},
          {"torchbench on rack-a", "torchbench on rack-b"}, "a score per suite and testbed")
    check(column("series", "table", "Changes", "name"), ["rack-a device=cuda test=train"],
          "lines are named by what differs")
    check([tuple(row.values()) for row in found["compare", "stat", "Verdicts"]],
          [("regression", 1), ("improvement", 2), ("unchanged", 9)], "the latest branch is compared to main")
    check(column("torchbench", "timeseries", "Total score", "metric").count("rack-b"), 60,
          "TorchBench has a point per build")
    check(column("gpu", "barchart", "Ranking", "gpu"), ["Cirrus-80GB", "Borealis-48GB", "Aurora-24GB"],
          "GPUs are ranked")
    check(column("maxtext", "annotation", "Other changes", "tags"), ["improvement,open"], "faster decoding")
    check([(best["queue_depth"], best["num_threads"]) for best in found["nvme", "table", "All settings"][:1]],
          [(32, 8)], "the best NVMe settings")
    check(column("pimsim", "xychart", "Latency against energy (B)", "config_file"), ["cores_128.json"],
          "the design that is beaten")

    found = answers(sql, "compare", suite="gpu_perf", b_run="all")
    check({(row["runs of A"] > 1, row["runs of B"]) for row in found["compare", "table", "Series"]},
          {(True, 1)}, "with one branch, the latest run is compared to those before it")
    found = answers(sql, "series", suite="maxtext", metric="ar_memory_bandwidth")
    check(column("series", "timeseries", "History (unit)", "unit"), ["Bps"], "the unit follows the metric")

    found = answers(sql, "fleet", suite="pairs")
    check([tuple(row.values()) for row in found["fleet", "xychart", "Bandwidth by size"]],
          [(2 ** 20, 10e9, 10e9, 5e9), (2 ** 30, 40e9, 40e9, 20e9)], "the spread of bandwidth at each size")
    found = answers(sql, "serving", suite="sweep")
    check([column("serving", "xychart", "Rate against latency" + query, "configuration")
           for query in ("", " (B)")],
          [[f"max_concurrency={n} tp={tp}" for n, tp in [(4, 2), (4, 1), (16, 2), (16, 1), (64, 1)]],
           ["max_concurrency=64 tp=2"]], "the front, in order of latency")
    found = answers(sql, "training", suite="scaling")
    check([tuple(row.values()) for row in found["training", "barchart", "Scaling efficiency"]],
          [("8 GPUs", 1), ("16 GPUs", 0.9), ("32 GPUs", 0.75)], "scaling is judged by the latest runs")


def check_history(admin: Session) -> None:
    """Some runs lie outside the range, some on another branch, and a night is excluded."""
    since, until = "now() - interval '30 days'", "now() + interval '1 day'"
    admin.run("BEGIN; UPDATE benchlog_run SET excluded = true WHERE time::date = current_date - 7")
    got = admin.run(f"""SELECT * FROM benchlog_history(ARRAY(SELECT series_id FROM benchlog_series), 'main',
                                                       {since}, {until}) ORDER BY 1, 2""")
    wanted = admin.run(f"""SELECT run_time, series_id, value FROM benchlog_timeseries
                           WHERE branch = 'main' AND run_time BETWEEN {since} AND {until} ORDER BY 1, 2""")
    admin.run("ROLLBACK")
    check((len(got) > 1000, got == wanted), (True, True), "benchlog_history agrees with benchlog_timeseries")


def check_provisioning() -> None:
    source, provider = (yaml.safe_load((ROOT / "grafana/provisioning" / folder / "benchlog.yaml").read_text())
                        [key][0] for folder, key in [("datasources",) * 2, ("dashboards", "providers")])
    check(source["user"], ROLE, "the data source connects as the role")
    pickers = [dashboard["templating"]["list"][0] for dashboard in DASHBOARDS.values()]
    check({(picker["query"], picker["current"]["value"]) for picker in pickers},
          {(source["type"], source["uid"])}, "dashboards open with that data source")
    manual = (ROOT / "docs/grafana.md").read_text()
    settings = (provider["options"]["path"], source["url"], source["jsonData"]["database"],
                source["secureJsonData"]["password"])
    check([setting for setting in settings if setting.lstrip("$") not in manual], [],
          "the manual names the folder and the environment variables")


def reload_renamed(suffix: str, keep_main: bool) -> None:
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-v", f"suffix={suffix}", "-v",
                    f"keep_main={keep_main}", "-f", ROOT / "test/grafana/rename.sql"], check=True)


def main() -> None:
    check_provisioning()
    with Session() as admin:
        check_history(admin)
        with Session() as sql:
            connect_as_grafana(sql)
            plain = check_shapes(sql, "examples")
            check_events(sql, plain)

        reload_renamed(AWKWARD, keep_main=True)
        with Session() as sql:
            connect_as_grafana(sql)
            awkward = check_shapes(sql, "awkward names")
            check([key for key, rows in awkward.items() if key[1] == "timeseries" and key[0] != "series"
                   and len(rows) != len(plain[key])], [], "awkward names lose no point")
            check(awkward["gpu", "barchart", "Ranking"][0]["gpu"], "Cirrus-80GB" + AWKWARD,
                  "and are shown as they are")

        reload_renamed("x", keep_main=False)
        with Session() as sql:
            connect_as_grafana(sql)
            check_shapes(sql, "no branch")

    with Session() as admin, Session() as sql:
        admin.run(EMPTY)
        connect_as_grafana(sql)
        for dashboard in DASHBOARDS:
            check([key for key, rows in answers(sql, dashboard).items() if rows and key[1] == "table"], [],
                  f"an empty store: {dashboard} opens")
    print(f"1..{tests_run}")


main()
