// The number of paths from the history to each item.
// They are summed after each hop: matching them one by one is a thousand times slower.
{{ walks(two-hops) }}
WITH item, 1.0 * value AS score
