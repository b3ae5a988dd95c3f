// What the events are like, so that a traversal need not read properties that cannot matter.
MATCH {{ user(user) }}
CALL (user) {
  {{ events(user, item, user) }}
  WITH item, {{ stored(rating) }} AS given, {{ stored(count) }} AS counted,
    {{ stored(datetime) }} AS time, {{ stored(position) }} AS position, {{ stored(basket) }} AS basket
  WITH *, toFloatOrNull(given) AS rating, coalesce(toFloatOrNull(counted), 1) AS count
  RETURN count(*) > count(DISTINCT item) AS repeats, min(rating) AS low, max(rating) AS high,
    count(rating) = count(*) AS rated, min(count) AS least, max(count) AS most,
    count(time) > 0 AS timed, count(position) > 0 AS placed, count(basket) > 0 AS gathered,
    max(given IS :: STRING NOT NULL OR counted IS :: STRING NOT NULL) AS texts
}
RETURN coalesce(max(repeats), false) AS repeats, min(low) AS lowest_rating,
  max(high) AS highest_rating, coalesce(min(rated), true) AS all_rated,
  coalesce(min(least), 1) AS least_count, coalesce(max(most), 1) AS greatest_count,
  max(timed) AS has_times, max(placed) AS has_positions, max(gathered) AS has_baskets,
  max(texts) AS has_text_numbers
