"""Prints TAP for the examples and links of README.md and docs/.

A page's SQL blocks run in order, in a copy of the current database, with the two folders given in place of
/var/log/bench and /tmp/history. No query may come back empty, and a plain block after one is what it prints.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

LOGS, HISTORY = sys.argv[1:]
PAGES = [Path("README.md"), Path("CONTRIBUTING.md"), *sorted(Path("docs").glob("*.md"))]
TESTED_ELSEWHERE = {"many_hosts.md"}
EXAMPLE = re.compile(r"^```sql\n(.*?)^```\n(?:\n```\n(.*?)^```\n)?", re.M | re.S)
results = []


def check(passed, description, detail=""):
    results.append(passed)
    print("ok" if passed else "not ok", len(results), "-", description)
    if not passed:
        print(re.sub("(?m)^", "# ", detail))


def words(text):
    return " ".join(text.split())


def check_examples(page):
    examples = EXAMPLE.findall(page.read_text())
    if not examples or page.name in TESTED_ELSEWHERE:
        return
    subprocess.run(["createdb", "--template", os.environ["PGDATABASE"], "page"], check=True)
    for number, (sql, wanted) in enumerate(examples, 1):
        run = subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "page"], cwd=os.environ["TEST_DIR"],
                             input=sql.replace("/var/log/bench", LOGS).replace("/tmp/history", HISTORY),
                             text=True,
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        got = run.stdout.replace(LOGS, "/var/log/bench")
        printed = [wanted, *re.findall(r"^-- (\{.*)", sql, re.M)]
        check(run.returncode == 0 and "(0 rows)" not in got and all(words(p) in words(got) for p in printed),
              f"{page}, example {number}", sql + got[:2000])
    subprocess.run(["dropdb", "page"], check=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links(page):
    broken = []
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        if not target.exists() or anchor and anchor not in anchors(target):
            broken.append(f"{name}#{anchor}")
    check(not broken, f"{page}, links", " ".join(broken))


for page in PAGES:
    check_examples(page)
    check_links(page)
unlisted = [str(page) for page in PAGES[1:] if f"({page})" not in PAGES[0].read_text()]
check(not unlisted, "the README links to every page", " ".join(unlisted))
print(f"1..{len(results)}")
