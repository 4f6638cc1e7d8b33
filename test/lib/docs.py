"""Prints TAP for the examples and links of README.md and docs/.

A page's sql and console blocks run in order, in a copy of the current database, with the two folders given
in place of /var/log/bench and /tmp/history. A page that runs examples/make-history itself starts with an
empty store instead, and the README with the role and database that its own commands create.

No query may come back empty, and a plain block after one is what it prints. In a console block, the lines
after each "$ " command are all that it prints, and "..." stands for any text.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

LOGS, HISTORY = sys.argv[1:]
README, INDEX = Path("README.md"), Path("docs/README.md")
MANUAL = sorted(Path("docs").glob("*.md"))
TESTED_ELSEWHERE = {"many_hosts.md", "many_servers.md"}
EXAMPLE = re.compile(r"^```(sql|console)\n(.*?)^```\n(?:\n```\n(.*?)^```\n)?", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
PSQL = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1"]
results = []


def check(passed, description, detail=""):
    results.append(passed)
    print("ok" if passed else "not ok", len(results), "-", description)
    if not passed:
        print(re.sub("(?m)^", "# ", detail))


def words(text):
    return " ".join(text.split())


class Reader:
    """Someone who follows one page, in a folder that has the examples."""

    def __init__(self, page):
        text = page.read_text()
        makes_history = "$ examples/make-history" in text
        self.folder = Path(tempfile.mkdtemp(dir=os.environ["TEST_DIR"]))
        self.folder.chmod(0o755)
        (self.folder / "examples").symlink_to(Path("examples").resolve())
        self.history = str(self.folder / "history") if makes_history else HISTORY
        if page == README:
            setup, database = re.search(r"(?s)<<'END'\n(.*?)\nEND\nexport PGDATABASE=(\w+)", text).groups()
            subprocess.run(PSQL, input=setup, text=True, check=True, stdout=subprocess.DEVNULL)
            self.login = {"PGDATABASE": database, "PGUSER": "root"}
        else:
            template = "benchlog" if makes_history else os.environ["PGDATABASE"]
            subprocess.run(["createdb", "--template", template, "page"], check=True)
            self.login = {"PGDATABASE": "page"}

    def run(self, program, script):
        script = script.replace("/var/log/bench", LOGS).replace("/tmp/history", self.history)
        script = script.replace("/tmp/fleet", str(self.folder / "fleet"))
        run = subprocess.run(program, input=script, cwd=self.folder, env=os.environ | self.login, text=True,
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        printed = run.stdout.replace(LOGS, "/var/log/bench").replace(self.history, "/tmp/history")
        return run.returncode, printed

    def leave(self):
        subprocess.run(["dropdb", self.login["PGDATABASE"]], check=True)


def check_sql(reader, sql, wanted, description):
    status, got = reader.run(PSQL, sql)
    printed = [wanted, *re.findall(r"^-- (\{.*)", sql, re.M)]
    check(status == 0 and "(0 rows)" not in got and all(words(part) in words(got) for part in printed),
          description, sql + got[:2000])


def check_console(reader, session, description):
    for command, wanted in COMMAND.findall(session):
        _, got = reader.run(["bash"], command)
        pattern = ".*".join(re.escape(words(part)) for part in wanted.split("..."))
        check(re.fullmatch(pattern, words(got)), description, f"$ {command}\n{got[:2000]}")


def check_examples(page):
    examples = EXAMPLE.findall(page.read_text())
    if not examples or page.name in TESTED_ELSEWHERE:
        return
    reader = Reader(page)
    for number, (language, example, wanted) in enumerate(examples, 1):
        description = f"{page}, example {number} runs and prints what is shown"
        if language == "sql":
            check_sql(reader, example, wanted, description)
        else:
            check_console(reader, example, description)
    reader.leave()


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links(page):
    broken = []
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        if not target.exists() or anchor and anchor not in anchors(target):
            broken.append(f"{name}#{anchor}")
    check(not broken, f"{page} has no broken link", " ".join(broken))


for page in [README, *MANUAL]:
    check_examples(page)
for page in [*sorted(Path().glob("*.md")), Path("examples/README.md"), *MANUAL]:
    check_links(page)
unlisted = [page.name for page in MANUAL if page != INDEX and f"({page.name})" not in INDEX.read_text()]
check(not unlisted, f"{INDEX} links to every page", " ".join(unlisted))
print(f"1..{len(results)}")
