// What other people went on to after the latest items of the history.
// Rank the history from the latest item back. A cart comes after the user's own events.
CALL (me, history{{ scope }}) {
  {{ seen(me, item, moments) }}
  UNWIND moments AS moment
  RETURN item, null AS value, [0] + moment AS moment
  UNION ALL
  UNWIND history AS step
  RETURN step.item AS item, step.value AS value, [coalesce(step.place + 1, -1)] AS moment
}
WITH item, max(value) AS value, max(moment) AS moment WHERE value IS NOT NULL
WITH moment, collect({item: item, value: value}) AS tied ORDER BY moment DESC
WITH collect(tied)[..$recent] AS latest
UNWIND range(0, size(latest) - 1) AS k
WITH latest[k] AS tied, reduce(n = 0, some IN latest[..k] | n + size(some)) AS later
WHERE later < $recent
UNWIND tied AS step
WITH step.item AS item, step.value AS value, later + (size(tied) + 1) / 2.0 AS rank
// Find who else had each item, and when. Its latest $visits stand for all of them.
CALL (item{{ scope }}) {
  {{ seen_by(item, peer, moments) }}
  WITH peer, weight, moments WHERE weight > 0
  RETURN collect({peer: peer, weight: weight, moments: moments}) AS fans, sum(weight) AS degree
}
WITH *, COLLECT { UNWIND fans AS fan UNWIND fan.moments AS moment
  RETURN moment[0] AS time ORDER BY time DESC } AS times WHERE degree > 0
WITH *, coalesce(times[$visits - 1], times[-1]) AS since
WITH fans, rank, since, value / rank ^ $recency / (degree + 1) ^ $item_penalty
  * size(times) / size([time IN times WHERE time >= since]) AS value
UNWIND fans AS fan
WITH fan.peer AS peer, sum(rank ^ -0.3) AS shared, collect({value: value * fan.weight,
  moments: [moment IN fan.moments WHERE moment[0] >= since]}) AS visits
WHERE (me IS NULL OR peer <> me) AND any(visit IN visits WHERE visit.moments <> [])
// Put each of those users' likes in order, and go on, or back, from each visit.
CALL (peer{{ scope }}) {
  {{ seen(peer, item, moments) }}
  UNWIND CASE WHEN weight > 0 THEN moments END AS moment
  WITH moment, collect([item, weight]) AS likes, sum(1.0 * weight / size(moments)) AS degree
  ORDER BY moment
  RETURN collect(moment) AS moments, collect(likes) AS timeline, sum(degree) AS degree
}
WITH visits, moments, timeline, shared ^ $similarity / degree ^ $user_penalty AS trust
UNWIND visits AS visit
UNWIND [k IN range(0, size(moments) - 1) WHERE moments[k] IN visit.moments] AS k
UNWIND [gap IN range(-$window, $window) WHERE k + gap >= 0] AS gap
WITH timeline[k + gap] AS likes, trust * visit.value * CASE WHEN gap > 0 THEN gap ^ -$distance
  WHEN gap < 0 THEN $backward * abs(gap) ^ -$distance ELSE (1 + $backward) / 2 END AS value
UNWIND likes AS like
WITH like[0] AS item, sum(value * like[1]) AS value
{{ fans(item) }}
WITH item, value / ({{ degree(fans) }} + 1) ^ $beta AS score
