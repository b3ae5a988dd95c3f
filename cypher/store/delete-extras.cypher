// Deletes a batch of recgraph's relationships that are not events.
:param {batch: 10000};
CALL () {
  MATCH (:Item)-[r:IN_GENRE]->(:Genre) RETURN r
  UNION ALL MATCH (:User)-[r:FRIEND|SIMILAR]->(:User) RETURN r
  UNION ALL MATCH (:Item)-[r:RELATED|SIMILAR]->(:Item) RETURN r
  UNION ALL MATCH (:User)-[r:RECOMMENDED]->(:Item) RETURN r
}
WITH r LIMIT $batch
DELETE r
RETURN count(r) AS deleted
