// How long is the tail? Users and items by their number of likes, in bins that double.
:param {};
CALL () {
  MATCH {{ user(user) }}
  {{ likes(user) }}
  RETURN size(likes) AS degree, 1 AS users, 0 AS items
  UNION ALL
  MATCH {{ item(item) }}
  {{ fans(item) }}
  RETURN size(fans) AS degree, 0 AS users, 1 AS items
}
WITH users, items,
  CASE degree WHEN 0 THEN 0 ELSE toInteger(2 ^ floor(log(degree + 0.5) / log(2))) END AS least
RETURN least AS from, CASE least WHEN 0 THEN 0 ELSE 2 * least - 1 END AS to,
  sum(users) AS users, sum(items) AS items
ORDER BY from
