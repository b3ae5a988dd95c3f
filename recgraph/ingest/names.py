"""What the name of a column or a file suggests. The values have the last word."""

import re
from functools import cache, lru_cache

from ..data.kinds import default_kind_weight

# The usual names, best first. `id`, `no`, `code` and the like may follow an id's name.
_NAMES = {
    "user": "user customer reviewer visitor member client account buyer shopper viewer listener "
    "reader person player cust u 用户 客户 顾客 会员 买家 访客 读者",
    "item": "item movie product stock asin isbn sku book artist track song article film game anime "
    "business place venue location poi dish recipe content video post news app show prod i "
    "goods course restaurant hotel "
    "商品 物品 产品 电影 图书 书籍 歌曲 视频 文章 新闻 课程 菜品 宝贝",
    "rating": "rating ratings overall stars starrating score bookrating userrating rate "
    "评分 打分 星级 分数 评级",
    "count": "count quantity qty plays playcount listencount weight clicks views dwell units "
    "数量 次数 件数",
    "time": "time timestamp unixreviewtime datetime eventtime eventtimestamp createdat created "
    "invoicedate orderdate purchasedate eventdate reviewdate date ts reviewtime 时间 时间戳 日期",
    "kind": "kind event eventtype action behavior behaviour behaviortype interaction "
    "interactiontype activity type 行为 行为类型 事件 事件类型 操作 操作类型",
    "text": "text tag comment reviewtext review 评论 评论内容 评价内容 短评 标签",
    "basket": "basket order invoice transaction receipt playlist 订单 交易 发票 流水",
    "session": "session 会话",
    "position": "position pos sequence seq sequencenumber step 顺序",
    "title": "title movietitle booktitle itemtitle producttitle itemname productname moviename "
    "artistname name 标题 名称 书名 片名",
    "genres": "genres genre class 类型 类别 分类 流派",
    "friend": "friend follower followee target trustee user2 otheruser 好友 朋友",
    "related": "related relateditem similar similaritem otheritem item2 target",
    "weight": "weight strength similarity score 权重 相似度",
}
_IDS = ("user", "item", "friend", "related", "basket", "session")
_ENDINGS = ("id", "", "code", "no", "number", "key", "idx", "uuid", "编号", "编码", "号", "代码")
_ALSO = {
    "user": ("uid", "username", "用户名"),
    "item": ("iid", "aid", "parentasin", "货号"),
    "basket": ("cartid", "visitid", "billno"),
}
# With no ending, these as often say where an event took place, or something else about it.
_DOUBTFUL_ITEMS = "stock business place venue location content video post news app show"
# Each of these may stand for several users or items, as an artist does for their tracks.
_GROUPS = "account client artist business place venue location app show"
_LINE_OF_AN_ORDER = re.compile(
    r"\b(order|line|invoice|cart|basket|sales?) item (id|no|number|key)$"
)
_VERDICT = re.compile(
    r"(is |has |would )?(label|target|liked?|click(ed)?|recommend(ed)?|response|y"
    r"|(up ?)?voted?( up)?|thumbs?( up)?|satisfied|enjoyed|feedback)"
)
_OPINION = re.compile(
    r"\b(satisfaction|csat|nps|feedback|review|opinion|evaluation)( score)?$|满意度"
)
# Patterns for a name's words, joined by spaces, that suggest a role less surely than a usual name.
_NEAR = {
    "user": r"(.* )?(e ?mail( address)?|邮箱"
    r"|(user|customer|reviewer|member|buyer|client) (\w+ id|name)"
    r"|(anonymous|distinct|author|profile|student|subscriber|household) id)",
    "session": r"(user|web|visit) session",
    "rating": r"(.* )?(ratings?|stars|score)( value| given)?|.*(评分|打分|星级)",
    "count": r"(.* )?(quantity|qty)( ordered| sold| purchased)?|.*(数量|次数)",
    "time": r"(.* )?(time|timestamp|date|datetime|ts|when|day)( .*)?|.* (at|on)|.*(时间戳?|日期)",
    "kind": r"(.* )?(event|action|behaviou?r|interaction|activity)( name| type)?|.*行为",
    "title": r"(.* )?({item}|lineitem|series) (name|title)|.*({item})(名称?|标题)",
}
# A name with one of these words describes a user or an item, or sums up many events.
_NOT_OF_AN_EVENT = re.compile(
    r"\b(avg|average|mean|median|total|num|n|min|max|predicted|imdb|birth|dob|release[ds]?|"
    r"published|publication|launch|signup|sign|registered|registration|joined|join|since|expiry|"
    r"expires|ship\w*|deliver\w*|due|required|estimated|cancell?ed|first|last login|"
    r"stock|per|seller|vendor|supplier|type id|group id|segment id)\b"
    r"|平均|出生|注册|上映|库存"
)
# Numbers under these names are something other than ratings, counts and times.
_OTHER_NUMBERS = re.compile(
    r"\b(id|no|code|key|number|idx|index|rank|price|cost|amount|discount|tax|revenue|fee|age|year|"
    r"month|week|weekday|day|days|dow|hour|minute|quarter|season|episodes?|size|store|shop|channel|"
    r"device|platform|category|genre|gender|sex|region|country|zip|phone|page|version|fold|split|"
    r"line|level|tier|group|segment|cluster|duration|lat|lon|lng|latitude|longitude|helpful|"
    r"rate|unnamed 0)\b|id$|编号|价|金额|年龄|性别|序号"
)


