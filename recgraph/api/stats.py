"""The `stats` command, which describes the data: its size, its events, and its long tail."""

from pathlib import Path

import numpy as np

from ..data.metadata import scale_in_words, threshold_in_words
from ..graph.bipartite import Graph, components
from ..graph.lookup import guests
from ..graph.nodes import Nodes
from ..graph.weighting import Weighting
from ..request import Request
from ..rows import Rows
from ..state import State
from ..support.arrays import Array, gini
from ..support.clock import NO_TIME, iso


def stats(state: State, request: Request, html: str | Path | None) -> Rows:
    """One row, and perhaps a page."""
    snapshot = state.snapshot()
    weighting = snapshot.weighting(request.weighting)
    graph = snapshot.graph(weighting)
    rows = Rows.of([_describe(graph, weighting)])
    if html:
        from ..output.html.charts import stats_page

        stats_page(html, graph, weighting.min_rating, rows)
    return rows


def _describe(graph: Graph, weighting: Weighting) -> dict[str, object]:
    """One flat record. Degrees count liked pairs, and components are those of the liked edges."""
    log, events = graph.log, graph.log.events
    users, items, scale = len(graph.users), len(graph.items), log.metadata.scale
    ratings = events.rating[~np.isnan(events.rating)]
    times = events.time[events.time != NO_TIME]
    weights = np.array([weighting.weight_of(kind) for kind in log.kinds])
    against = (events.rating < weighting.min_rating) | (events.count <= 0)
    if (weights <= 0).any():
        against = (against | (weights < 0)[events.kind]) & (weights != 0)[events.kind]
    per_kind = np.bincount(events.kind, minlength=len(log.kinds))
    sizes = np.bincount(components(graph.likes)) if users + items else np.zeros(0, int)
    per_item = np.sort(np.bincount(events.item, minlength=items))[::-1]
    record: dict[str, object] = {
        "dataset": log.metadata.name,
        "users": users - len(guests(graph.users)),
        "guests": len(guests(graph.users)) or None,
        "items": items,
        "events": len(events),
        "baskets": len(log.baskets) or None,
        "kinds": ", ".join(
            f"{kind} {count} (weight {weighting.weight_of(kind):g})"
            for kind, count in zip(log.kinds, per_kind, strict=True)
            if count
        ),
        "pairs": graph.seen.nnz,
        "edges": graph.likes.nnz,
        "total_weight": float(graph.user_degree.sum()),
        "disliked_pairs": int(graph.seen.data.sum()),
        "density": graph.seen.nnz / max(1, users * items),
        "ratings": len(ratings),
        "scale": scale and scale_in_words(scale),
        "mean_rating": float(ratings.mean()) if len(ratings) else None,
        "likes": scale and threshold_in_words(weighting.min_rating),
        "dislikes": int(np.count_nonzero(against)),
        "first_event": iso(times.min()) if len(times) else None,
        "last_event": iso(times.max()) if len(times) else None,
        "friendships": log.friends.nnz // 2,
        "links": log.links.nnz // 2,
        "components": int((sizes > 1).sum()),
        "largest_component": int(sizes.max(initial=0)),
        "isolated_nodes": int((sizes == 1).sum()),
        "top_1_percent_share": per_item[: -(-items // 100)].sum().item() / max(1, len(events)),
    }
    for nodes, edges in ((graph.users, graph.likes), (graph.items, graph.liked_by)):
        record |= _tail(nodes, np.diff(edges.indptr))
    return record


def power_law(degrees: Array) -> tuple[float, int] | None:
    """The exponent of the tail, and the degree where it starts; None for too little data.

    This is the fit of Clauset, Shalizi and Newman (2009): maximum likelihood for each start, and
    the start whose fit has the least Kolmogorov-Smirnov distance. It does not test the law.
    """
    values, counts = np.unique(degrees[degrees > 0], return_counts=True)
    above = np.cumsum(counts[::-1])[::-1]
    fits = []
    for start in np.flatnonzero(above[:-2] >= 50):
        ratio = values[start:] / (values[start] - 0.5)
        exponent = 1 + above[start] / (counts[start:] @ np.log(ratio))
        expected = ((values[start:] - 0.5) / (values[start] - 0.5)) ** (1 - exponent)
        distance = np.abs(above[start:] / above[start] - expected).max()
        fits.append((distance, float(exponent), int(values[start])))
    return min(fits)[1:] if fits else None


def _tail(nodes: Nodes, degrees: Array) -> dict[str, object]:
    quantiles = {"min": 0, "median": 0.5, "p90": 0.9, "p99": 0.99, "max": 1}
    record: dict[str, object] = {
        f"degree_{name}": int(np.quantile(degrees, q, method="lower")) if len(degrees) else None
        for name, q in quantiles.items()
    }
    exponent, start = power_law(degrees) or (None, None)
    hubs = [hub for hub in np.argsort(-degrees, kind="stable")[:3] if degrees[hub]]
    record |= {"gini": gini(degrees), "exponent": exponent, "tail_from": start}
    record["hubs"] = "; ".join(f"{nodes.label(hub)}: {degrees[hub]}" for hub in hubs)
    return {f"{nodes.noun}_{name}": value for name, value in record.items()}
