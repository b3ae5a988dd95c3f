// Takes the `chains` that end at each `item` two likes further, unless one has reached `goal`.
WITH collect([item, chains]) AS ends, max(item = goal) AS arrived
CALL (ends, arrived) {
  UNWIND CASE WHEN arrived THEN ends END AS end
  RETURN end[0] AS item, end[1] AS chains
  UNION ALL
  UNWIND CASE WHEN NOT arrived THEN ends END AS end
  WITH end[0] AS item, end[1] AS chains
  {{ to_fans(item, peer) }}
  UNWIND chains AS chain
  WITH peer, collect(chain + peer)[..$n] AS chains
  {{ to_likes(peer, item) }}
  UNWIND chains AS chain
  RETURN item, collect(chain + item)[..$n] AS chains
}
