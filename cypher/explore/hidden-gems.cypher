// Which items did few people see, and nearly all of those like?
:param {min_people: 5, max_people: 50, n: 10};
MATCH {{ item(item) }}
CALL (item) {
  {{ seen_by(item, user, rating) }}
  RETURN count(user) AS people, count(CASE WHEN weight > 0 THEN 1 END) AS likes,
    round(avg(rating), 9) AS mean_rating
}
WITH item, people, likes, mean_rating WHERE $min_people <= people <= $max_people
// One more like and one more dislike are counted, so that 5 of 5 does not beat 39 of 40.
WITH *, (likes + 1.0) / (people + 2) AS approval
RETURN {{ item_id_text(item) }} AS item, {{ title(item) }} AS title, people, likes, approval,
  mean_rating
ORDER BY approval DESC, item LIMIT $n
