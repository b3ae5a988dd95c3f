// How PersonalRank reaches an error of $tol: by successive over-relaxation (Young, 1950).
WITH *, 1 AS start, 2 / (1 + sqrt(1 - $alpha ^ 2)) AS overshoot // It saves most of the rounds.
WITH *, 1 + toInteger(log($tol / 30) / log(overshoot - 1)) AS rounds
