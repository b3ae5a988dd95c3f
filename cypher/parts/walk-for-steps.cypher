// How PersonalRank takes $steps plain steps. After an odd number, the last flow has not restarted.
WITH *, 1 / (1 - $alpha) ^ ($steps % 2) AS start, 1 AS overshoot, ($steps - 1) / 2 AS rounds
