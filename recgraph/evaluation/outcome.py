"""What one method scored on each test case, and the figures that follow from that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..support.arrays import Array
from ..support.locks import own_property
from .metrics import Figures, interval, paired_p_value

_FOR_COLD_USERS = ("precision", "recall", "ndcg", "rmse")


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each array has a value a case: a user's list, one tested event, or one rating.

    `values` holds each measure, and under `rmse` the squared errors. A measure with no `weights`
    is a plain mean. The `headline` cases make the main figures. `others` are figures that belong
    to no one case, such as the coverage. `chosen` has the SPECs of the methods that ran.
    """

    users: Array
    warm: Array
    headline: Array
    values: dict[str, Array]
    weights: dict[str, Array]
    others: Figures
    chosen: tuple[str, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The cases of several folds or periods together, and the mean of their other figures."""

        def each_joined(columns: list[dict[str, Array]]) -> dict[str, Array]:
            return {name: np.concatenate([each[name] for each in columns]) for name in columns[0]}

        others: Figures = {}
        for name in dict.fromkeys(name for part in parts for name in part.others):
            known = [value for part in parts if (value := part.others.get(name)) is not None]
            others[name] = float(np.mean(known)) if known else None
        return cls(
            np.concatenate([part.users for part in parts]),
            np.concatenate([part.warm for part in parts]),
            np.concatenate([part.headline for part in parts]),
            each_joined([part.values for part in parts]),
            each_joined([part.weights for part in parts]),
            others,
            tuple(dict.fromkeys(spec for part in parts for spec in part.chosen)),
        )

    @own_property
    def record(self) -> Figures:
        """Every figure, with the 95% confidence interval of each measure."""
        record = dict(self.others)
        for name in self.values:
            record[name] = mean = self.figure(name)
            if name in _FOR_COLD_USERS:
                record[f"cold_{name}"] = self.figure(name, ~self.warm)
            if mean is not None and (reach := interval(self.by_user(name))) is not None:
                if name == "rmse":  # The interval is that of the squared error.
                    reach /= 2 * (mean or 1)
                record |= {f"{name}_low": max(0, mean - reach), f"{name}_high": mean + reach}
        record["users"] = len(np.unique(self.users[self.headline]))
        record["cold_users"] = len(np.unique(self.users[~self.warm]))
        return record

    def by_user(self, name: str) -> Array:
        """Each user's part in a measure's mean, scaled so that these average to it.

        One user's cases are not independent, so intervals and tests go by user.
        """
        if not self.headline.any():
            return np.zeros(0)
        values, weights = self._cases(name, self.headline)
        mean = np.average(values, weights=weights)
        _, which = np.unique(self.users[self.headline], return_inverse=True)
        excess = np.bincount(which, weights * (values - mean))
        parts: Array = mean + excess * len(excess) / weights.sum()
        return parts

    def p_value(self, other: "Outcome", name: str) -> float | None:
        """How often chance alone sets two methods this far apart, if they had the same cases."""
        if not np.array_equal(self.headline, other.headline):
            return None
        return paired_p_value(self.by_user(name), other.by_user(name))

    def figure(self, name: str, cases: Array | None = None) -> float | None:
        """One measure over a mask of the cases, by default over the headline ones."""
        cases = self.headline if cases is None else cases
        if not cases.any():
            return None
        values, weights = self._cases(name, cases)
        mean = float(np.average(values, weights=weights))
        return math.sqrt(mean) if name == "rmse" else mean

    def _cases(self, name: str, cases: Array) -> tuple[Array, Array]:
        return self.values[name][cases], self.weights.get(name, np.ones(len(cases)))[cases]
