"""Made-up event logs with long tails, from a seed."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

# At 25 million events: users, items, the spread of activity, the items' Zipf law, and the share
# of events that fall on five hubs.
SHAPES = {
    "films": (162_000, 60_000, 1.1, (1.3, 200), 0.0),
    "shop": (2_000_000, 500_000, 1.0, (1.0, 50), 0.08),
}
_TASTES = 40


def write_log(path: Path, shape: str, events: int, seed: int) -> Path:
    """A CSV file of user, item, rating and time. Users and items scale with the events.

    Half of each user's events stay within one taste, so that the graph has communities.
    """
    chance, (users, items, spread, (power, shift), on_hubs) = (
        np.random.default_rng(seed),
        SHAPES[shape],
    )
    users, items = (round(count * events / 25e6) for count in (users, items))
    activity, fame = chance.lognormal(0, spread, users), (np.arange(items) + shift) ** -power
    user = np.repeat(
        np.arange(users), 1 + chance.multinomial(events - users, activity / activity.sum())
    )
    item = chance.choice(items, events, p=fame / fame.sum())
    loyal = chance.random(events) < 0.5
    item[loyal] = (item[loyal] // _TASTES * _TASTES + user[loyal] % _TASTES) % items
    hub = chance.random(events) < on_hubs
    item[hub] = chance.integers(0, 5, hub.sum())
    columns = {
        "user": user,
        "item": chance.permutation(items)[item],
        "rating": chance.choice(5, events, p=[0.06, 0.11, 0.27, 0.34, 0.22]) + 1,
        "time": chance.integers(1_500_000_000, 1_700_000_000, events),
    }
    pyarrow.csv.write_csv(pa.table(columns), path)
    return path


def write_hub(path: Path, has_hub: bool, is_timed: bool, seed: int) -> Path:
    """200,000 users with five of 20,000 items each. With a hub, one of the five is item 0."""
    chance, users = np.random.default_rng(seed), np.arange(200_000).repeat(5)
    tastes = users % _TASTES
    items = chance.integers(1, 20_000 // _TASTES, len(users)) * _TASTES + tastes
    if has_hub:
        items[::5] = 0
    columns = {"user": users, "item": items}
    if is_timed:
        columns["time"] = chance.integers(1_500_000_000, 1_700_000_000, len(users))
    pyarrow.csv.write_csv(pa.table(columns), path)
    return path
