"""Slow and obvious forms of every rule, in dicts and loops. They share no code with recgraph.

`edges` is {(user, item): weight} and `history` is {item: weight}.
"""

import math
from collections import defaultdict


def sides(edges):
    likes, fans = defaultdict(dict), defaultdict(dict)
    for (user, item), weight in edges.items():
        likes[user][item] = fans[item][user] = weight
    return likes, fans


def top(values, k=None):
    ranked = sorted(values.items(), key=lambda pair: (-float(f"{pair[1]:.8e}"), pair[0]))
    return dict([pair for pair in ranked if pair[1] > 0][:k])


def degree(neighbors, power=1):
    return sum(weight**power for weight in neighbors.values())


def popular(edges, history, user):
    return {item: degree(each) for item, each in sides(edges)[1].items()}


def personal_rank(edges, history, user, alpha=0.8, beta=0, steps=None, tol=None):
    likes, fans = sides(edges)
    around = {("u", u): {("i", i): w for i, w in each.items()} for u, each in likes.items()}
    around |= {("i", i): {("u", u): w for u, w in each.items()} for i, each in fans.items()}
    home = ("u", user)
    if user is None:  # a passing user, to whom no walk returns
        around[home] = {("i", item): weight for item, weight in history.items()}
    p = {home: 1.0}
    for _ in range(steps or 160):
        after = defaultdict(float, {home: 1 - alpha})
        for node, mass in p.items():
            for other, weight in around[node].items():
                after[other] += alpha * mass * weight / degree(around[node])
        p = after
    unit = 1 if user else alpha
    return {n[1]: m / unit / degree(fans[n[1]]) ** beta for n, m in p.items() if n[0] == "i"}


def paths(edges, history, user, length, item_penalty, user_penalty, beta, decay=1, neighbors=None):
    likes, fans = sides(edges)
    total = defaultdict(float)

    def steps(item):
        found = defaultdict(float)
        for fan, first in fans[item].items():
            for other, second in likes[fan].items():
                penalty = degree(fans[item]) ** item_penalty * degree(likes[fan]) ** user_penalty
                found[other] += first * second / penalty
        if neighbors is None:
            return found
        merit = {o: w / degree(fans[o]) ** beta for o, w in found.items() if o != item}
        return {other: found[other] for other in top(merit, neighbors)}

    def walk(item, worth, hops):
        for other, step in steps(item).items():
            total[other] += worth * step / degree(fans[other]) ** beta
            if hops + 2 < length:
                walk(other, worth * step * decay, hops + 2)

    for item, weight in history.items():
        walk(item, weight, 1)
    return total


def filtered_walk(edges, history, user, length, knee, sharpness, beta):
    """Lagrange's polynomial through the curve, multiplied out, weighs each length's walks."""
    count, fans = length // 2, sides(edges)[1]
    points = [(1 + math.cos(math.pi * (k + 0.5) / count)) / 2 for k in range(count)]
    weights = [0.0] * count
    for x in points:
        term = [x ** (sharpness - 1) / (x**sharpness + knee**sharpness)]
        for other in set(points) - {x}:
            pairs = zip([0, *term], [*term, 0], strict=True)
            term = [(lower - other * own) / (x - other) for lower, own in pairs]
        weights = [a + b for a, b in zip(weights, term, strict=True)]
    total, flow = defaultdict(float), history
    for weight in weights:
        flow = paths(edges, flow, user, 3, 1, 1, 0)
        for item, value in flow.items():
            total[item] += weight * value / degree(fans[item]) ** beta
    return total


def user_cf_parts(edges, history, user, neighbors, damp, hidden=()):
    """{item: {neighbour: contribution}}."""
    likes, fans = sides(edges)
    similar, parts = {}, defaultdict(dict)
    for other, theirs in likes.items():
        shared = sum(
            weight * theirs.get(item, 0) / (math.log(1 + degree(fans[item])) if damp else 1)
            for item, weight in history.items()
        )
        if other != user and any(item not in hidden for item in theirs):
            similar[other] = shared / math.sqrt(degree(history, 2) * degree(theirs, 2))
    for other, w in top(similar, neighbors).items():
        for item, weight in likes[other].items():
            parts[item][other] = w * weight
    return parts


