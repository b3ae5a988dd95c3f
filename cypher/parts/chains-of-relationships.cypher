// The shortest paths of likes from `me` to `goal`, where each event is one relationship.
// Of a pair's several events one stands for the pair, so that no chain comes twice.
MATCH path = ALL SHORTEST (me) ((a)-[r:{{ types }}]-(b) WHERE b:{{ labels }} AND EXISTS {
  MATCH (a)-[e:{{ types }}]-(b)
  WITH min(elementId(e)) AS first, {{ rule }} AS weight
  WHERE weight > 0 AND first = elementId(r)
  RETURN weight
}){1,7} (goal)
RETURN length(path) AS length, path LIMIT $n
