// How long is the tail? Users and items by their number of likes, in bins that double.
:param {min_rating: 3.0};
MATCH (node:User|Item)
CALL (node) {
  MATCH (node)-[e:RATED]-(other:User|Item)
  WITH other,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  RETURN count(other) AS degree
}
WITH node,
  CASE degree WHEN 0 THEN 0 ELSE toInteger(2 ^ floor(log(degree + 0.5) / log(2))) END AS least
RETURN least AS from, CASE least WHEN 0 THEN 0 ELSE 2 * least - 1 END AS to,
  count(CASE WHEN node:User THEN 1 END) AS users, count(CASE WHEN node:Item THEN 1 END) AS items
ORDER BY from