def totals(parts):
    return {item: sum(own.values()) for item, own in parts.items()}


def user_cf(edges, history, user, **settings):
    return totals(user_cf_parts(edges, history, user, **settings))


def walk_parts(edges, first, arrives, alpha, beta, steps=None):
    """{node: {start: contribution}} for undirected `edges` between any nodes.

    The asker's flow reaches the starts in `first` by their weights, and is followed from each.
    """
    around, parts = defaultdict(dict), defaultdict(dict)
    for (one, other), weight in edges.items():
        around[one][other] = around[other][one] = weight
    degrees = {node: degree(each) for node, each in around.items()}
    for start, weight in first.items():
        flow = {start: arrives * weight / degree(first)} if start in degrees else {}
        for step in range(1, (steps or 45) + 1):
            after = defaultdict(float)
            for node, mass in flow.items():
                worth = mass * (1 if step == steps else 1 - alpha) / degrees[node] ** beta
                parts[node][start] = parts[node].get(start, 0) + worth
                for other, onward in around[node].items():
                    after[other] += alpha * mass * onward / degrees[node]
            flow = after
    return parts


def relation_paths_parts(
    likes, relations, history, user, length, decay, item_penalty, user_penalty, beta, neighbors=None
):
    """{item: {source: contribution}}. `relations` has a (kind, edges, weight) for each.

    The kinds are `through` for {(middle, item): weight}, `direct` for {(item, item): weight} both
    ways, `friends` for the same between users, and `peers` for {(value, user): 1}.
    """
    parts = defaultdict(lambda: defaultdict(float))
    liked, fans = sides(likes)

    def steps(item):
        for kind, edges, weight in relations:
            ends, of_item = sides(edges)
            found = defaultdict(float)
            for middle, first in of_item[item].items() if kind in ("through", "direct") else ():
                worth = weight * first / degree(of_item[item]) ** item_penalty
                if kind == "direct":
                    found[middle] += worth
                    continue
                for other, second in ends[middle].items():
                    found[other] += worth * second / degree(ends[middle]) ** user_penalty
            merit = {other: w / degree(of_item[other]) ** beta for other, w in found.items()}
            if neighbors:
                merit = top({other: w for other, w in merit.items() if other != item}, neighbors)
            yield from ((other, found[other], merit[other]) for other in merit)

    known = {}

    def walk(source, item, worth, hops):
        if hops < length:
            if item not in known:
                known[item] = list(steps(item))
            for other, step, ending in known[item]:
                parts[other][source] += worth * ending
                walk(source, other, worth * step * decay, hops + 2)

    for item, weight in history.items():
        walk(item, item, weight, 1)
    for kind, edges, weight in relations:
        members, of_user = sides(edges)
        peers = defaultdict(float, of_user[user] if kind == "friends" else {})
        for value in of_user[user] if kind == "peers" else ():
            for peer in members[value].keys() - {user}:
                peers[peer] += 1 / len(members[value]) ** item_penalty
        for peer, tie in peers.items():
            for item, like in liked[peer].items():
                worth = weight * tie * like / degree(liked[peer]) ** user_penalty
                parts[item][peer] += worth / degree(fans[item]) ** beta
                walk(peer, item, worth * decay, 3)
    return parts


def together_parts(baskets, history, beta, size_penalty):
    """{item: {history item: (contribution, count, lift)}}, where `baskets` is a list of sets."""
    parts = defaultdict(dict)
    for source, weight in history.items():
        with_source = [basket for basket in baskets if source in basket]
        for item in set().union(*with_source):
            both = [basket for basket in with_source if item in basket]
            holding = sum(item in basket for basket in baskets)
            worth = sum(len(basket) ** -size_penalty for basket in both)
            lift = len(both) / len(with_source) / (holding / len(baskets))
            parts[item][source] = weight * worth / len(with_source) / holding**beta, len(both), lift
    return parts


