// From those rows, each with a `divisor`, to a row for each `other` item, with its `fans` and its
// `overlaps`: [source, the sum over the fans that the two share].
// Each fan's likes are kept once, and referred to by position, or they would fill the memory.
WITH collect(likes) AS all_likes, collect(sources) AS all_sources, collect(divisor) AS divisors
CALL (all_likes, all_sources, divisors) {
  UNWIND range(0, size(divisors) - 1) AS u
  UNWIND all_sources[u] AS shared
  WITH shared[0] AS source, collect([u, shared[1] / divisors[u]]) AS through
  WITH source, source.item AS item, through
  CALL (item, through, all_likes) {
    UNWIND through AS peer
    WITH all_likes[peer[0]] AS likes, peer[1] AS strength
    {{ each(likes, other) }}
    WITH other, sum(strength * {{ weight }}) AS overlap WHERE other <> item
    RETURN other, overlap
  }
  RETURN other, collect([source, overlap]) AS overlaps
}
WITH other, overlaps
{{ fans(other) }}
