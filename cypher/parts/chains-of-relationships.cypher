// The shortest paths of likes from `me` to `goal`, where each event is one relationship.
// Of a pair's several events one stands for the pair, so that no chain comes twice.
MATCH path = ALL SHORTEST (me) ((a)-[r:{{ types }}]-(b) WHERE EXISTS {
  WITH startNode(r) AS user, endNode(r) AS item
  {{ events(user, item, user, item) }} WHERE {{ are_user_and_item }}
  WITH min(elementId(e)) AS first, {{ rule }} AS weight
  WHERE weight > 0 AND first = elementId(r)
  RETURN weight
}){1,7} (goal)
RETURN length(path) AS length, path LIMIT $n
