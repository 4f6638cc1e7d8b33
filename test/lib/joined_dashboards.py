"""Runs the dashboards' panels for each suite, on the reader of several stores and on those stores.

Prints a line per dashboard: its name, whether any panel had rows, and the panels whose rows differed.
"""

import os
import sys
from contextlib import ExitStack

from lib.grafana import DASHBOARDS, ROLE, Visit, fetch
from lib.session import Session


def rows(sql: Session, query: str) -> list[str]:
    return sorted(map(repr, fetch(sql, query)))


def main() -> None:
    with ExitStack() as sessions:
        reader = sessions.enter_context(Session(os.environ["PGDATABASE"]))
        reader.run(f"\\connect - {ROLE}")
        homes = {}
        for database in sys.argv[1:]:
            store = sessions.enter_context(Session(database))
            homes |= {suite: store for suite, in store.run("SELECT DISTINCT suite FROM benchlog_run")}

        # A comparison is a function, which postgres_fdw cannot call.
        for dashboard in sorted(DASHBOARDS.keys() - {"compare"}):
            suites = Visit(reader, dashboard).options.get("suite", ["maxtext"])
            answers = [
                (suite, query.name, rows(reader, query.sql), rows(homes[suite], query.sql))
                for suite in homes.keys() & suites
                for query in Visit(reader, dashboard, {"suite": suite}).queries()
                if query.kind != "variable" and f"'{suite}'" in query.sql]
            differing = [(suite, name) for suite, name, joined, own in answers if joined != own]
            print(dashboard, any(joined for _, _, joined, _ in answers), differing, sep="|")


main()
