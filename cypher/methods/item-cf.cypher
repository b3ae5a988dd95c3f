// Item-based collaborative filtering over all neighbours. With no pruning, the sum over the
// history can be taken at each user, and no pair of items is ever formed.
{{ part(set-out) }}
{{ fans(item) }}
WITH item, fans, value / ({{ squares(fans) }} + $shrink) ^ (1 - $hot) AS value,
  NOT item IN hidden AS may_be_listed
{{ each(fans, peer) }}
WITH peer, sum(value * {{ weight }}) AS value,
  collect(CASE WHEN may_be_listed THEN [item, value * {{ weight }} * {{ weight }}] END) AS own
{{ likes(peer) }}
WITH likes, value, own, {{ damping(likes) }} AS damping
// An item is not its own neighbour, so what it sent to itself is taken off again.
CALL (likes, value, own, damping) {
  {{ each(likes, item) }}
  RETURN item, value * {{ weight }} / damping AS gain, null AS loss
  UNION ALL
  UNWIND own AS sent
  RETURN sent[0] AS item, null AS gain, sent[1] / damping AS loss
}
WITH item, sum(gain) AS gain, sum(loss) AS loss WHERE gain - loss > 1e-12 * gain
{{ fans(item) }}
WITH item, (gain - loss) / ({{ squares(fans) }} + $shrink) ^ $hot AS score
