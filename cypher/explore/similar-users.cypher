// Whose likes are most like a user's, by cosine?
:param {user: "196", n: 10};
MATCH {{ user(me, $user) }}
{{ likes(me) }}
WITH me, likes, size(likes) AS mine
{{ each(likes, item) }}
WITH me, mine, item
{{ to_fans(item, peer) }}
WITH me, mine, peer, count(*) AS shared WHERE peer <> me
{{ likes(peer) }}
RETURN {{ user_id_text(peer) }} AS user{{ user_title_column(peer) }},
  shared, size(likes) AS likes, shared / sqrt(mine * size(likes)) AS cosine
ORDER BY round(cosine, 12) DESC, user LIMIT $n
