"""What someone would write without recgraph: `python networkx_script.py ML_100K_FOLDER USER`."""

import sys
from pathlib import Path

import networkx as nx

folder, me = Path(sys.argv[1]), ("user", sys.argv[2])
graph = nx.Graph()
with (folder / "u.data").open() as ratings:
    graph.add_edges_from((("user", u), ("item", i)) for u, i, *_ in map(str.split, ratings))
with (folder / "u.item").open(encoding="latin-1") as films:
    titles = dict(line.split("|")[:2] for line in films)
scores = nx.pagerank(graph, 0.8, {me: 1})
unseen = [node for node in scores if node[0] == "item" and node not in graph[me]]
for node in sorted(unseen, key=scores.get, reverse=True)[:10]:
    print(node[1], titles[node[1]], scores[node])
