// What have two users both seen, and did they agree?
:param {user: "196", other_user: "186"};
UNWIND [$user, $other_user] AS id
MATCH {{ user(user, id) }}
CALL (user) {
  {{ seen(user, item) }}
  RETURN item, CASE WHEN weight > 0 THEN "like" WHEN weight < 0 THEN "dislike" ELSE "seen" END
    AS verdict
}
WITH item, max(CASE WHEN id = $user THEN verdict END) AS mine,
  max(CASE WHEN id = $other_user THEN verdict END) AS theirs
WHERE mine IS NOT NULL AND theirs IS NOT NULL
RETURN {{ item_id_text(item) }} AS item, {{ title(item) }} AS title, mine AS user,
  theirs AS other_user, mine = theirs AS agree
ORDER BY agree DESC, user DESC, item
