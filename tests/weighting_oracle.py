"""The weighting rule in dicts and loops. It shares no code with recgraph."""

import math
from collections import defaultdict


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
    weights = {"returned": -1} | dict(kind_weight)
    by_pair, result = defaultdict(list), {}
    for event in events:
        by_pair[event["user"], event["item"]].append(event)
    for pair, some in by_pair.items():
        some = [e for e in some if weights.get(e["kind"], 1) != 0]
        some = [e for e in some if e["count"] >= dict(min_count).get(e["kind"], -math.inf)]
        rated = [e for e in some if e["rating"] is not None]
        rated.sort(key=lambda e: (-math.inf if e["time"] is None else e["time"], -e["rating"]))
        rating = rated[-1]["rating"] if rated else None
        low = rating is not None and rating < min_rating
        strengths = [weights.get(e["kind"], 1) for e in some]
        if not some:
            result[pair] = "seen"
        elif low or min(strengths) < 0 or sum(e["count"] for e in some) <= 0:
            result[pair] = "dislike"
        else:
            if half_life and times:
                now, span = as_of or max(times), int(half_life[:-1]) * 86_400
                ages = [now - (min(times) if e["time"] is None else e["time"]) for e in some]
                strengths = [
                    s * 0.5 ** (age / span) for s, age in zip(strengths, ages, strict=True)
                ]
            total = max(0, sum(s * e["count"] for s, e in zip(strengths, some, strict=True)))
            ways = {"binary": max(strengths), "count": total, "log-count": math.log1p(total)}
            ways["rating"] = max(strengths) * (1 if rating is None else rating)
            result[pair] = max(ways[weight_by], 2**-100)
    return result
