"""The `config` command: the defaults that a store keeps."""

from collections.abc import Iterable, Mapping
from typing import cast

from ..auto.keeping import choice_for
from ..data.change import Change
from ..data.metadata import Metadata, like_threshold, threshold_in_words
from ..data.schema import Dataset
from ..errors import UsageError, option, unknown
from ..graph.filters import meeting, parse_conditions
from ..graph.log import Log
from ..graph.lookup import find_some
from ..graph.weighting import Weighting
from ..methods import DEFAULT_METHOD, DEFAULT_PREDICTOR, ranking_method, rating_method
from ..request import Request, Where
from ..rows import Rows
from ..state import State
from ..stores.base import Written
from ..support.ids import as_list, normal_id

_METHODS = ("method", "similar", "predictor")
_WEIGHTING = ("min_rating", "kind_weight", "min_count", "weight_by", "half_life")
_KEYS = (*_METHODS, *_WEIGHTING, "where", "exclude")


def config(state: State, settings: Mapping[str, object], unset: Iterable[str] | str | None) -> Rows:
    """Save some defaults and clear others, in one change. The rows show them all afterwards."""
    given = {setting_key(key): value for key, value in settings.items() if value is not None}
    cleared = [setting_key(key) for key in as_list(unset)]
    if both := [key for key in cleared if key in given]:
        raise UsageError(f"{option(both[0])} cannot be both saved and cleared.")
    log = state.for_editing().log
    if not given and not cleared:
        return _shown(log.metadata, _what_auto_chooses(state, log))
    before = log.metadata.defaults
    defaults: dict[str, object] = {key: None for key in cleared if key not in _WEIGHTING}
    notices: list[str] = []
    for key in given.keys() & _METHODS:
        defaults[key] = _checked_spec(state, key, given[key])
    if "where" in given:
        conditions = parse_conditions(cast(Where, given["where"]))
        meeting(log.items, conditions)
        defaults["where"] = ["".join(condition) for condition in conditions]
    if "exclude" in given:
        defaults["exclude"], notices = _item_ids(log, as_list(given["exclude"]))
    for key in ("where", "exclude"):
        if key in given and before.get(key, defaults[key]) != defaults[key]:
            notices.append(f"That replaces the saved {key}: {_written(before[key])}.")
    if {*given, *cleared} & {*_WEIGHTING}:
        weighting = {key: given[key] for key in _WEIGHTING if key in given}
        kept = {k: v for k, v in before.get("weighting", {}).items() if k not in cleared}
        defaults["weighting"] = saved_weighting(kept, weighting) or None
    written = save_defaults(state, defaults)
    return _shown(written.metadata, [*notices, *written.notices])


def save_defaults(state: State, defaults: Mapping[str, object]) -> Written:
    """Store these defaults, of which None clears one."""
    metadata = Metadata(defaults=dict(defaults), insists=("defaults",))
    return state.apply(Change(Dataset(metadata=metadata)))


def saved_weighting(saved: Mapping[str, object], given: Mapping[str, object]) -> dict[str, object]:
    """The saved weighting options with some more, checked and in their stored form.

    A kind need not have an event yet, so that its weight can be there before the first one.
    """
    Request.of("stats", given)  # This checks the options that have choices.
    rule = Weighting.resolve(given, Metadata(defaults={"weighting": saved}), None)
    stored = {name: getattr(rule, name) for name in _WEIGHTING if name in given}
    if "half_life" in given:
        written = given["half_life"]
        stored["half_life"] = written if isinstance(written, str) else f"{rule.half_life:f}s"
    return {**saved, **stored}


def setting_key(written: str) -> str:
    """A default's keyword, from the way that either interface writes it."""
    key = written.strip().lstrip("-").replace("-", "_")
    if key not in _KEYS:
        raise UsageError(unknown("setting", written, map(_spelled, _KEYS)))
    return key


def _spelled(key: str) -> str:
    """A key as the command line or Python writes it."""
    return key if key in _METHODS else option(key).strip("-`")


def _checked_spec(state: State, key: str, value: object) -> str:
    """Only a method that another process can find by its SPEC can be saved."""
    spec = str(getattr(value, "spec", value))
    if key == "predictor":
        return rating_method(spec).spec
    method, snapshot = ranking_method(spec), state.snapshot()
    method.check(snapshot.graph(snapshot.weighting({})))
    return method.spec


def _item_ids(log: Log, names: list[object]) -> tuple[list[str], list[str]]:
    """The ids of some items. One that has not been loaded yet is hidden when it comes."""
    texts = [normal_id(name) for name in names]
    numbers, _ = find_some(log.items, texts, "")
    ids = [text if n is None else log.items.ids[n] for text, n in zip(texts, numbers, strict=True)]
    absent = [repr(text) for text, number in zip(texts, numbers, strict=True) if number is None]
    notices = []
    if absent:
        notices.append(f"No item has the id {', '.join(absent[:5])} yet. It is saved all the same.")
    return list(dict.fromkeys(ids)), notices


def _what_auto_chooses(state: State, log: Log) -> list[str]:
    """A notice for each kind of list that is left to `auto`."""
    if not len(log.users):
        return []
    snapshot, saved = state.snapshot(), log.metadata.defaults
    choice, chosen = choice_for(snapshot, snapshot.weighting({})), {}
    if saved.get("method", DEFAULT_METHOD) == DEFAULT_METHOD:
        chosen["a user"], chosen["a cart"] = choice.for_user(), choice.for_cart(False)
        chosen["a user with a cart"] = choice.for_cart(True)
        chosen["a new user"], chosen["an audience"] = choice.for_nobody(), choice.for_audience()
    if saved.get("similar", DEFAULT_METHOD) == DEFAULT_METHOD:
        chosen["similar items"] = choice.for_similar()
    return [f"For {what}, auto runs {method.spec}" for what, method in chosen.items()]


def _shown(metadata: Metadata, notices: list[str]) -> Rows:
    saved = {**metadata.defaults, **metadata.defaults.get("weighting", {})}
    usual = {
        "method": DEFAULT_METHOD,
        "similar": DEFAULT_METHOD,
        "predictor": DEFAULT_PREDICTOR,
        "min_rating": threshold_in_words(like_threshold(metadata.scale)),
        "weight_by": "binary",
        "half_life": "none",
    }
    records = (
        {
            "key": _spelled(key),
            "value": _written(saved.get(key, usual.get(key))),
            "saved": key in saved,
        }
        for key in _KEYS
    )
    return Rows.of(records, notices)


def _written(value: object) -> str | None:
    if isinstance(value, Mapping):
        return ", ".join(f"{kind}={number:g}" for kind, number in value.items())
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, float):
        return f"{value:g}"
    return None if value is None else str(value)
