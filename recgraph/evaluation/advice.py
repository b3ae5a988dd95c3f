"""What the figures mean, in words: the split, the verdict, what to do, and what to beware of."""

import shlex
from collections.abc import Mapping

import numpy as np

from ..errors import RecgraphError, option
from ..methods import parse_spec
from ..rows import Rows
from ..support.clock import NO_TIME
from .moments import is_mostly_timed
from .outcome import Outcome
from .setup import ENOUGH_USERS, Setup
from .splits import STEPWISE, Split

_SIGNIFICANT = 0.05
_NOTABLE_SHARE = 0.02


def about_split(setup: Setup, outcome: Outcome) -> str:
    """Which split it is and why, and who was tested."""
    kind, users, cold = setup.kind, outcome.record["users"], outcome.record["cold_users"]
    sentences = [f"Split: {kind}."]
    if setup.passed_over:
        other, few = setup.passed_over
        sentences = [
            f"Split: {kind}, since {option('split', other)} would test only {_users(few)}."
        ]
    if kind == "cold-users":
        return f"{sentences[0]} The figures are for {_users(users)} whose events were hidden."
    if kind == "cold-items":
        sentences.append("Only the items whose events were hidden are ranked.")
    if kind in STEPWISE:
        events, first = int(outcome.warm.sum()), int((~outcome.warm).sum())
        sentences.append(f"The figures are for {events:,} events of {_users(users)}.")
        if first:
            sentences.append(f"The cold_ fields have {first:,} more, with no like before them.")
        return " ".join(sentences)
    sentences.append(f"The figures are for {_users(users)} with a history.")
    if cold:
        sentences.append(f"The cold_ fields have {cold:,} more, with no history in training.")
    return " ".join(sentences)


def verdict(measure: str, best: str, second: str, p_value: float | None) -> str:
    """Whether the best method's lead is more than chance."""
    start = f"{best} has the best {measure}"
    if p_value is None:
        return f"{start}, but there are too few users to test that."
    test = f"paired t-test, p = {p_value:.2g}"
    if p_value < _SIGNIFICANT:
        return f"{start}, and really beats {second} ({test})."
    return f"{start}, but its lead over {second} may be chance ({test})."


def what_to_do(setup: Setup, rows: Rows, outcomes: Mapping[str, Outcome]) -> list[str]:
    """Whether to keep the store's default, for lists and for ratings."""
    notices = []
    for figure, key in (("ndcg", "method"), ("rmse", "predictor")):
        names = [name for name in rows.columns["method"] if figure in outcomes[name].values]
        names = [name for name in names if outcomes[name].headline.any() and _can_be_saved(name)]
        default = setup.default(figure == "rmse")
        if not set(names) - {"popular", "trending"}:
            continue
        if default not in names:
            add = option("methods", default)
            notices.append(f"The default {key} is {default}. To compare with it, add {add}.")
            continue
        best = names[0]
        p_value = outcomes[best].p_value(outcomes[default], figure)
        if p_value is None or p_value >= _SIGNIFICANT:
            notices.append(f"Keep the default, {default}: nothing here really beats it.")
        else:
            command = _saving(key, best)
            notices.append(f"{best} really beats the default, {default}. To use it: {command}")
    return notices


def warnings(setup: Setup, rows: Rows, future: float, repeats: int) -> list[str]:
    """Where the figures say less than they seem to."""
    notices, users = [], max(rows.columns["users"])
    if future > _NOTABLE_SHARE and not setup.kind.startswith("cold"):
        notice = (
            f"This split lets in the future: {future:.0%} of the training events are later than "
            "the typical test event, so real use may differ."
        )
        notices.append(notice if setup.given else f"{notice} {option('split', 'next')} does not.")
    if users < ENOUGH_USERS:
        notice = f"With fewer than {ENOUGH_USERS} users, only large differences show."
        more = _more_users(setup, users)
        notices.append(f"{notice} {more} tests more." if more else notice)
    if repeats and setup.kind in STEPWISE:
        notices.append(
            f"{repeats:,} test events repeat an item, and were left out. "
            f"To count them, use {option('include_seen', True)}."
        )
    elif repeats:
        rated = any(value is not None for value in rows.columns.get("rmse", ()))
        but = ", but for ratings of pairs that training has no rating of" if rated else ""
        notices.append(
            f"{repeats:,} test pairs are in the training events too. They were left out{but}. "
            f"To count them in lists, use {option('include_seen', True)}."
        )
    return notices


def share_from_the_future(split: Split) -> float:
    """The share of the training events that are later than the middle one of the test events."""
    tested, trained = split.test.events.time, split.train.events
    tested = tested[tested != NO_TIME]
    if not len(tested) or not is_mostly_timed(trained):
        return 0.0
    return float((trained.time > np.quantile(tested, 0.5, method="higher")).mean())


def _more_users(setup: Setup, users: int) -> str | None:
    """An option under which more users would be tested, if there is one."""
    if setup.request.sample and users >= setup.request.sample / 2:
        return f"A larger {option('sample')}"
    if setup.given or setup.kind not in ("time", "next") or len(setup.log.users) < 2 * users:
        return None
    return option("split", "random")


def _can_be_saved(label: str) -> bool:
    """A re-ranked row, and a method that no SPEC names, cannot be a store's default."""
    try:
        return parse_spec(label).built_in
    except RecgraphError:
        return False


def _saving(key: str, spec: str) -> str:
    """The call that saves a default, as whoever reads it would write it."""
    if option("method").startswith("-"):
        return f"recgraph config {shlex.quote(f'{key}={spec}')}"
    return f"config({key}={spec!r})"


def _users(count: object) -> str:
    return "1 user" if count == 1 else f"{count:,} users"
