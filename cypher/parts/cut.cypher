// The best items that may be listed. Scores that agree to nine digits tie, and go by id.
WITH item, score{{ for_predicate }} WHERE score > 0 AND NOT item IN hidden{{ filters }}
RETURN item, score ORDER BY round(1e9 * log(score)) DESC, {{ item_id_text(item) }} LIMIT $n
