"""What the list rules cost: every user's list on Gowalla, with files of up to a million rows."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from recgraph import Recommender

from .common import DATA, SCRATCH, header, line, race, spell


def main() -> None:
    """The categories and the stock are made up. The exclusions are an earlier run's lists."""
    rec, chance = Recommender(), np.random.default_rng(0)
    rec.load(DATA / "gowalla/train.txt", loader="adjacency")
    places = np.arange(rec.stats()[0].items)
    categories = np.char.add("c", chance.zipf(1.5, len(places)).clip(max=200).astype(str))
    rec.load(pa.table({"item": places, "category": categories}), as_="items")
    shown, stock = SCRATCH / "shown.csv", SCRATCH / "stock.csv"
    earlier = rec.recommend_all(35, "item-cf").to_arrow().select(["user", "item"])
    pyarrow.csv.write_csv(earlier, shown)
    pyarrow.csv.write_csv(pa.table({"item": places[chance.random(len(places)) < 0.8]}), stock)
    rules: dict[str, dict[str, Any]] = {
        "None": {},
        "`--only-file`, four fifths of the items": {"only_file": stock},
        f"`--exclude-file`, {len(earlier):,} pairs": {"exclude_file": shown},
        "`--max-per category=2`": {"max_per": {"category": 2}},
        "All three": {"only_file": stock, "exclude_file": shown, "max_per": {"category": 2}},
    }
    runners = {
        name: lambda options=options: rec.recommend_all(10, "item-cf", **options)
        for name, options in rules.items()
    }
    header("Rules", "`recommend_all` with `item-cf`")
    for name, took in race(runners, 1, warm=False).items():
        line(name, spell(took))


if __name__ == "__main__":
    main()
