"""Empties the store, measures it, and fills it with made-up nights."""

from lib.session import Session

SERIES = 3500
EMPTY = """SET client_min_messages = warning;
    DROP EXTENSION benchlog CASCADE; CREATE EXTENSION benchlog; CHECKPOINT"""


def store_size(sql: Session, tables: str = "") -> int:
    """In bytes, with indexes, of all of benchlog's tables or of those whose names match."""
    return int(sql.value(f"""
        SELECT sum(pg_total_relation_size(oid)) FROM pg_class JOIN pg_depend ON (objid, deptype) = (oid, 'e')
        WHERE relkind = 'r' AND relname ~ '{tables}'"""))


def import_results(runs: str, series: int) -> str:
    """A statement that imports results with 1% noise for each row of a query: n, "time", suite and branch."""
    return f"""
        INSERT INTO benchlog_import ("time", suite, branch, commit, benchmark, metric, value, unit, better)
        SELECT "time", suite, branch, commit, 'benchmark' || s, 'time',
            s * (1 + 0.01 * hashint8(n::bigint * {series} + s) / 2 ^ 30), 'ms', 'lower'
        FROM (SELECT *, md5(n::text) AS commit FROM ({runs}) AS runs OFFSET 0) AS runs,
            LATERAL (SELECT s FROM generate_series(1, {series}) AS s WHERE n = n OFFSET 0) AS s"""


def hourly(first: int, last: int, suite: str = "'suite'", branch: str = "'main'") -> str:
    """Runs for import_results. The suite and branch are SQL, which may use n."""
    return f"""SELECT n, timestamptz '2018-01-01Z' + n * interval '1 hour' AS "time", {suite}::text AS suite,
               {branch}::text AS branch FROM generate_series({first}, {last}) AS n"""


def import_nights(first: int, last: int) -> str:
    """A statement that imports 3,500 results a night: 1% noise, and a step in each series every 1,000."""
    return f"""
        INSERT INTO benchlog_import ("time", suite, testbed, branch, commit, benchmark, params, metric,
                                     value, unit, better)
        SELECT timestamptz '2018-01-01 02:00Z' + night * interval '24 hours', 'suite' || s % 5,
            'testbed' || s / 5 % 2, 'main', md5(night::text), 'benchmark' || s / 70,
            jsonb_build_object('batch', s / 10 % 7), 'time',
            (1 + s) * (1 + 0.1 * ((night + s * 7) / 1000 % 2))
                * (1 + 0.01 * hashint8(night::bigint * {SERIES} + s) / 2 ^ 30),
            'ms', 'lower'
        FROM generate_series({first}, {last}) AS night,
            LATERAL (SELECT s FROM generate_series(0, {SERIES - 1}) AS s WHERE night = night OFFSET 0) AS s"""


def fill_nights(sql: Session, first: int, last: int) -> None:
    for start in range(first, last + 1, 500):
        sql.run(import_nights(start, min(start + 499, last)))
    sql.run("VACUUM ANALYZE")
