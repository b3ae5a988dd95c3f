"""What the names in a graph suggest: which label is the users', which property a rating."""

import re
from collections.abc import Mapping

from ..errors import UsageError
from ..support.clock import parse_instant
from .survey import Summary
from .times import MIXED, unit_of

USERS = (
    "user customer person people member account client buyer shopper visitor viewer listener "
    "reader player reviewer student guest subscriber profile critic fan"
)
ITEMS = (
    "item product movie film book article track song album artist game show series video post "
    "business restaurant place venue recipe course app content sku repository"
)
EVENTS = (
    "rated rates rating review reviewed reviews purchase purchased purchases bought buys order "
    "ordered orders placed like liked likes watched watches viewed view views clicked click read "
    "listened listens played plays visited follows favorite favourite interacted booked enrolled "
    "starred bookmarked upvoted"
)
FRIENDS = "friend friends knows follows trusts connected"
#: Types that say who made an item and not who wanted it, with the name of the relation.
CREDITS = {
    "acted": "actor",
    "acts": "actor",
    "starred": "actor",
    "directed": "director",
    "produced": "producer",
    "wrote": "writer",
    "written": "writer",
    "authored": "author",
    "composed": "composer",
    "created": "creator",
    "published": "publisher",
    "supplies": "supplier",
    "sells": "seller",
}
_VALUES = {
    "rating": "rating stars star overall score grade",
    "count": "quantity qty count plays playcount times clicks views units weight",
    "time": "timestamp time datetime date ts at on when created since",
    "text": "text comment review summary body tag",
    "basket": "basket order invoice session transaction cart",
    "position": "position pos sequence seq step",
}
# A truth value of such a name is a rating of 1 or 0.
_VERDICTS = "liked like recommended recommend positive thumbs"
# Words that make a property about something else, as in `shippedDate` and `helpfulCount`.
_ASIDE = "required shipped ship delivered due updated modified expires end helpful useful votes"


def words(name: str) -> list[str]:
    """The words of a label, type or key, in lower case.

    >>> words("customerID"), words("ACTED_IN"), words("IMDBRating")
    (['customer', 'id'], ['acted', 'in'], ['imdb', 'rating'])
    """
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


def suggests(name: str, meaning: str) -> bool:
    """Whether a name has one of these words, or its plural."""
    known = meaning.split()
    return any(word in known or word.removesuffix("s") in known for word in words(name))


def credit_of(type_: str) -> str | None:
    """The relation that a type such as ACTED_IN stands for."""
    if words(type_) == ["starred"]:  # Unlike STARRED_IN, this is a user's bookmark.
        return None
    return next((CREDITS[word] for word in words(type_) if word in CREDITS), None)


def likely_key(value: str, properties: Mapping[str, Summary]) -> str | None:
    """The property that is most likely an event's rating, count, time or other value."""
    usual = _VALUES[value].split()

    def rank(key: str) -> tuple[int, int, int]:
        places = [usual.index(word) for word in words(key) if word in usual]
        return -properties[key].filled, min(places, default=len(usual)), len(key)

    fitting = [key for key in properties if _fits(value, key, properties[key])]
    return min((key for key in fitting if not suggests(key, _ASIDE)), key=rank, default=None)


def is_time(text: str) -> bool:
    """Whether both engines can read a text as a time."""
    try:
        parse_instant(text)
    except UsageError:
        return False
    return text.count(" ") <= 1


def _fits(value: str, key: str, summary: Summary) -> bool:
    is_temporal = all("DATE" in name and "LIST" not in name for name in summary.types)
    if value == "rating" and summary.types == ["BOOLEAN"]:
        return suggests(key, _VERDICTS)
    if not suggests(key, _VALUES[value]):
        return value == "time" and is_temporal
    if value == "time":
        if summary.is_numeric and summary.most is not None:
            return summary.most > 1e8 or unit_of(summary.most) == MIXED
        return is_time(summary.text) if summary.text else any("DATE" in t for t in summary.types)
    if value == "basket":
        return set(words(key)[1:]) <= {"id", "no", "number"} and not is_temporal
    if value == "text":
        return summary.types == ["STRING"] and words(key)[-1] in _VALUES["text"].split()
    return summary.is_numeric
