"""A connection that stays open, so that times leave out connecting and loading the library."""

import os
import subprocess
from pathlib import Path

Rows = list[list[str]]

SEPARATOR = "\x1f"
END = "\x1e"


def literal(value: object) -> str:
    """Quotes a path or any other text for SQL."""
    return "'" + str(value).replace("'", "''") + "'"


class Session:
    def __init__(self, database: str = os.environ.get("PGDATABASE", "benchlog")) -> None:
        self.database = database
        self.psql = subprocess.Popen(["psql", "-XqAt", "-F", SEPARATOR, "-v", "ON_ERROR_STOP=1", database],
                                     stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.psql.communicate()

    def run(self, script: str) -> Rows:
        """Runs statements and psql commands. An error ends the benchmark."""
        assert self.psql.stdin and self.psql.stdout
        self.psql.stdin.write(f"{script}\n;\n\\echo {END}\n")
        self.psql.stdin.flush()
        rows: Rows = []
        for line in self.psql.stdout:
            if line == END + "\n":
                return rows
            rows.append(line.removesuffix("\n").split(SEPARATOR))
        raise SystemExit(f"psql stopped in: {script[:500]}")

    def value(self, query: str) -> str:
        return self.run(query)[0][0]

    def reconnect(self) -> None:
        """Starts a new backend, with none of the memory, settings or temporary tables of earlier work."""
        self.run("\\connect")

    @property
    def backend(self) -> Path:
        return Path("/proc") / self.value("SELECT pg_backend_pid()")

    def reset_peak_memory(self) -> None:
        (self.backend / "clear_refs").write_text("5")

    def peak_memory(self) -> int:
        """In bytes, without shared buffers or parallel workers."""
        status = dict(line.split(":", 1) for line in (self.backend / "status").read_text().splitlines())
        return 1024 * (int(status["VmHWM"].split()[0]) - int(status["RssShmem"].split()[0]))

    def temporary_bytes(self) -> int:
        """All that has been written to temporary files in this database."""
        self.run("SELECT pg_stat_force_next_flush()")
        return int(self.value("SELECT temp_bytes FROM pg_stat_database WHERE datname = current_database()"))
