"""Comments are read as likes and dislikes, and stored once."""

import json
import os
import subprocess
import sys

import pytest

from ..graphs import contents, loaded

COMMENTS = [
    {"user": "u", "item": "a", "comment": "I love it"},
    {"user": "u", "item": "b", "comment": "It fell apart after a week."},
    {"user": "u", "item": "c", "comment": "Awful", "rating": 5},
]


def kinds(rec):
    return [event["kind"] for event in contents(rec)["events"]]


def test_bad_reviews_are_dislikes_and_good_ones_likes(data):
    lines = (data("amazon-fashion") / "AMAZON_FASHION_5.json").read_text().splitlines()
    reviews = (review for review in map(json.loads, lines) if review["overall"])
    stars = {review.get("reviewText") or "": review["overall"] for review in reviews}
    bad = [text for text, star in stars.items() if text and star <= 2]
    # The accuracy benchmark reads all of the good ones.
    good = [text for text, star in stars.items() if text and star >= 4][::4]
    read = [
        kinds(loaded([{"user": 1, "item": 1, "comment": text} for text in texts], sentiment=True))
        for texts in (bad, good)
    ]
    assert read[0].count("like") <= 0.16 * len(bad)
    assert read[0].count("dislike") >= 0.65 * len(bad)
    assert read[1].count("like") >= 0.85 * len(good)


@pytest.mark.parametrize("first", [True, False])
def test_a_comment_that_is_loaded_again_is_stored_once(rec, first):
    rec.load(COMMENTS, sentiment=first)
    expected = ["like", "dislike", "rated"] if first else ["interacted", "interacted", "rated"]
    assert kinds(rec) == expected
    rec.load(COMMENTS)
    notices = rec.load(COMMENTS, sentiment=True).notices
    assert kinds(rec) == expected
    assert "holds 2 of the comments already" in notices[-1]


def test_without_the_model_the_error_says_how_to_get_it(tmp_path):
    (tmp_path / "log.csv").write_text("user,item,comment\nu,a,Lovely\n")
    offline = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "recgraph", "load", tmp_path / "log.csv", "--sentiment"]
    command += ["--db", tmp_path / "store.duckdb"]
    done = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True)
    assert done.returncode == 1 and not (tmp_path / "store.duckdb").exists()
    assert "could not be downloaded" in done.stderr and "Traceback" not in done.stderr
