// Deletes the genres that nothing links to.
:param {};
MATCH (genre:Genre) WHERE size(labels(genre)) = 1 AND NOT EXISTS { (genre)--() }
DELETE genre
