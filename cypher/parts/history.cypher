// The likes of the user `me`, and the items that their list must not hold.
CALL (me{{ scope }}) {
  {{ seen(me, item) }}
  RETURN {{ hidden }} AS hidden,
    collect(CASE WHEN weight > 0 THEN {item: item, value: weight} END) AS history
}
