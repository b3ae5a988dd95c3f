// The items that the most people liked of late: a like halves with each half-life of its age.
{{ find_trend }}
MATCH {{ item(item) }}
CALL (item, first, last, now, half_life{{ scope }}) {
  {{ seen_by(item, peer, latest_like) }}
  WITH weight, 1.0 * (now - coalesce(latest_like, first)) / half_life AS age WHERE weight > 0
  RETURN sum(weight * CASE WHEN age IS NULL OR first = last THEN 1.0
    WHEN age < -1 THEN 2.0 WHEN age > 100 THEN 0.5 ^ 100 ELSE 0.5 ^ age END) AS score
}
