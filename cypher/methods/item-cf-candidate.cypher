// Item-based collaborative filtering in which each candidate keeps its best neighbours.
// That needs every pair of items with a fan in common, so it suits small graphs alone.
MATCH {{ item(item) }}
WITH item, coalesce([step IN history WHERE step.item = item | step.value][0], 0) AS value
{{ part(similarities) }}
WITH item, value, collect([other, similarity]) AS others, max(similarity) AS largest
WITH item, value, others, CASE WHEN $normalize THEN largest ELSE 1.0 END AS unit
UNWIND others AS other
WITH other[0] AS candidate, collect([item, value, other[1] / unit]) AS sources
CALL (sources) {
  UNWIND sources AS source
  WITH source[0] AS item, source[1] AS value, source[2] AS similarity
  ORDER BY round(1e9 * log(similarity)) DESC, {{ item_id_text(item) }} LIMIT $neighbors
  RETURN sum(value * similarity) AS score
}
WITH candidate AS item, score
