"""What a change does to a store, in dicts and loops, and random changes to try it on."""

import json
from copy import deepcopy

from recgraph.data.change import Change
from recgraph.data.schema import Dataset, table

USERS, ITEMS = ["ann", "bob", "cy'", "(guest) 7"], ["a", "b", "c"]


class Refused(Exception):
    pass


def empty():
    """Events are {(user, item, kind, time, text, basket, position): (rating, count)}."""
    return {"events": {}, "users": {}, "items": {}, "friends": set(), "links": {}}


def plain(dataset):
    """A dataset in the oracle's form. It fails if a key stands twice."""
    events = dataset.events.set_column(5, "time", dataset.events["time"].cast("int64"))
    keys = ("user", "item", "kind", "time", "text", "basket", "position")
    found = {
        "events": {
            tuple(e[k] for k in keys): (e["rating"], e["count"]) for e in events.to_pylist()
        },
        "friends": {(row["user"], row["friend"]) for row in dataset.friends.to_pylist()},
        "links": {(r["item"], r["related"]): r["weight"] for r in dataset.links.to_pylist()},
    }
    for side in ("users", "items"):
        rows = getattr(dataset, side).to_pylist()
        found[side] = {row["id"]: json.loads(row["attributes"] or "{}") for row in rows}
    assert {n: len(rows) for n, rows in found.items()} == {
        n: len(rows) for n, rows in dataset.tables().items()
    }
    return found


def applied(held, change):
    """The store after a change, the events that it replaced, and what each removal took."""
    held = empty() if change.replace else deepcopy(held)
    removed = [_erase(held, user=user) for user in change.removed_users]
    removed += [_erase(held, item=item) for item in change.removed_items]
    removed += [_erase(held, user, item) for user, item in change.removed_pairs]
    removed += [_merge(held, *pair) for pair in change.merged_users]
    written = plain(change.written)
    for side in ("users", "items"):
        for name, attributes in written[side].items():
            held[side][name] = held[side].get(name, {}) | attributes
    held["friends"] |= written["friends"]
    held["links"] |= written["links"]
    replaced = _write_events(held["events"], written["events"], change.counts)
    return held, replaced, tuple(removed)


def _write_events(events, written, counts):
    before, replaced = dict(events), set()
    for key, (rating, count) in written.items():
        bare = (*key[:5], None, None)
        old_rating, old_count = before.get(key, (None, None))
        if key != bare and bare in before and bare not in written:
            events.pop(bare, None)
            replaced.add(bare)
            old_rating = before[bare][0] if old_rating is None else old_rating
        if key == bare and key not in before and any(other[:5] == key[:5] for other in before):
            continue
        if key in before and ((key == bare and key[3] is None) or count * old_count < 0):
            if counts is None and count != old_count:
                raise Refused
            count += old_count if counts == "add" else 0
        events[key] = (old_rating if rating is None else rating, count)
        if key in before and events[key] != before[key]:
            replaced.add(key)
    return len(replaced)


def _erase(held, user=None, item=None):
    gone = [key for key in held["events"] if user in (None, key[0]) and item in (None, key[1])]
    for key in gone:
        del held["events"][key]
    if item is None:
        held["users"].pop(user, None)
        held["friends"] = {pair for pair in held["friends"] if user not in pair}
    if user is None:
        held["items"].pop(item, None)
        held["links"] = {pair: w for pair, w in held["links"].items() if item not in pair}
    return len(gone)


def _merge(held, source, target):
    for key, (rating, count) in list(held["events"].items()):
        if key[0] == source:
            moved = (target, *key[1:])
            if moved in held["events"]:
                own_rating, own_count = held["events"][moved]
                rating = rating if own_rating is None else own_rating
                count = count + own_count if key[3] is None else max(count, own_count)
            held["events"][moved] = rating, count
    held["users"][target] = held["users"][source] | held["users"][target]
    for pair in list(held["friends"]):
        if source in pair and target not in pair:
            held["friends"].add(tuple(sorted(target if end == source else end for end in pair)))
    return _erase(held, user=source)


def random_change(chance, held):
    """Mostly writes, over so few ids and values that they often meet what is stored."""
    users, items, roll = sorted(held["users"]), sorted(held["items"]), chance.random()
    if roll > 0.25 or len(users) < 3 or len(items) < 2:
        counts = chance.choice([None, None, "add", "replace"])
        return Change(_random_dataset(chance), replace=chance.random() < 0.04, counts=counts)
    one, other, third = chance.sample(users, 3)
    return chance.choice(
        [
            Change(removed_users=(one, other)),
            Change(removed_items=tuple(chance.sample(items, 2))),
            Change(removed_pairs=((one, items[0]), (other, items[0]), (one, items[1]))),
            Change(merged_users=((one, other),)),
            Change(merged_users=((one, other), (other, third))),
        ]
    )


def _random_dataset(chance):
    pick, events = chance.choice, {}
    for _ in range(pick([0, 1, 1, 4, 25])):
        key = pick(USERS), pick(ITEMS), pick(["buy"] * 5 + ["tag"]), pick([None, None, 5])
        extra = pick([(None, None)] * 3 + [("o1", None), ("o2", 1.0), (None, 2.0)])
        events[key, extra] = (
            *key[:3],
            pick([None, None, 3, 5]),
            pick([1, 1, 1, 2, -1]),
            key[3],
            "nice" if key[2] == "tag" else None,
            *extra,
        )
    friends = [tuple(sorted(chance.sample(USERS, 2))) for _ in range(pick([0, 0, 1]))]
    links = [(*chance.sample(ITEMS, 2), pick([1, 2])) for _ in range(pick([0, 0, 1]))]
    users = {event[0] for event in events.values()}.union(*friends, [pick(USERS)])
    items = {event[1] for event in events.values()}.union(*(link[:2] for link in links))
    attributes = [None] * 5 + ['{"size":1}', '{"size":2}', '{"tags":["x","y"]}']
    return Dataset(
        table("events", list(events.values())),
        table("users", [(user, pick(attributes)) for user in sorted(users)]),
        table("items", [(item, pick(attributes)) for item in sorted(items)]),
        table("friends", friends),
        table("links", links),
    )
