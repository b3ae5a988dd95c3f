"""`load` beside another checkout's, on large and on awkward files, all made up but the invoices.

`python -m benchmarks.loading OTHER_CHECKOUT [1 10 awkward]`: the numbers are millions of rows.
"""

import csv
import gzip
import json
import os
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path

import openpyxl

from . import common
from .against import Checkout, Pair
from .common import DATA, SCRATCH, line, spell
from .synthetic import write_log


def large(pair: Pair, millions: float) -> None:
    """A log of users, items, ratings and times."""
    path = write_log(SCRATCH / "log.csv", "films", int(millions * 1e6), 1)

    def load(each: Checkout) -> float:
        each.forget()
        return each.command(f"load {path}")

    pair.row(f"{millions:g} million rows", load, 7 if millions < 5 else 2)


def awkward() -> None:
    """Files whose cost must follow their values, and not their shape."""
    invoices, days = DATA / "online-retail-year/invoices.csv.gz", SCRATCH / "days"
    days.mkdir()
    with gzip.open(invoices, "rt", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    for day, lines in groupby(rows, lambda row: row[4][:10]):
        with (days / f"{day}.csv").open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([header, *lines])
    records = ({"item": n, "title": f"Item {n}", f"key{n % 2000}": n} for n in range(55_000))
    (SCRATCH / "sparse.jsonl").write_text("\n".join(map(json.dumps, records)))
    wide = [["item", "title", *(f"a{n}" for n in range(2998))]]
    wide += [[str(k), "x", *(str(n * k % 7) for n in range(2998))] for k in range(200)]
    (SCRATCH / "wide.csv").write_text("\n".join(map(",".join, wide)))
    book = openpyxl.Workbook()
    for row in (["user", "item"], ["u", "a"]):
        book.active.append(row)
    book.active["Z1048576"] = "x"
    book.save(SCRATCH / "stray.xlsx")
    common.header("awkward files", "Time", "Memory")
    for name, words in {
        "A year of invoices in one file": [invoices],
        "The same in 305 daily files": [days],
        "3 MB of JSON items with 2,000 sparse keys": [SCRATCH / "sparse.jsonl"],
        "200 items with 3,000 columns": [SCRATCH / "wide.csv"],
        "A workbook with a cell at Z1048576": [SCRATCH / "stray.xlsx", "--skip-bad-rows"],
    }.items():
        command = [sys.executable, "-m", "recgraph", "load", *words, "--db", SCRATCH / "a.duckdb"]
        (SCRATCH / "a.duckdb").unlink(missing_ok=True)
        start = time.perf_counter()
        # The process is started by a small one, whose size would otherwise count as its own.
        peak = subprocess.run(
            [sys.executable, "-c", _PEAK, *map(os.fspath, command)], check=True, capture_output=True
        )
        line(name, spell(time.perf_counter() - start), f"{int(peak.stdout) // 1024:,} MB")


_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

if __name__ == "__main__":
    other, *parts = sys.argv[1:]
    parts = parts or ["1", "10", "awkward"]
    if sizes := [float(part) for part in parts if part != "awkward"]:
        pair = Pair(Path(other), "load")
        for size in sizes:
            large(pair, size)
        pair.close()
    if "awkward" in parts:
        awkward()
