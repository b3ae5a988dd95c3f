// Deletes the genres, or values of another attribute, that nobody links to or has added to.
:param {};
MATCH (genre:Genre)
WHERE size(labels(genre)) = 1 AND size(keys(genre)) = 1 AND NOT EXISTS { (genre)--() }
DELETE genre
