// PersonalRank: a random walk that keeps restarting at the history. It needs no plugin.
MATCH {{ item(item) }}
{{ fans(item) }}
WITH item, fans WHERE size(fans) > 0
WITH collect(item) AS items, collect(fans) AS crowds
CALL (crowds) { // Number the users and the items, and list each one's neighbours by number.
  UNWIND range(0, size(crowds) - 1) AS i
  {{ each(crowds[i], peer) }}
  WITH peer, collect({{ entry(i) }}) AS likes
  RETURN collect(likes) AS of_users
}
CALL (of_users) {
  UNWIND range(0, size(of_users) - 1) AS u
  {{ each(of_users[u], i) }}
  WITH i, collect({{ entry(u) }}) AS fans ORDER BY i
  RETURN collect(fans) AS of_items
}
// From a user, the walk has made one hop when it reaches the history.
WITH *, [step IN history | step.item] AS starts, CASE WHEN me IS NULL THEN 1 ELSE $alpha END
  * (1 - $alpha) / reduce(total = 0.0, step IN history | total + step.value) AS share
WITH items, of_users, of_items, [item IN items | CASE WHEN item IN starts
  THEN share * [step IN history WHERE step.item = item][0].value ELSE 0.0 END] AS restart
{{ either(steps, walk-for-steps, walk-to-the-end) }}
WITH *, [{neighbors: of_items, restart: restart}, {neighbors: of_users, restart: []}] AS sides
// Each node holds its visits over its degree. The sides take turns to sum their neighbours,
// and `state` has the last two turns. Reading a label in each lets a time limit stop the walk.
WITH items, of_items, reduce(
  state = [[likes IN of_users | 0.0], [i IN range(0, size(items) - 1)
    | start * restart[i] / {{ degree(of_items[i]) }}]],
  side IN [turn IN range(1, 2 * rounds) | sides[turn % 2]]
  | [state[1], [k IN range(0, size(state[0]) - 1) | (1 - overshoot) * state[0][k] + overshoot
    * (coalesce(side.restart[k], 0.0) + $alpha * reduce(total = 0.0, j IN side.neighbors[k]
      | total + state[1][{{ node_of(j) }}] * {{ weight_of(j) }})) / {{ degree(side.neighbors[k]) }}],
    labels(items[0])])[1] AS visits
UNWIND range(0, size(items) - 1) AS i
WITH items[i] AS item, visits[i] * {{ degree(of_items[i]) }} ^ (1 - $beta) AS score
