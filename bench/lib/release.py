"""Version 1.0, built from its commit, in a database of its own on the same server."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from lib.bench import ROOT, Bench
from lib.session import Session, literal

DATABASE = "release"


@contextmanager
def release(bench: Bench) -> Iterator[Bench]:
    """The same benchmark, but for its connection and the way that it empties the store."""
    folder = bench.inputs / "release"
    if not folder.exists():
        folder.mkdir(parents=True)
        script = 'source "$0"; TEST_DIR=$1; source "$ROOT/test/lib/release.sh"; build_release'
        subprocess.run(["bash", "-euo", "pipefail", "-c", script, ROOT / "scripts/lib/server.sh", folder],
                       check=True)
    if not (folder / "release.so").exists():
        raise SystemExit("version 1.0 is built from its commit, so this suite needs a full clone")

    bench.sql.run(f"CREATE DATABASE {DATABASE}")
    with Session(DATABASE) as sql:
        # One backend cannot load both libraries, and creating the extension loads the installed one.
        yield replace(bench, sql=sql, empty=f"""\\connect
            SET client_min_messages = error;
            DROP EXTENSION IF EXISTS benchlog CASCADE; CREATE EXTENSION benchlog VERSION '1.0';
            UPDATE pg_proc SET probin = {literal(folder / "release")} WHERE probin = '$libdir/benchlog';
            CHECKPOINT;
            \\connect""")
    bench.sql.run(f"DROP DATABASE {DATABASE} (FORCE)")
