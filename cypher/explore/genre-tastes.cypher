// Which genres does a user like, and which dislike?
:param {user: "196"};
{{ part(tastes) }}
RETURN name AS genre, likes, dislikes ORDER BY likes DESC, genre
