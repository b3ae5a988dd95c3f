"""What a kind of event means, going by its name."""

import re

# Words that may stand before or after a kind's own, and leave its meaning as it is.
_THINGS = (
    "(?:order|item|product|purchase|video|post|content|ad|user|customer|page|detail|screen|quick"
    "|request(?:ed)?|issued|created|processed|completed|approved){0,4}"
)
_AGAINST = (
    "(?:dislik|unlik|downvot|hat|unfavou?rit|unsubscrib|mut)(?:e|es|ed|ing)"
    "|(?:return|refund|reject|dismiss|block|unfollow|chargeback)(?:s|ed|ing)?"
    "|(?:partial|full)(?:ly)?(?:return|refund)(?:ed)?"
    "|cancel(?:s|l?ed|l?ation)?|hide|hidden|thumbs?down|votedown|swipeleft|negative(?:feedback)?"
    "|(?:not|un|dis)interested|nointerest|notliked|notforme|notrelevant|do(?:nt|not)(?:like|recommend|show)"
    "|退货|退款|取消订单|不喜欢|不感兴趣|点踩|踩|屏蔽"
)
_SHOWN = (
    "(?:recommendation|list|search|feed)?(?:impression|exposure)s?"
    "|(?:recommendation)?(?:shown|displayed|exposed|served|presented|suggested)"
    "|viewitemlist|productlistviewed|skip(?:s|ped)?|ignored?|notclicked"
    "|removed?from(?:cart|basket|wishlist)|(?:cart|basket|wishlist)remove|曝光|展示|展现"
)
_GLANCE = (
    "(?:view|click|visit|dwell|hover|scroll|open)(?:s|ed|ing|time)?|browsed?|pv|select|浏览|点击"
)
_FOR = (
    "(?:lik|lov|shar|sav|purchas|rat|upvot|subscrib|favou?rit)(?:e|es|ed)"
    "|(?:order|play|watch|listen|read|download|follow|bookmark|comment|review|rent|install|collect"
    "|checkout|checkin|cart|wishlist|transaction)(?:s|ed)?|buy|bought|fav|thumbs?up"
    "|add(?:ed)?to(?:cart|basket|bag|wishlist)|begincheckout|购买|下单|加购|加入购物车|收藏|点赞|分享|播放"
)


def default_kind_weight(kind: str) -> float:
    """-1 for a kind that plainly means no, 0 for one that only means shown, and otherwise 1.

    >>> [default_kind_weight(kind) for kind in ("Order Refunded", "ad_impression", "purchase")]
    [-1.0, 0.0, 1.0]
    """
    if kind in ("rated", "interacted"):  # Most stores have no other, and need compile no pattern.
        return 1.0
    if kind == "down" or _is_one_of(_AGAINST, kind):  # A vote, unlike `page_down`.
        return -1.0
    return 0.0 if _is_one_of(_SHOWN, kind) else 1.0


def is_glance(kind: str) -> bool:
    """Whether a kind means only looking, which does not take back an earlier dislike.

    >>> is_glance("page_view"), is_glance("review")
    (True, False)
    """
    return _is_one_of(_GLANCE, kind)


def is_usual_kind(kind: str) -> bool:
    """Whether a word is one by which logs commonly name what a user did.

    >>> is_usual_kind("add_to_cart"), is_usual_kind("Drama")
    (True, False)
    """
    return _is_one_of(f"{_FOR}|{_GLANCE}|{_SHOWN}|{_AGAINST}", kind)


def _is_one_of(names: str, kind: str) -> bool:
    letters = re.sub(r"[\W_]", "", kind.casefold())
    return bool(re.fullmatch(f"{_THINGS}(?:{names}){_THINGS}", letters))
