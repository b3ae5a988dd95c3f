"""Rating prediction from the most similar items."""

from dataclasses import dataclass

from .user_knn import UserKNN


@dataclass(frozen=True, kw_only=True)
class ItemKNN(UserKNN):
    """The user's ratings of the most similar items.

    This is user-knn with users and items in each other's place (Sarwar et al., 2001).

    >>> method = ItemKNN(neighbors=2, similarity="euclidean", shrink=0)
    >>> round(rated_toy.predict("U1", "I2", method)[0].rating, 6)
    4.523461
    """

    name = "item-knn"
    of_users = False
