// Item-based collaborative filtering in which each history item keeps its best neighbours.
{{ part(set-out) }}
{{ part(similarities) }}
ORDER BY round(1e9 * log(similarity)) DESC, {{ item_id_text(other) }}
WITH item, value, collect([other, similarity]) AS ranked, max(similarity) AS largest
WITH ranked, value / CASE WHEN $normalize THEN largest ELSE 1.0 END AS value
UNWIND ranked[..coalesce($neighbors, size(ranked))] AS neighbor
WITH neighbor[0] AS item, sum(value * neighbor[1]) AS score