def item_cf(edges, history, user, neighbors, damp, hot, normalize, side):
    likes, fans = sides(edges)
    w = {}
    for h in fans:
        w[h] = {}
        for c in fans.keys() - {h}:
            shared = sum(
                weight * fans[c].get(u, 0) / (math.log(1 + degree(likes[u])) if damp else 1)
                for u, weight in fans[h].items()
            )
            w[h][c] = shared / (degree(fans[h], 2) ** (1 - hot) * degree(fans[c], 2) ** hot)
        largest = max(w[h].values()) if normalize else 1
        w[h] = {c: value / (largest or 1) for c, value in w[h].items()}
    total = defaultdict(float)
    for h, weight in history.items():
        for c, value in w[h].items():
            column = {other: w[other][c] for other in fans if other != c}
            if c in top(w[h], neighbors) if side == "history" else h in top(column, neighbors):
                total[c] += weight * value
    return total


def baseline(ratings):
    """A function from a user and an item to the baseline estimate."""
    by_user, by_item = sides(ratings)
    mean, user_bias = sum(ratings.values()) / len(ratings), defaultdict(float)
    for _ in range(10):
        item_bias = {
            i: sum(r - mean - user_bias[u] for u, r in rs.items()) / (2.3 + len(rs))
            for i, rs in by_item.items()
        }
        user_bias = {
            u: sum(r - mean - item_bias[i] for i, r in rs.items()) / (2.8 + len(rs))
            for u, rs in by_user.items()
        }
    return lambda user, item: mean + user_bias.get(user, 0) + item_bias.get(item, 0)


def knn(ratings, user, item, of_users, neighbors, similarity, center, shrink, prior=0):
    """The unclipped prediction and its support."""
    estimate = baseline(ratings)
    rows = sides(ratings)[0 if of_users else 1]
    me, column = (user, item) if of_users else (item, user)

    def base(row, key):
        return estimate(row, key) if of_users else estimate(key, row)

    def centre(row):
        if center == "mean":
            return sum(rows[row].values()) / len(rows[row])
        return base(row, column) if center == "baseline" else 0

    def alike(other):
        keys = [key for key in rows[me] if key in rows[other]]
        xs, ys = ([rows[row][key] for key in keys] for row in (me, other))
        if not keys:
            return 0
        if similarity == "pearson":
            xs, ys = ([v - sum(vs) / len(vs) for v in vs] for vs in (xs, ys))
        if similarity == "pearson-baseline":
            xs, ys = ([rows[row][key] - base(row, key) for key in keys] for row in (me, other))
        lengths, distance = math.hypot(*xs) * math.hypot(*ys), math.dist(xs, ys)
        cosine = sum(map(float.__mul__, map(float, xs), map(float, ys))) / (lengths or 1)
        ways = {"euclidean": 1 / (1 + distance), "msd": 1 / (1 + distance**2 / len(keys))}
        return ways.get(similarity, cosine * (cosine > 1e-9)) * len(keys) / (len(keys) + shrink)

    chosen = top({o: alike(o) for o in list(rows) if o != me and column in rows[o]}, neighbors)
    own = base(me, column) if center != "mean" else centre(me)
    total = sum(w * (rows[other][column] - centre(other)) for other, w in chosen.items())
    weight = sum(chosen.values())
    if not chosen:
        return own, 0
    if center == "none":
        return (total + prior * own) / (weight + prior), len(chosen)
    return own + total / (weight + prior), len(chosen)


def simple_paths(edges, user, item, longest):
    """(length, strength) for every path that repeats no node."""
    likes, fans = sides(edges)
    found = []

    def extend(path, strength):
        side, name = path[-1]
        neighbors = likes[name] if side == "u" else fans[name]
        for other, weight in neighbors.items():
            node = ("i" if side == "u" else "u", other)
            worth = strength * weight / (degree(neighbors) if len(path) > 1 else 1)
            if node == ("i", item):
                found.append((len(path), worth))
            elif node not in path and len(path) < longest:
                extend([*path, node], worth)

    extend([("u", user)], 1)
    return found
