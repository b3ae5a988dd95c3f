"""The pages of `recommend` and `explain`: the paths from a user to each item."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...graph.bipartite import Graph
from ...methods.popular import POPULAR
from ...ranking.reasons import Contribution, in_words
from ...rows import Rows
from ...support.arrays import Array
from . import write_page
from .drawing import BLUE, GREY, INK, ORANGE, Picture, drawn, shortened

MOST_ITEMS, _MOST_SOURCES = 20, 16


class _Source(NamedTuple):
    """Where a line starts. `key` tells two sources with one label apart."""

    key: str
    label: str


_REST = _Source("", "everything else")


def list_page(
    path: str | Path,
    title: str,
    who: str,
    graph: Graph,
    parts: Mapping[int, list[Contribution]],
    rows: Rows,
) -> None:
    """`parts` holds each drawn item's contributions, in the order of the list."""
    caption = (
        "Each line to an item is as thick as that reason's share of the item's score. "
        "Orange counts against it, and grey gathers the smaller reasons."
    )
    picture = Picture("The paths", caption)
    flows = _flows(graph, parts)
    if flows:
        sources = list(dict.fromkeys(source for source, _ in flows))
        with drawn(picture, 0.8 + 0.42 * max(len(sources), len(parts))) as axes:
            _draw(axes, who, [graph.items.label(item) for item in parts], flows, sources)
    write_page(path, title, rows.notices, [picture] if flows else [], "The reasons", [rows.columns])


def _flows(
    graph: Graph, parts: Mapping[int, list[Contribution]]
) -> dict[tuple[_Source, int], float]:
    """The share of each (source, place in the list)."""
    each_keeps = max(1, min(_MOST_SOURCES, 2 * _MOST_SOURCES // max(1, len(parts))))
    shares: dict[tuple[_Source, int], float] = defaultdict(float)
    for place, (item, own) in enumerate(parts.items()):
        total = sum(abs(part.value) for part in own)
        for part in own:
            shares[_source(graph, item, part), place] += part.value / total
    # The first reason of every item comes before the second of any, and so on.
    ranked = [
        sorted((key for key in shares if key[1] == place), key=lambda key: -abs(shares[key]))
        for place in range(len(parts))
    ]
    wanted = (own[n][0] for n in range(each_keeps) for own in ranked if n < len(own))
    shown = list(dict.fromkeys(wanted))[:_MOST_SOURCES]
    flows: dict[tuple[_Source, int], float] = defaultdict(float)
    for source in shown:
        flows.update(
            {key: shares[key] for own in ranked for key in own[:each_keeps] if key[0] == source}
        )
    for key in shares.keys() - flows.keys():
        flows[_REST, key[1]] += shares[key]
    return flows


def _source(graph: Graph, item: int, part: Contribution) -> _Source:
    if part.nodes is None or part.source is None:
        words = in_words(graph, np.zeros(0, int), item, part).removeprefix("because ")
        return _Source(words, words)
    if part.reason == POPULAR:
        return _Source("popular", "what most people like")
    return _Source(f"{part.nodes.noun} {part.source}", part.nodes.label(part.source))


def _draw(
    axes: Axes,
    who: str,
    items: list[str],
    flows: Mapping[tuple[_Source, int], float],
    sources: list[_Source],
) -> None:
    def heights(count: int) -> Array:
        return (np.arange(count) + 0.5) / count

    def curve(
        start: tuple[float, float],
        end: tuple[float, float],
        color: str,
        alpha: float,
        linewidth: float,
    ) -> None:
        along = np.linspace(0, 1, 30)
        rise = (end[1] - start[1]) * along**2 * (3 - 2 * along)
        axes.plot(
            start[0] + (end[0] - start[0]) * along,
            start[1] + rise,
            solid_capstyle="butt",
            color=color,
            alpha=alpha,
            linewidth=linewidth,
        )

    def middle(source: _Source) -> float:
        own = [(place, abs(share)) for (each, place), share in flows.items() if each == source]
        if source == _REST:
            return len(items)
        return sum(place * share for place, share in own) / (sum(share for _, share in own) or 1)

    left = dict(zip(sorted(sources, key=middle), heights(len(sources)), strict=True))
    right = heights(len(items))
    named = [abs(share) for (source, _), share in flows.items() if source != _REST]
    thickness = min(10 / max(named, default=1), 24 / max(map(abs, flows.values())))
    for (source, place), share in flows.items():
        colour = GREY if source == _REST else BLUE if share > 0 else ORANGE
        alpha, width = 0.25 if source == _REST else 0.65, max(0.6, abs(share) * thickness)
        curve((0.48, left[source]), (0.7, right[place]), colour, alpha, width)
    for source, height in left.items():
        total = sum(share for (each, _), share in flows.items() if each == source) / len(items)
        curve(
            (0.06, 0.5),
            (0.17, height),
            color=GREY,
            alpha=0.6,
            linewidth=max(0.4, abs(total) * thickness),
        )
        if len(items) == 1:
            label = f"{total:.1%} {shortened(source.label, 29)}"
        else:
            label = shortened(source.label, 33)
        axes.plot([0.17, 0.48], [height] * 2, color="#eef2f6", linewidth=20, solid_capstyle="butt")
        axes.text(0.178, height, label, va="center")
    axes.scatter([0.06, *[0.7] * len(items)], [0.5, *right], s=70, color=INK, zorder=3)
    axes.annotate(shortened(who, 16), (0.05, 0.5), ha="right", va="center", annotation_clip=False)
    for place, (label, height) in enumerate(zip(items, right, strict=True), 1):
        number = f"{place}. " if len(items) > 1 else ""
        axes.text(0.715, height, number + shortened(label, 36), va="center")
    axes.set(xlim=(-0.09, 1.06), ylim=(1.02, -0.02))
    axes.axis("off")
