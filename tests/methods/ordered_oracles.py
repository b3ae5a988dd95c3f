"""The methods that use order, as dicts and loops over (user, item, time, basket, count) rows.

A like weighs the sum of its counts.
"""

from collections import Counter, defaultdict


def weights(rows):
    total = Counter()
    for user, item, _, _, count in rows:
        total[user, item] += count
    return total


def moments_of(rows):
    """Each user's times with their sets of items, oldest first."""
    found = defaultdict(lambda: defaultdict(set))
    for user, item, time, *_ in rows:
        found[user][time].add(item)
    return {user: sorted(times.items()) for user, times in found.items()}


def next_scores(rows, asker, cart, method):
    weight, moments, degree = weights(rows), moments_of(rows), Counter()
    for (user, item), value in weight.items():
        degree[user] += value
        degree[item] += value
    own = [items for _, items in moments.get(asker, [])] + [{item} for item in cart]
    last = {item: place for place, items in enumerate(own) for item in items}
    rank = {}
    for item, place in last.items():
        later = sum(other > place for other in last.values())
        if later < method.recent:
            rank[item] = later + (list(last.values()).count(place) + 1) / 2
    scores = Counter()
    for item, k in rank.items():
        visits = [
            (time, user, place)
            for user, run in moments.items()
            for place, (time, items) in enumerate(run)
            if item in items
        ]
        earliest = sorted((time for time, *_ in visits), reverse=True)[: method.visits][-1]
        followed = [(user, place) for time, user, place in visits if time >= earliest]
        start = max(weight[asker, item], item in cart) * k**-method.recency
        start *= (degree[item] + 1) ** -method.item_penalty * len(visits) / len(followed)
        for user, place in followed:
            shared = sum(rank[other] ** -0.3 for other in rank if weight[user, other])
            through = degree[user] ** -method.user_penalty * shared**method.similarity
            for other, (_, items) in enumerate(moments[user]):
                steps = other - place
                if user == asker or abs(steps) > method.window:
                    continue
                if steps == 0:
                    worth = (1 + method.backward) / 2
                else:
                    worth = abs(steps) ** -method.distance * (1 if steps > 0 else method.backward)
                for end in items:
                    path = start * weight[user, item] * through * worth * weight[user, end]
                    scores[end] += path * (degree[end] + 1) ** -method.beta
    return +scores


def trend(rows, half_life):
    present, scores = max(row[2] for row in rows), Counter()
    for pair, weight in weights(rows).items():
        latest = max(row[2] for row in rows if row[:2] == pair)
        scores[pair[1]] += weight * 0.5 ** ((present - latest) / half_life)
    return scores


def basket_ages(rows, user):
    """Each of a user's baskets as its age and its items."""
    baskets = defaultdict(list)
    for own, item, time, basket, _ in rows:
        if own == user:
            baskets[basket or time].append((time, item))
    ends = sorted({max(lines)[0] for lines in baskets.values()}, reverse=True)
    return [(ends.index(max(lines)[0]), {item for _, item in lines}) for lines in baskets.values()]


def repeat_scores(rows, asker, method, trending):
    """With no `trending` scores, the trend follows the ages of everyone's baskets."""
    weight, purchases, recent, own = weights(rows), Counter(), Counter(), Counter()
    for user in {row[0] for row in rows}:
        for age, items in basket_ages(rows, user):
            for item in items:
                purchases[item] += 1
                recent[item] += method.decay**age
                own[item] += method.decay**age * (user == asker)
    trending, scores = trending or recent, {}
    for item in purchases:
        buyers = sum(pair[1] == item for pair in weight)
        loyalty = (purchases[item] - buyers + 1) / (purchases[item] + 10)
        scores[item] = weight[asker, item] * own[item] ** method.frequency * loyalty**method.loyalty
        scores[item] += method.explore * trending[item] / max(trending.values())
    return scores
