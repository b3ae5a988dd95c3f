// User-based collaborative filtering: what the users with the most similar likes liked.
WITH sqrt(reduce(total = 0.0, step IN history | total + step.value ^ 2)) AS norm
UNWIND history AS step
WITH step.item AS item, step.value / norm AS value
{{ fans(item) }}
WITH fans, value / {{ damping(fans) }} AS value
{{ each(fans, peer) }}
WITH peer, sum(value * {{ weight }}) AS overlap WHERE me IS NULL OR peer <> me
{{ likes(peer) }}
WITH peer, likes, overlap / sqrt({{ squares(likes) }}) AS cosine
WHERE any(like IN likes WHERE NOT {{ node_of(like) }} IN hidden)
WITH likes, cosine ORDER BY round(1e9 * log(cosine)) DESC, {{ user_id_text(peer) }}
LIMIT coalesce($neighbors, 2147483647)
{{ each(likes, item) }}
WITH item, sum(cosine * {{ weight }}) AS score
