"""Answers are current whoever wrote, however threads and processes share a store."""

import multiprocessing
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from recgraph import RecgraphError, Recommender
from recgraph.data.change import Change
from recgraph.methods.popular import Popular

from . import edits
from .graphs import DAY, TOY, items, loaded, pairs, same_list, seeds

either = st.integers(0, 1)
methods = st.sampled_from(["personal-rank:genre=1", "item-cf", "paths", "friends", "links"])
weightings = st.sampled_from(
    [{}, {}, {"half_life": "30d", "weight_by": "count"}, {"as_of": 150 * DAY}]
)


def outcome(rec, **question):
    try:
        return rec.recommend(n=20, **question)
    except RecgraphError as error:
        return type(error)


@pytest.mark.parametrize("kind", ["memory", "graphml", "duckdb", "neo4j"])
def test_every_answer_equals_that_of_a_fresh_build(place, kind):
    db = place(kind)

    class TwoRecommenders(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.closing = ExitStack()
            self.recs = [self.closing.enter_context(Recommender(db)) for _ in range(2)]
            if kind == "memory":
                self.recs[1]._store = self.recs[1]._state.store = self.recs[0]._store
                self.recs[1].close()

        def teardown(self):
            self.closing.close()

        @initialize(seed=seeds)
        def start(self, seed):
            self.recs[0].load(edits.starting_rows(seed), replace=True, scale=(1, 5))

        @rule(who=either, edit=edits.edits)
        def write(self, who, edit):
            edits.make(self.recs[who], edit)

        @rule(who=either, edit=edits.edits, user=edits.users, method=methods, options=weightings)
        def write_and_ask(self, who, edit, user, method, options):
            self.write(who, edit)
            fresh = Recommender()
            fresh._store.apply(Change(self.recs[0]._store.read()[0]))
            question = {"user": user, "method": method, "include_seen": True, **options}
            expected = outcome(fresh, **question)
            for rec in self.recs:
                self.check_history(rec, fresh, user, options)
                if isinstance(found := outcome(rec, **question), type):
                    assert found == expected
                else:
                    same_list(found, expected, rel=0)
                assert list(rec.stats(**options)) == list(fresh.stats(**options))

        def check_history(self, rec, fresh, user, options):
            """Under any age, the user's likes and seen items are current, less any newer items."""
            aged, now = rec._state.snapshot(3600), fresh._snapshot()
            known = set(aged.log.items.ids.all)

            def named(snapshot):
                history = snapshot.history(snapshot.weighting(options), user)
                ids = snapshot.log.items.ids
                return history and [known & set(ids.take(m.indices)) for m in history[1:3]]

            assert named(aged) == named(now)
            assert aged.log.metadata.defaults == now.log.metadata.defaults

    examples = 6 if kind == "memory" else 2
    run_state_machine_as_test(
        TwoRecommenders, settings=settings(max_examples=examples, stateful_step_count=12)
    )


@pytest.fixture
def slow_fit(monkeypatch):
    """Makes `popular` wait in its fit until it is let go, and lists the fits."""
    fit, fits, entered, go = Popular.fit, [], threading.Event(), threading.Event()

    def waiting(self, graph):
        fits.append(graph)
        if len(fits) == 1:
            entered.set()
            assert go.wait(30)
        return fit(self, graph)

    monkeypatch.setattr(Popular, "fit", waiting)
    yield fits, entered, go
    go.set()


def test_threads_wait_for_one_read_and_one_fit(tmp_path, slow_fit, monkeypatch):
    (fits, entered, go), reads = slow_fit, []
    rec = loaded(TOY, tmp_path / "store.duckdb")
    read = rec._store.by_column
    monkeypatch.setattr(rec._store, "by_column", lambda: reads.append(time.sleep(0.1)) or read())
    with ThreadPoolExecutor(6) as pool:
        answers = [pool.submit(rec.recommend, "A", method="popular") for _ in range(6)]
        assert entered.wait(30)
        assert rec.recommend("A", method="user-cf")  # Other work does not wait for that fit.
        go.set()
    assert len({tuple(items(each.result())) for each in answers}) == 1
    assert (len(reads), len(fits)) == (1, 1)


def test_a_user_who_is_erased_during_a_fit_is_not_cached_after_it(tmp_path, slow_fit, monkeypatch):
    _, entered, go = slow_fit
    monkeypatch.setenv("RECGRAPH_CACHE", str(tmp_path / "cache"))
    rec = loaded(pairs("u-a v-a v-b leaver-c"), tmp_path / "store.duckdb")
    with ThreadPoolExecutor(1) as pool:
        begun = pool.submit(rec.recommend, "u", method="popular", reuse_model=True)
        assert entered.wait(30)
        rec.remove(user="leaver")
        go.set()
    assert items(begun.result()) == ["b", "c"]  # A call keeps the graph that it started with.
    assert not list((tmp_path / "cache").rglob("*.npy"))
    assert items(rec.recommend("u", method="popular", reuse_model=True)) == ["b"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_during_a_fit_gets_its_answer(tmp_path, slow_fit):
    _, entered, go = slow_fit
    rec = loaded(pairs("u-a v-a v-b"), tmp_path / "store.duckdb")
    context = multiprocessing.get_context("fork")
    hear, tell = context.Pipe(False)
    child = context.Process(target=lambda: tell.send(items(rec.recommend("u", method="popular"))))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(rec.recommend, "u", method="popular")
        assert entered.wait(30)
        child.start()
        answered = hear.poll(20)
        go.set()
    child.kill()
    assert answered
    assert hear.recv() == ["b"]


@pytest.mark.parametrize("max_age", [None, "1h"])
def test_each_thread_sees_its_own_writes_at_once(max_age):
    rec = loaded([("all", item) for item in range(8)])

    def add_and_ask(user):
        for item in range(8):
            rec.add(user, item)
            listed = items(rec.recommend(user, method="popular", max_age=max_age))
            assert sorted(listed) == [str(later) for later in range(item + 1, 8)]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_and_ask, "wxyz"))


def test_a_recommender_on_a_file_can_be_sent_to_another_process(tmp_path):
    rec = loaded(TOY, tmp_path / "store.duckdb")
    expected = rec.recommend("A")
    assert pickle.loads(pickle.dumps(rec)).recommend("A") == expected


def test_a_whole_read_after_an_outside_write_to_neo4j_names_max_age(neo4j_uri, analyst):
    with loaded(TOY, neo4j_uri) as rec:
        assert rec.recommend("A", n=1).notices == []
        rec.load([{"item": "a", "title": "A"}], as_="items")
        assert rec.recommend("A", n=1).notices == []
        analyst("CREATE (:Unrelated)")
        [notice] = rec.recommend("A", n=1).notices
        assert "max_age" in notice
        assert rec.recommend("A", n=1).notices == []
