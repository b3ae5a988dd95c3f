// The oldest time of an event, and the present from which age is counted, in epoch seconds.
CALL () {
  {{ events(user, item) }}
  WITH {{ event(time) }} AS time WHERE {{ happened }}
  WITH time ORDER BY time
  WITH collect(time) AS times, count(*) AS events
  WITH times, events, {{ half_life }} AS half_life,
    CASE WHEN events < 12 THEN events / 4 WHEN events < 60 THEN 3 ELSE events / 20 END AS few
  WITH times[0] AS oldest, times[-1] AS newest, half_life, times[-few - 1..]{{ as_of }} AS ends,
    1.0 * (times[-few - 1] - times[0]) / CASE WHEN events > few + 1 THEN events - few - 1 ELSE 1 END
    AS usual_gap
  // Where only a few events follow a long silence, as after a mistyped year, it is the present.
  WITH *, [k IN range(1, size(ends) - 1) WHERE ends[k] - ends[k - 1] > 10 * half_life
    AND ends[k] - ends[k - 1] > 10 * (size(ends) - k) * usual_gap] AS silences
  WITH *, ends[coalesce(silences[0], 0) - 1] AS present
  RETURN {{ returned }}
}