@lru_cache(maxsize=2**14)
def squeezed(name: str) -> str:
    """A column's name without case, spaces, punctuation or RecBole's type.

    >>> squeezed(" User_ID "), squeezed("item_id:token")
    ('userid', 'itemid')
    """
    return re.sub(r"[\W_]", "", untyped(name).casefold())


def untyped(name: str) -> str:
    """A column's name without RecBole's `:token` and the like."""
    return re.sub(r":(token|float)(_seq)?\s*$", "", name).strip()


def words(name: str) -> str:
    """A name's words in lower case, with a space between them.

    >>> words("Place_Ratings"), words("items.productID")
    ('place ratings', 'items product id')
    """
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", untyped(name))
    return " ".join(re.findall(r"[^\W_]+", parted.casefold()))


@cache
def spellings(role: str) -> dict[str, int]:
    """The squeezed names that mean a role, each with its rank."""
    names = _NAMES[role].split()
    if role in _IDS:
        names = [w + ending for w in names for ending in _ENDINGS if len(w) > 1 or ending == "id"]
        names += _ALSO.get(role, ())
    return {name: rank for rank, name in enumerate(dict.fromkeys(names))}


def is_known(name: str) -> bool:
    """Whether a cell is a usual column name."""
    key = squeezed(name)
    return key == "id" or any(key in spellings(role) for role in _NAMES)


def is_usual(name: str, role: str) -> bool:
    """Whether a name is one of a role's usual ones."""
    return squeezed(name) in spellings(role)


def is_doubtful_item(name: str) -> bool:
    """Whether a name such as `Location` may mean the item, but only for want of a better."""
    return squeezed(name) in _DOUBTFUL_ITEMS.split()


@lru_cache(maxsize=2**14)
def is_near(name: str, role: str) -> bool:
    """Whether a longer name ends as one of a role's does.

    >>> is_near("Lineitem sku", "item"), is_near("Place_Ratings", "rating")
    (True, True)
    >>> is_near("average_rating", "rating"), is_near("product_category_id", "item")
    (False, False)
    """
    text = words(name)
    if _NOT_OF_AN_EVENT.search(text) or _LINE_OF_AN_ORDER.search(text):
        return False
    field = name.rpartition(".")[2]
    if role in _IDS and field != name and is_usual(field, role) and not is_doubtful_item(field):
        return True
    if role in _IDS and " " in text:
        last, last_two = text.split()[-1], "".join(text.split()[-2:])
        if last_two in spellings(role) or (role == "item" and last in ("sku", "asin", "isbn")):
            return True
    items = "|".join(_NAMES["item"].split())
    return role in _NEAR and bool(re.fullmatch(_NEAR[role].replace("{item}", items), text))


def suggests(name: str, role: str) -> bool:
    """Whether a name is a usual one for a role, or near to one."""
    return is_usual(name, role) or is_near(name, role)


def is_of_an_event(name: str) -> bool:
    """Whether a column of this name may differ from one event of a user and an item to the next."""
    return not _NOT_OF_AN_EVENT.search(words(name))


def is_other_number(name: str) -> bool:
    """Whether a name says that its numbers are neither ratings nor counts nor times."""
    return bool(_OTHER_NUMBERS.search(words(name)))


def may_be_group(name: str) -> bool:
    """Whether a name such as `artist_id` may stand for several users or items."""
    return subject(name) in _GROUPS.split()


def is_verdict(name: str) -> bool:
    """Whether a yes or a no under this name would say if the user liked the item."""
    return bool(_VERDICT.fullmatch(words(name)))


def is_opinion(name: str) -> bool:
    """Whether a name such as `satisfaction` is about what the user thought."""
    return bool(_OPINION.search(words(name)))


def flagged_kind(name: str) -> str | None:
    """The kind of dislike that a yes under this name would mean, if any.

    >>> flagged_kind("is_returned"), flagged_kind("is_gift")
    ('returned', None)
    """
    kind = re.sub(r"^(is|was|has) | flag$", "", words(name))
    return kind if default_kind_weight(kind) < 0 else None


def is_opaque(name: str) -> bool:
    """Whether a name says nothing, as `x1`, `V3` and `Column 2` do."""
    return bool(re.fullmatch(r"([a-z]|col|column|field|var|unnamed)?\d*", squeezed(name)))


def subject(name: str) -> str:
    """What a key or a file is about: its name in the singular, less any ending such as `id`.

    >>> [subject(each) for each in ("categoryID", "categories", "aisle_id", "Movies")]
    ['category', 'category', 'aisle', 'movie']
    """
    text = re.sub(r"(?<=..) ?(id|编号|编码)$| (code|no|number|key)$", "", words(name))
    return re.sub(r"(?<!s)s$", "", re.sub(r"(?<!mov)ies$", "y", text))
