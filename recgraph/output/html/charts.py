"""The pages of `stats` and `evaluate`."""

from pathlib import Path

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import NullFormatter

from ...graph.bipartite import Graph
from ...rows import Row, Rows
from ...support.clock import NO_TIME
from ..tables import in_parts, sideways
from . import write_page
from .drawing import BLUE, GREY, ORANGE, Picture, drawn, shortened

_MOST_KINDS = 8


def stats_page(path: str | Path, graph: Graph, threshold: float, rows: Rows) -> None:
    """The long tail, the ratings, and the activity over time."""
    pictures = [_tail(graph), _ratings(graph, threshold), _activity(graph)]
    [row] = rows
    counts = f"{row.users:,} users, {row.items:,} items, {row.events:,} events"
    title = f"{row.dataset}: {counts}" if row.dataset else counts
    write_page(
        path,
        title,
        [],
        [each for each in pictures if each.svg],
        "The figures",
        [sideways(rows.columns)],
    )


def evaluation_page(path: str | Path, n: int, rows: Rows) -> None:
    """Accuracy with its intervals, and accuracy against coverage."""
    records = list(rows)
    pictures = [
        _intervals(records, "ndcg", f"NDCG@{n}", "Higher is better."),
        _against_coverage(records, f"NDCG@{n}"),
        _intervals(records, "rmse", "RMSE", "Lower is better."),
    ]
    figures = [each for each in pictures if each.svg]
    write_page(
        path,
        "Which method is best",
        rows.notices,
        figures,
        "The figures",
        in_parts(rows.columns, 105),
    )


def _tail(graph: Graph) -> Picture:
    picture = Picture(
        "The long tail", "A power law would be a straight line on these log-log axes."
    )
    if not graph.likes.nnz:
        return picture
    with drawn(picture, 3.8) as axes:
        for name, edges, colour in (
            ("users", graph.likes, BLUE),
            ("items", graph.liked_by, ORANGE),
        ):
            degrees = np.diff(edges.indptr)
            values, counts = np.unique(degrees[degrees > 0], return_counts=True)
            marker = "." if len(values) < 50 else ""
            axes.loglog(
                values, counts[::-1].cumsum()[::-1], marker=marker, color=colour, label=name
            )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,.0f}")
            axis.set_minor_formatter(NullFormatter())
        axes.set(xlabel="likes", ylabel="how many have at least that many")
        axes.grid()
        axes.legend()
    return picture


def _ratings(graph: Graph, threshold: float) -> Picture:
    picture, ratings = (
        Picture("Ratings", "Blue are likes, and orange dislikes."),
        graph.log.events.rating,
    )
    ratings = ratings[~np.isnan(ratings)]
    if not len(ratings):
        return picture
    values, counts = np.unique(ratings, return_counts=True)
    if len(values) > 25:
        counts, edges = np.histogram(ratings, 25)
        values = (edges[1:] + edges[:-1]) / 2
    with drawn(picture, 2.8) as axes:
        width = 0.8 * (np.diff(values).min() if len(values) > 1 else 1)
        axes.bar(values, counts, width, color=np.where(values < threshold, ORANGE, BLUE))
        axes.set(
            xlabel="rating", ylabel="events", **({"xticks": values} if len(values) < 12 else {})
        )
        axes.yaxis.set_major_formatter("{x:,.0f}")
    return picture


def _activity(graph: Graph) -> Picture:
    events, kinds = graph.log.events, graph.log.kinds
    timed = events.time != NO_TIME
    times, codes = events.time[timed], events.kind[timed]
    if not len(times) or times.min() == times.max():
        return Picture("", "")
    hour = 3.6e9
    spans = {
        "hour": hour,
        "day": 24 * hour,
        "week": 168 * hour,
        "30 days": 720 * hour,
        "year": 8766 * hour,
    }
    unit = next((name for name, span in spans.items() if np.ptp(times) / span <= 150), "year")
    edges = np.arange(times.min() // spans[unit], times.max() // spans[unit] + 2) * spans[unit]
    picture, below = (
        Picture("Activity over time", f"Events in each {unit}."),
        np.zeros(len(edges) - 1),
    )
    ranked = np.argsort(-np.bincount(codes), kind="stable")
    groups = {kinds[code]: [code] for code in ranked[:_MOST_KINDS]} | {
        "other kinds": ranked[_MOST_KINDS:]
    }
    with drawn(picture, 3) as axes:
        for name, members in groups.items():
            counts = np.histogram(times[np.isin(codes, members)], edges)[0]
            if counts.any():
                axes.stairs(
                    below + counts,
                    edges / (24 * hour),
                    baseline=below,
                    fill=True,
                    label=shortened(name, 20),
                )
                below = below + counts
        axes.xaxis.set_major_locator(dates := AutoDateLocator())  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(ConciseDateFormatter(dates))  # type: ignore[no-untyped-call]
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set(ylabel="events", ylim=(0, None))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return picture


def _intervals(records: list[Row], measure: str, name: str, hint: str) -> Picture:
    records = [record for record in records if getattr(record, measure, None) is not None]
    picture = Picture(name, f"{hint} The bars are 95% confidence intervals over users.")
    if not records:
        return picture
    with drawn(picture, 0.8 + 0.36 * len(records)) as axes:
        for place, record in enumerate(records):
            span = [
                getattr(record, f"{measure}_{end}", None) or record[measure]
                for end in ("low", "high")
            ]
            axes.plot(span, [place] * 2, color=GREY, linewidth=3)
            axes.plot(record[measure], place, "o", color=BLUE)
        labels = [f"{n}. {shortened(record['method'], 48)}" for n, record in enumerate(records, 1)]
        axes.set_yticks(range(len(records)), labels)
        axes.set(xlabel=name, ylim=(len(records) - 0.5, -0.5))
        axes.grid(axis="x")
    return picture


def _against_coverage(records: list[Row], name: str) -> Picture:
    records = [record for record in records if getattr(record, "ndcg", None) is not None]
    picture = Picture("Accuracy against coverage", "The top right is best.")
    if not records:
        return picture
    with drawn(picture, 3.8) as axes:
        for number, record in enumerate(records, 1):
            label = f"{number}. {shortened(record['method'], 40)}"
            marker = "osD^v<>PX*"[(number - 1) % 10]
            axes.scatter(
                record["coverage"], record["ndcg"], 70, marker=marker, alpha=0.8, label=label
            )
        axes.set(xlabel="share of the catalogue that is recommended", ylabel=name, xlim=(0, None))
        axes.xaxis.set_major_formatter("{x:.1%}")
        axes.grid()
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return picture
