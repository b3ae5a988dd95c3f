"""An id, a kind and a time have one meaning, on any route and beside any other value."""

import json
from datetime import datetime

import pandas as pd
import pytest

from recgraph import RecgraphError, Recommender

from ..graphs import contents, loaded
from ..ingest.routes import ROUTES, send


def users(rec):
    return sorted(row["id"] for row in contents(rec)["users"])


def write(path, *lines):
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.mark.parametrize(
    "ids", [["10.0.0.11", "10.0.0.12"], ["17850.00"], ["007.0", "008.0"], ["v1.0", "v2.0"]]
)
def test_ids_are_never_cut(rec, tmp_path, ids):
    rec.load(write(tmp_path / "log.csv", "user,item", *(f"{each},{each}" for each in ids)))
    assert users(rec) == ids == [row["id"] for row in contents(rec)["items"]]


def test_a_float_is_one_customer_whatever_else_its_file_holds(rec, tmp_path):
    rec.load(write(tmp_path / "mon.csv", "user,item", "17850.0,a"))
    rec.load(write(tmp_path / "tue.csv", "user,item", "17850.0,b", "guest,b", "-5.0,b"))
    assert users(rec) == ["-5", "17850", "guest"]
    rec.remove(user="17850")
    assert users(rec) == ["-5", "guest"]


def test_only_a_whole_cell_is_a_total_or_a_rounded_id(tmp_path):
    lines = "user,item,rating", "ann,x1.5E+10y,4", "totally,2,5", "Total,,9"
    rec = loaded(write(tmp_path / "log.csv", *lines), skip_bad_rows=True)
    assert users(rec) == ["ann", "totally"]


@pytest.mark.parametrize("way", ["jsonl", "rows", "networkx", "add"])
def test_kinds_ids_and_times_mean_what_they_do_in_csv(rec, tmp_path, way):
    event = {"user": " u ", "item": "7.0", "kind": "Dislike ", "time": 20241231, "text": "no "}
    send(rec, way, [event], tmp_path)
    [found] = contents(rec)["events"]
    assert [found[name] for name in event] == ["u", "7", "dislike", datetime(2024, 12, 31), "no"]


def test_a_date_in_digits_is_a_date_beside_epoch_times():
    rec = loaded([("u", "a", 5, 20241231), ("u", "b", 5, 1735689600)])
    times = [event["time"] for event in contents(rec)["events"]]
    assert times == [datetime(2024, 12, 31), datetime(2025, 1, 1)]


@pytest.mark.parametrize("way", ROUTES)
@pytest.mark.parametrize(
    ("value", "words"),
    [
        ({"kind": "a\0b"}, "NUL|not text"),
        ({"kind": "friend "}, "the graph uses that name"),
        ({"user": "  "}, "user is empty"),
        ({"user": 2.0**60}, "rounded"),
    ],
)
def test_what_no_store_should_hold_is_refused_on_every_route(tmp_path, way, value, words):
    rec = Recommender()
    with pytest.raises(RecgraphError, match=words):
        send(rec, way, [{"user": "u", "item": "a", "time": 9} | value], tmp_path)
    assert contents(rec)["events"] == []


@pytest.mark.parametrize("role", ["user", "kind", "text"])
def test_half_a_surrogate_pair_is_refused(rec, tmp_path, role):
    event = {"user": "u", "item": "a", role: "x\ud83d"}
    path = write(tmp_path / "log.jsonl", json.dumps(event))
    frame = pd.DataFrame([event], dtype=object)
    for act in (lambda: rec.load(path), lambda: rec.load(frame), lambda: rec.add(**event)):
        with pytest.raises(RecgraphError, match="not valid Unicode"):
            act()


@pytest.mark.parametrize("times", [(None, None), (1, 2)])
def test_counts_that_add_up_to_infinity_are_refused(rec, times):
    with pytest.raises(RecgraphError, match="add up to more than a number can hold"):
        rec.load([{"user": "u", "item": "a", "count": 1e308, "time": time} for time in times])
