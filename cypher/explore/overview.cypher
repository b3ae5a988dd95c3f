// How big is the graph, and how many of its pairs are likes?
:param {};
MATCH {{ user(user) }}
CALL (user) {
  {{ seen(user, item, events) }}
  RETURN sum(events) AS events, count(item) AS pairs,
    count(CASE WHEN weight > 0 THEN 1 END) AS likes,
    count(CASE WHEN weight < 0 THEN 1 END) AS dislikes
}
WITH count(user) AS users, sum(events) AS events, sum(pairs) AS pairs, sum(likes) AS likes,
  sum(dislikes) AS dislikes
RETURN users, COUNT { {{ item }} } AS items,
  COUNT { MATCH {{ item(item) }} UNWIND {{ names(item) }} AS name
    RETURN DISTINCT name } AS genres,
  events, pairs, likes, dislikes
