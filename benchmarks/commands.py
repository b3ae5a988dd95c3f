"""Whole processes from a cold start, loading beside pandas, and an answer straight after `add`."""

import sys
from pathlib import Path
from typing import Any

from recgraph import Recommender

from . import common
from .common import DATA, IMPORTS, RECGRAPH, SCRATCH, race, run, within
from .features import ON_REAL_DATA, PREDICTORS, TRAVERSALS
from .synthetic import write_log


def cached() -> None:
    """Each single-user command on ML-100k, with the cache warm."""
    lines = [
        f"recommend 196 -m {spec}"
        for spec in (*TRAVERSALS, *ON_REAL_DATA, "factors", "links", "personal-rank:genre=1")
    ]
    lines += ["recommend 196", "recommend --item 50", "recommend 196 --max-per genre=2"]
    lines += [f"predict 196 50 -m {spec}" for spec in PREDICTORS]
    lines += ["recommend 196 --explain", "recommend 196 --where genre=Comedy --diversity 0.5"]
    lines += ["recommend --new-user --profile age=25 --interest Comedy", "similar --item fargo"]
    lines += ["similar --user 196", "audience 50", "explain 196 50", "paths 196 50", "stats"]
    db = ["--db", common.store("ml-100k")]
    runners = {each: lambda each=each: run(*RECGRAPH, *each.split(), *db) for each in lines}
    times = race(
        runners | {"imports": lambda: run(*IMPORTS), "--help": lambda: run(*RECGRAPH, "--help")}
    )
    imports = times.pop("imports")
    within("`--help`", times.pop("--help"), "the imports", imports, 1)
    within("`recommend 196`, cached", times["recommend 196"], "the imports", imports, 1.5)
    for each in sorted(times, key=lambda each: -times[each])[:3]:
        within(f"Of {len(lines)} cached commands: `{each}`", times[each], "the imports", imports, 2)
    slowest = max((each for each in lines if each.startswith("recommend 196 -m")), key=times.get)
    within(
        f"The slowest method: `{slowest}`", times[slowest], "`personal-rank`", times[lines[0]], 2
    )


def first_answer() -> None:
    """From files to one list, beside a script that runs networkx's PageRank."""
    stores = (SCRATCH / f"fresh-{n}.duckdb" for n in range(99))

    def load_and_ask(*options: str) -> None:
        fresh = next(stores)
        run(*RECGRAPH, "load", DATA / "ml-100k", "--db", fresh)
        run(*RECGRAPH, "recommend", 196, *options, "--db", fresh)

    script = [sys.executable, Path(__file__).with_name("networkx_script.py"), DATA / "ml-100k", 196]
    runners = {"PersonalRank": lambda: load_and_ask("-mpersonal-rank"), "the default": load_and_ask}
    times = race(runners | {"script": lambda: run(*script)})
    targets = {"PersonalRank": 2, "the default": 6}
    for name in runners:
        work = f"`load` and the first answer, by {name}"
        within(work, times[name], "a networkx script", times["script"], targets[name])


def loading() -> None:
    """One million rows, and ten."""
    files = [write_log(SCRATCH / f"{n}.csv", "films", n * 10**6, 1) for n in (1, 10)]

    def load(file: Any) -> None:
        (SCRATCH / "rows.duckdb").unlink(missing_ok=True)
        run(*RECGRAPH, "load", file, "--db", SCRATCH / "rows.duckdb")

    pandas = [sys.executable, "-c", f"import pandas; pandas.read_csv({str(files[0])!r})"]
    times = race({"ours": lambda: load(files[0]), "pandas": lambda: run(*pandas)}, 7)
    within("`load`, a million rows", times["ours"], "`pandas.read_csv`", times["pandas"], 3)
    ten = race({"": lambda: load(files[1])}, 1, warm=False)[""]
    within("`load`, ten million rows", ten, "a million", times["ours"], 12)


def after_add() -> None:
    """On Gowalla, in one process."""
    rec, method = Recommender(common.store("gowalla")), "personal-rank"
    users, items = iter(range(100, 999)), iter(range(5000, 5999))

    def both() -> None:
        rec.add(user := next(users), next(items))
        rec.recommend(user, method=method)

    times = race({"alone": lambda: rec.recommend(next(users), method=method), "both": both}, 15)
    assert rec.recommend(101, method=method) == Recommender(common.store("gowalla")).recommend(
        101, method=method
    )
    within(
        "gowalla: `add`, then `recommend`", times["both"], "`recommend` alone", times["alone"], 5
    )


if __name__ == "__main__":
    common.ratio_header()
    for part in (cached, first_answer, loading, after_add):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
