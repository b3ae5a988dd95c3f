// How many events there are, by visiting each.
:param {};
RETURN COUNT { (:User)-[:RATED]->(:Item) } AS events
