"""The same events give the same store, by whichever route they come."""

from datetime import UTC, datetime, timedelta, timezone

from hypothesis import given, settings
from hypothesis import strategies as st

from recgraph import Recommender

from ..graphs import contents, loaded
from .routes import ROUTES, send

# Each strategy gives a value as it is written, and what it means.
SPACE = st.sampled_from(["", "", " ", "\t", "\xa0", "\u3000 "])
ODD_IDS = (
    "10.0.0.11 10.0.0.12 17850.00 17850. 007 007.0 1.10 1.1 -0.0 +5.0 1.0.0 .0 1e5 NA null "
    "12345678901234567890 12345678901234567891 x.0 A a é e\u0301 ５.0 a,b a\"b a'b"
)
WORD = st.text(st.characters(codec="utf-8", exclude_characters="\r\0"), max_size=4).map(
    "x{}x".format
)
WHOLE = st.integers(-3, 20).flatmap(
    lambda n: st.sampled_from([(form, str(n)) for form in (n, float(n), str(n), f"{n}.0")])
)


def padded(texts, meaning=lambda text: text):
    return st.builds(lambda a, text, b: (a + text + b, meaning(text)), SPACE, texts, SPACE)


def optional(values, meaning=None):
    return st.just((None, meaning)) | values


def numbers(*values):
    forms = [(form, value) for value in values for form in (value, str(value), f" {value} ")]
    return st.sampled_from(forms)


def times(day):
    moment = datetime(2024, 12, 13, tzinfo=UTC) + timedelta(days=day)
    evening = moment + timedelta(hours=18, minutes=30)
    forms = [(form, moment) for form in (f"{moment:%Y%m%d}", int(f"{moment:%Y%m%d}"))]
    seconds = int(evening.timestamp())
    written = (
        *(seconds, float(seconds), seconds * 1000, str(seconds), f"{evening:%Y%m%d%H%M}"),
        *(f"{evening:%Y-%m-%d %H:%M}", f"{evening:%Y%m%dT%H%M%SZ}", f" {evening:%d/%m/%Y %H:%M}"),
        *(
            evening.astimezone(timezone(timedelta(hours=-5))).isoformat(),
            f"{evening:%b %d, %Y %I:%M %p}",
        ),
    )
    forms += [(form, evening) for form in written]
    return st.sampled_from([(form, meant.replace(tzinfo=None)) for form, meant in forms])


IDS = WHOLE | padded(st.sampled_from(ODD_IDS.split()) | WORD)


@st.composite
def logs(draw):
    """Events on different days. Each id is written in one way, as a graph's node must be."""
    nodes = st.lists(IDS, min_size=1, max_size=4, unique_by=lambda pair: pair[1])
    users, items = draw(nodes), draw(nodes)
    fields = {
        "user": st.sampled_from(users),
        "item": st.sampled_from(items),
        "kind": optional(
            padded(st.sampled_from(["Dislike", "VIEW", "İ", "ΟΔΟΣ", "a b"]), str.lower)
        ),
        "rating": optional(numbers(1, 4.5, 5)),
        "count": optional(numbers(2, -1, 0.25), 1),
        "text": optional(padded(WORD) | st.just(("one\r\ntwo", "one\ntwo"))),
        "basket": optional(WHOLE | padded(WORD) | st.just(("NA", None))),
        "position": optional(numbers(1, 2.5)),
    }
    days = range(draw(st.integers(1, 5)))
    return [draw(st.fixed_dictionaries(fields | {"time": times(day)})) for day in days]


@settings(max_examples=10)
@given(logs())
def test_every_route_gives_the_same_store(tmp_path, log):
    written, meant = ([{k: pair[n] for k, pair in e.items()} for e in log] for n in (0, 1))
    for event in meant:
        event["kind"] = event["kind"] or ("interacted" if event["rating"] is None else "rated")
    stores = {}
    for route in ROUTES:
        rec = loaded([("someone", "something", 3)])
        send(rec, route, written, tmp_path)
        stores[route] = contents(rec)
        timed = [event for event in stores[route]["events"] if event["time"]]
        assert sorted(timed, key=lambda event: event["time"]) == meant, route
        assert stores[route] == stores["csv"], route


@settings(max_examples=8)
@given(st.sets(st.text("0157.-e", min_size=1, max_size=5), min_size=10, max_size=30))
def test_different_ids_become_one_only_by_the_rule_for_floats(tmp_path, ids):
    def is_whole_float(text):
        try:
            return text == f"{int(float(text))}.0"
        except (ValueError, OverflowError):
            return False

    ids |= {f"{text}.0" for text in ids} | set(ODD_IDS.split())
    expected = {f"i{text}": text[:-2] if is_whole_float(text) else text for text in ids}
    for route in ("csv", "jsonl", "parquet", "frame", "rows"):
        rec = Recommender()
        send(rec, route, [{"user": text, "item": f"i{text}"} for text in sorted(ids)], tmp_path)
        assert {event["item"]: event["user"] for event in contents(rec)["events"]} == expected


def test_seconds_from_some_start_are_not_taken_for_dates():
    seconds = [12_000_000, 20_241_231, 30_000_000]
    found = contents(loaded([("u", f"i{each}", 5, each) for each in seconds]))["events"]
    assert [(event["time"] - datetime(1970, 1, 1)).total_seconds() for event in found] == seconds
