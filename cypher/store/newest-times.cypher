// The times of the newest events, in epoch milliseconds: a twentieth of them, and four more.
// They show whether a half-life should count from the very newest. $until is --as-of.
:param {until: 1e18};
MATCH (:User)-[e:RATED]->(:Item)
WITH CASE WHEN e.time IS :: ZONED DATETIME THEN e.time END AS time
WITH time.epochMillis AS time WHERE time <= $until
WITH time ORDER BY time DESC
WITH collect(time) AS times
RETURN size(times) AS timed, times[..size(times) / 20 + 4] AS newest
