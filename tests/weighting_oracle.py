"""The weighting rule in dicts and loops. It shares no code with recgraph."""

import math
from collections import defaultdict
from itertools import pairwise


def present(times, half_life, as_of):
    """The newest time, or the last before a long silence that only a few events follow."""
    times = sorted(times)
    few = max(len(times) // 20, min(3, len(times) // 4))
    usual = times[: len(times) - few]
    pace = (usual[-1] - usual[0]) / max(1, len(usual) - 1)
    times = times[len(usual) - 1 :] + ([] if as_of is None else [as_of])
    for place, (earlier, later) in enumerate(pairwise(times), 1):
        if later - earlier > 10 * max(half_life, pace * (len(times) - place)):
            return earlier
    return times[-1]


def fold(
    events,
    min_rating=3,
    kind_weight=(),
    min_count=(),
    weight_by="binary",
    half_life=None,
    as_of=None,
):
    """{pair: weight, or "seen", or "dislike"}."""
    events = [e for e in events if as_of is None or e["time"] is None or e["time"] <= as_of]
    times = [e["time"] for e in events if e["time"] is not None]
    weights = defaultdict(lambda: 1, {"returned": -1} | dict(kind_weight))
    by_pair, result = defaultdict(list), {}

    def moment(event):
        values = event["time"], event.get("position")
        return tuple(-math.inf if value is None else value for value in values)

    def strength(event):
        if not (half_life and times):
            return weights[event["kind"]]
        span = int(half_life[:-1]) * 86_400
        age = present(times, span, as_of) - (min(times) if event["time"] is None else event["time"])
        return weights[event["kind"]] * (2 if age < 0 else 0.5 ** (age / span))

    for event in events:
        by_pair[event["user"], event["item"]].append(event)
    for pair, some in by_pair.items():
        some = [e for e in some if weights[e["kind"]] != 0]
        some = [e for e in some if e["count"] >= dict(min_count).get(e["kind"], -math.inf)]
        rated = [e for e in some if e["rating"] is not None]
        rated.sort(key=lambda e: (moment(e), -e["rating"]))
        rating = rated[-1]["rating"] if rated else None
        against = [e for e in some if weights[e["kind"]] < 0 or e["count"] <= 0]
        deliberate = [e for e in some if e not in against and e["kind"] not in ("view", "dwell")]
        taken_back = any(all(moment(e) > moment(no) for no in against) for e in deliberate)
        refused = any(weights[e["kind"]] < 0 for e in some) or sum(e["count"] for e in some) <= 0
        if not some:
            result[pair] = "seen"
        elif (rating is not None and rating < min_rating) or (refused and not taken_back):
            result[pair] = "dislike"
        else:
            amounts = [
                strength(e) * (abs(e["count"]) if strength(e) < 0 else e["count"]) for e in some
            ]
            total = sum(amounts) if sum(amounts) > 0 else min(a for a in amounts if a > 0)
            largest = max(map(strength, some))
            ways = {"binary": largest, "count": total, "log-count": math.log1p(total)}
            ways["rating"] = largest * (1 if rating is None else rating)
            result[pair] = max(ways[weight_by], 2**-100)
    return result
