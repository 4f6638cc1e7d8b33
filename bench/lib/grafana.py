"""Turns a dashboard into the SQL that Grafana would send, as its source and manual describe."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any

from lib.bench import ROOT
from lib.session import Session

Json = dict[str, Any]
Value = str | list[str]

DASHBOARDS: dict[str, Json] = {path.stem: json.loads(path.read_text(encoding="utf-8"))
                               for path in sorted((ROOT / "grafana/dashboards").glob("*.json"))}
ROLE = "benchlog_grafana"


@dataclass
class Query:
    kind: str  # "variable", "annotation", or the type of a panel
    name: str
    sql: str
    owner: Json
    format: str = "table"


def connect_as_grafana(sql: Session) -> None:
    sql.run(f"\\i '{ROOT}/grafana/role.sql'\n\\connect - {ROLE}")
    sql.reconnect()


def fetch(sql: Session, query: str) -> list[Json]:
    return [json.loads(row[0]) for row in sql.run(f"SELECT to_json(answer) FROM ({query}) AS answer")]


def sqlstring(value: Value) -> str:
    """Grafana's format of that name. PostgreSQL takes its backslash for part of the text."""
    values = [value] if isinstance(value, str) else value
    return ",".join("'" + text.replace("'", "''").replace('"', '\\"') + "'" for text in values)


class Visit:
    """A dashboard as it opens, but for the choices given: a value for some variables, as in a URL."""

    def __init__(self, sql: Session, name: str, choices: Mapping[str, str] | None = None) -> None:
        self.dashboard = DASHBOARDS[name]
        self.values: dict[str, Value] = {}
        self.options: dict[str, dict[str, str]] = {}  # By variable, the text of each value.
        self.variables: list[Query] = []
        for variable in self.dashboard["templating"]["list"]:
            self.choose(sql, variable, (choices or {}).get(variable["name"]))

    def choose(self, sql: Session, variable: Json, choice: str | None) -> None:
        name = variable["name"]
        if variable["type"] == "query":
            self.variables.append(Query("variable", name, self.expand(variable["query"]), variable))
            rows = [list(row.values()) for row in fetch(sql, self.variables[-1].sql)]
            options = {row[-1]: row[0] for row in rows}
        else:
            options = {value: value for value in variable["query"].split(",")}
        self.options[name] = options
        if choice in options:
            self.values[name] = str(choice)
        elif variable.get("includeAll"):
            self.values[name] = list(options)
        else:
            self.values[name] = [*options, ""][0]

    def macro(self, call: re.Match[str]) -> str:
        since = self.dashboard["time"]["from"].removeprefix("now-")
        end = datetime.now(timezone.utc)
        start = end - timedelta(days=int(since[:-1]) * {"d": 1, "y": 365}[since[-1]])
        return {"timeFilter": f"{call[2]} BETWEEN '{start}' AND '{end}'"}[call[1]]

    def expand(self, query: str) -> str:
        """Macros come second, so they are found within the variables' values too."""
        if "$" in re.sub(r"\$\{\w+:sqlstring\}|\$__\w+\(", "", query):
            raise ValueError(f"a variable is not written ${{name:sqlstring}} in: {query}")
        query = re.sub(r"\$\{(\w+):sqlstring\}", lambda found: sqlstring(self.values[found[1]]), query)
        return re.sub(r"\$(?:__)?(\w+)\(([^)]*)\)", self.macro, query)

    def queries(self) -> Iterator[Query]:
        yield from self.variables
        for note in self.dashboard.get("annotations", {"list": []})["list"]:
            yield Query("annotation", note["name"], self.expand(note["target"]["rawSql"]), note)
        for panel in self.dashboard["panels"]:
            for target in panel["targets"]:
                name = panel["title"] + ("" if target["refId"] == "A" else f" ({target['refId']})")
                yield Query(panel["type"], name, self.expand(target["rawSql"]), panel, target["format"])
