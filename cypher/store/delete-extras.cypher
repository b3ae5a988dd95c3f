// Deletes a batch of friendships, item links and saved lists.
:param {batch: 10000};
CALL () {
  MATCH (:User)-[r:FRIEND|SIMILAR]->(:User) RETURN r
  UNION ALL MATCH (:Item)-[r:RELATED|SIMILAR]->(:Item) RETURN r
  UNION ALL MATCH (:User)-[r:RECOMMENDED]->(:Item) RETURN r
}
WITH r LIMIT $batch
DELETE r
RETURN count(r) AS deleted
