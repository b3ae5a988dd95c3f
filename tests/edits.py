"""Generated changes of every kind, among a few ids, so that they often meet."""

from contextlib import suppress

from hypothesis import strategies as st

from recgraph import RecgraphError

from .graphs import DAY, mixed_events

users = st.sampled_from(["u0", "u1", "u2", "a-first", "u10é", "zoe"])
items = st.sampled_from(["i0", "i1", "i7", "a", "i1x", "z"])
events = st.fixed_dictionaries(
    {"user": users, "item": items},
    optional={
        "rating": st.sampled_from([1, 5]),
        "kind": st.sampled_from(["rated", "view", "returned", "bought", "zapped"]),
        "time": st.sampled_from([90 * DAY, 120 * DAY, 175 * DAY, 200 * DAY]),
        "count": st.sampled_from([2, -1]),
        "text": st.sampled_from(["good", "awful"]),
        "basket": st.sampled_from(["1", "2"]),
        "position": st.sampled_from([1, 2]),
    },
)


def _table(role, **columns):
    rows = st.lists(st.fixed_dictionaries(columns), min_size=1, max_size=2)
    return st.tuples(st.just("load"), st.fixed_dictionaries({"rows": rows, "as_": st.just(role)}))


def _call(verb, **keywords):
    return st.tuples(st.just(verb), st.fixed_dictionaries(keywords))


adds = st.tuples(st.just("add"), events)
loads = _call("load", rows=st.lists(events, min_size=1, max_size=4), counts=st.just("replace"))
attributes = st.one_of(
    _table(
        "items", item=items, title=st.sampled_from(["One", "Été"]), genres=st.sampled_from("GH")
    ),
    _table("users", user=users, age=st.sampled_from([20, 30])),
    _table("friends", user=users, friend=users),
    _table("links", item=items, related=items, weight=st.sampled_from([1, 3])),
)
removals = st.one_of(
    _call("remove", user=users),
    _call("remove", item=items),
    _call("remove", user=users, item=items),
)
merges = _call("merge", source=users, into=users)
defaults = _call("config", min_rating=st.just(2)) | _call("config", exclude=items)
edits = st.sampled_from(
    [adds, adds, adds, loads, loads, attributes, attributes, removals, merges, defaults]
).flatmap(lambda strategy: strategy)


def starting_rows(seed):
    """Events with every kind that `WEIGHTINGS` names, by a user whom no edit touches."""
    kinds = ("view", "returned", "dwell", "purchase")
    return mixed_events(seed, 6, 8) + [{"user": "far", "item": "x", "kind": k} for k in kinds]


def make(rec, edit):
    """Make an edit, unless it is refused, as one with an unknown id is."""
    verb, keywords = edit[0], dict(edit[1])
    arguments = [keywords.pop("rows")] if verb == "load" else []
    with suppress(RecgraphError):
        getattr(rec, verb)(*arguments, **keywords)
