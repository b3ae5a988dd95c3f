// $seconds, or else the time that a fiftieth of the events took of late, and at least a day.
coalesce($seconds, [span IN [
  k IN [CASE WHEN events < 2000 THEN events / 4 WHEN events < 25000 THEN 500 ELSE events / 50 END]
  | times[-1 - k] - times[-1 - 2 * k]] WHERE span > 86400][0], 86400.0)
