// The node that marks the graph as recgraph's, and whether its labels are in use. The labels are
// looked at first, since a first load makes the marker before anything else.
:param {};
WITH EXISTS { (:User) } AS users, EXISTS { (:Item) } AS items, EXISTS { (:Genre) } AS genres
OPTIONAL MATCH (marker:Recgraph)
RETURN users, items, genres, properties(marker) AS marker,
  COLLECT { MATCH (user:User) RETURN user.id LIMIT 1 }[0] AS user_id,
  COLLECT { MATCH (item:Item) RETURN item.id LIMIT 1 }[0] AS item_id
