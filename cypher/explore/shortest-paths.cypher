// What are the shortest chains of likes from a user to an item?
// Of a pair's several events one stands for the pair, so that no chain comes twice.
:param {user: "196", item: "50", n: 5, min_rating: 3.0};
MATCH (me:User {id: $user}), (item:Item {id: $item})
MATCH path = ALL SHORTEST (me) ((a)-[r:RATED]-(b) WHERE (b:User OR b:Item) AND EXISTS {
  MATCH (a)-[e:RATED]-(b)
  WITH min(elementId(e)) AS first,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0 AND first = elementId(r)
  RETURN w
}){1,7} (item)
RETURN length(path) AS length, path LIMIT $n
