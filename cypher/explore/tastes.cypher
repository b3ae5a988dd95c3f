// Which values of a relation, such as actors or brands, does a user like, and which dislike?
:param {user: "196", relation: "genre", n: 20};
{{ part(tastes) }}
RETURN name, likes, dislikes ORDER BY likes DESC, name LIMIT $n
