// The ratings that a user would give some items: from the most similar users ($of_users true),
// from the most similar items (false), or from the baseline alone (null).
// The baseline needs every rating, so they are first read into lists of [position, rating].
:param {user: "196", items: ["50"], of_users: null, neighbors: 40, similarity: "pearson-baseline"};
:param {center: "baseline", shrink: 100.0, prior: 0.0, user_shrink: 2.8, item_shrink: 2.3, scale: [1, 5]};
WITH COLLECT { MATCH {{ user(user) }} RETURN user ORDER BY {{ user_id_text(user) }} } AS users,
  COLLECT { MATCH {{ item(item) }} RETURN item ORDER BY {{ item_id_text(item) }} } AS items
CALL (users, items) {
  CALL (users, items) {
    UNWIND range(0, size(users) - 1) AS u
    WITH u, users[u] AS user
    {{ events(user, item, user) }}
    WITH u, item, {{ rating }} AS rating WHERE rating IS NOT NULL
    RETURN item, null AS i, [u, toFloat(rating)] AS entry
    UNION ALL UNWIND range(0, size(items) - 1) AS i RETURN items[i] AS item, i, null AS entry
  }
  WITH item, max(i) AS i, collect(entry) AS entries, sum(entry[1]) AS total ORDER BY i
  RETURN collect(entries) AS byItem, collect(total) AS itemTotal,
    sum(total) / sum(size(entries)) AS mean
}
CALL (users, byItem) {
  CALL (users, byItem) {
    UNWIND range(0, size(byItem) - 1) AS i
    UNWIND byItem[i] AS given
    RETURN given[0] AS u, [i, given[1]] AS entry
    UNION ALL UNWIND range(0, size(users) - 1) AS u RETURN u, null AS entry
  }
  WITH u, collect(entry) AS entries, sum(entry[1]) AS total ORDER BY u
  RETURN collect(entries) AS byUser, collect(total) AS userTotal
}
// Ten rounds of biases, in which the items and the users take turns.
WITH *, [[entries IN byUser | [x IN entries | x[0]]], [entries IN byItem | [x IN entries | x[0]]]]
  AS others, [userTotal, itemTotal] AS totals, [$user_shrink, $item_shrink] AS shrinks
WITH *, reduce(last = [[], [user IN users | 0.0]], side IN [turn IN range(1, 20) | turn % 2]
  | [last[1], [before IN [last[1]] | [k IN range(0, size(totals[side]) - 1)
    | CASE WHEN others[side][k] = [] THEN 0.0 ELSE reduce(
      left = totals[side][k] - mean * size(others[side][k]), j IN others[side][k]
      | left - before[j]) / (size(others[side][k]) + shrinks[side]) END]][0]]) AS biases
WITH *, {items: biases[0], users: biases[1]} AS bias
UNWIND [u IN range(0, size(users) - 1) WHERE {{ user_id(users[u]) }} = $user] AS u
UNWIND [i IN range(0, size(items) - 1) WHERE {{ item_id(items[i]) }} IN $items] AS i
// From here a row is one of the things that are compared, and a column is one of the others.
WITH items[i] AS item, mean, size(byItem[i]) AS ratings,
  CASE WHEN $of_users THEN [u, i, byUser, byItem, bias.users, bias.items, userTotal]
    ELSE [i, u, byItem, byUser, bias.items, bias.users, itemTotal] END AS side
WITH item, mean, ratings, side[0] AS row, side[1] AS column, side[2] AS rows, side[3] AS columns,
  side[4] AS rowBias, side[5] AS columnBias, side[6] AS rowTotal
CALL (mean, row, column, rows, columns, rowBias, columnBias, rowTotal) {
  CALL (mean, row, column, rows, columns, rowBias, columnBias) {
    UNWIND CASE WHEN $of_users IS NULL THEN [] ELSE rows[row] END AS mine
    WITH mine, rowBias, columns, $similarity = "pearson-baseline" AS residual,
      mean + columnBias[mine[0]] AS level, rowBias[row] AS own
    WITH mine[1] - CASE WHEN residual THEN level + own ELSE 0 END AS x, residual, level, rowBias,
      columns[mine[0]] AS entries
    UNWIND entries AS theirs
    RETURN theirs[0] AS other, x, null AS given,
      theirs[1] - CASE WHEN residual THEN level + rowBias[theirs[0]] ELSE 0 END AS y
    UNION ALL UNWIND columns[column] AS entry
    RETURN entry[0] AS other, null AS x, entry[1] AS given, null AS y
  }
  WITH other, max(given) AS given, count(x) AS n, sum(x) AS x, sum(y) AS y, sum(x * y) AS xy,
    sum(x * x) AS xx, sum(y * y) AS yy
  WHERE given IS NOT NULL AND n > 0 AND other <> row
  WITH other, given, n, CASE WHEN xx + yy - 2 * xy > 1e-9 * (xx + yy) THEN xx + yy - 2 * xy
      ELSE 0.0 END AS squares,
    CASE $similarity WHEN "pearson" THEN [n * xy - x * y, n * xx - x * x, n * yy - y * y]
      ELSE [xy, xx, yy] END AS sums, xx, yy
  WITH other, given, n / (n + $shrink) * CASE
    WHEN $similarity = "euclidean" THEN 1 / (1 + sqrt(squares))
    WHEN $similarity = "msd" THEN 1 / (1 + squares / n)
    WHEN sums[1] > 1e-9 * n * xx AND sums[2] > 1e-9 * n * yy
      AND sums[0] >= 1e-9 * sqrt(sums[1] * sums[2]) THEN sums[0] / sqrt(sums[1] * sums[2])
    ELSE 0.0 END AS w
  WHERE w > 0
  // The long lists are done with before the sort, which would count their memory for every row.
  WITH other, w, given - CASE $center
    WHEN "mean" THEN rowTotal[other] / size(rows[other])
    WHEN "baseline" THEN mean + rowBias[other] + columnBias[column] ELSE 0 END AS gap
  WITH other, w, gap ORDER BY round(1e9 * log(w)) DESC, other
  WITH collect([w, gap])[..$neighbors] AS nearest
  RETURN size(nearest) AS support, reduce(t = 0.0, x IN nearest | t + x[0]) AS weight,
    reduce(t = 0.0, x IN nearest | t + x[0] * x[1]) AS total
}
WITH item, CASE WHEN $of_users IS NULL THEN ratings ELSE support END AS support, weight, total,
  CASE WHEN $center = "mean" AND rows[row] <> [] THEN rowTotal[row] / size(rows[row])
    ELSE mean + rowBias[row] + columnBias[column] END AS own
WITH item, support, own + CASE WHEN weight = 0 THEN 0
  ELSE (total - CASE $center WHEN "none" THEN own * weight ELSE 0 END) / (weight + $prior)
  END AS rating
RETURN {{ item_id_text(item) }} AS item, {{ title(item) }} AS title,
  CASE WHEN rating < $scale[0] THEN $scale[0] WHEN rating > $scale[1] THEN $scale[1]
    ELSE rating END AS rating, support
