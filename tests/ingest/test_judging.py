"""Roles are checked against the values: what is clear is used, and the rest is asked about."""

import random
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recgraph import Recommender
from recgraph.errors import InputError
from recgraph.ingest import read_sources

from ..graphs import contents, loaded
from .advice import attempt, attributes, brief, commands, write

pytestmark = pytest.mark.usefixtures("cli")


def rows(pattern, size=24):
    """Lines from a function of the line's number."""
    return "\n".join(pattern(n) for n in range(size))


CLEAR = {
    "a rating by a longer name": (
        "User_Id,Place_Id,Place_Ratings\n1,10,1\n2,10,5",
        ["rating"],
        ["1 10 1", "2 10 5"],
    ),
    "an item's average is no rating": (
        "user,item,average_rating\nu,a,2.1",
        ["rating"],
        ["u a -"],
    ),
    "a kind by its values, and the finer time": (
        """user_id,item_id,event_date,event_timestamp,what
        u,a,2025-01-20,2025-01-20 10:00:00,view_item
        u,a,2025-01-20,2025-01-20 10:05:00,purchase""",
        ["kind", "time"],
        ["u a purchase 2025-01-20 10:05:00", "u a view_item 2025-01-20 10:00:00"],
    ),
    "a time by its values": (
        "user,item,wann,birth date\nu,a,2025-01-20,1990-05-05",
        ["time"],
        ["u a 2025-01-20 00:00:00"],
    ),
    "a date beside a time of day": (
        "user,item,Time,Date\nu,a,18:30,2025-01-20",
        ["time"],
        ["u a 2025-01-20 18:30:00"],
    ),
    "a product before the shop's location": (
        "customer,Location,product_name\nu,High Street,Mug",
        [],
        ["u Mug"],
    ),
    "spaces in the names of a file with tabs": (
        "Name\tCustomer email\tLine item name\tOrder date\n#1\ta@example.org\tClay mug\t2025-02-03",
        [],
        ["a@example.org Clay mug"],
    ),
    "names in Chinese": (
        "用户ID,商品编号,评分,购买数量,下单时间,订单号\n甲,茶,4,2,2025年1月20日,7",
        ["rating", "count", "time", "basket"],
        ["甲 茶 4 2 2025-01-20 00:00:00 7"],
    ),
    "nobody": (
        "session_id;user_id;item_id\n1;NA;a\n2;NA;b\n3;NA;c\n4;77;a",
        [],
        ["(guest) 1 a", "(guest) 2 b", "(guest) 3 c", "77 a"],
    ),
    "one NA among real ids": ("session,user,item\n1,NA,a\n2,77,a", [], ["77 a", "NA a"]),
    "no header, with a kind and a time": (
        "11,501,1600000000,buy\n12,501,1600000060,view",
        ["kind", "rating", "time"],
        ["11 501 buy - 2020-09-13 12:26:40", "12 501 view - 2020-09-13 12:27:40"],
    ),
    "no header, with counts of plays": (
        "u\ta\t1\nu\tb\t2\nv\ta\t340",
        ["rating", "count"],
        ["u a - 1", "u b - 2", "v a - 340"],
    ),
    "a count beside a decimal comma": (
        "user;item;rating;quantity\nu;a;4,5;1\nv;a;5;1.200",
        ["rating", "count"],
        ["u a 4.5 1", "v a 5 1200"],
    ),
    "a line's id is no item": (
        "order_item_id,order_id,customer_id,product_name\n1,7,u,Mug\n2,7,u,Jug",
        [],
        ["u Jug", "u Mug"],
    ),
    "nor is an id that no two rows share": (
        "sold_item_id,customer_id,product_name\n1,u,Mug\n2,u,Jug\n3,v,Mug\n4,v,Jug",
        [],
        ["u Jug", "u Mug", "v Jug", "v Mug"],
    ),
    "no header, with ISBNs that could be times": (
        "31,1400000105,2\n32,1400000111,5",
        ["rating"],
        ["31 1400000105 2", "32 1400000111 5"],
    ),
    "ratings in words": ("user,item,rating\nu,a,Up\nv,a,down", ["rating"], ["u a 1", "v a 0"]),
    "no header, with verdicts": ("u1,i1,true\nu2,i1,false", ["rating"], ["u1 i1 1", "u2 i1 0"]),
    "a flag that is no verdict": (
        "user,item,gift\nu,a,yes\nv,a,no",
        ["rating"],
        ["u a -", "v a -"],
    ),
    "a product beside its finer sku": (
        "order,user,product_id,sku\n1,u,5,5-S\n2,v,5,5-M\n3,v,6,6-S\n4,u,6,6-M",
        [],
        ["u 5", "u 6", "v 5", "v 6"],
    ),
    "plays of an artist beside a track": (
        "user,artist,top_track_id,plays\nu,A,1,9\nv,A,2,8\nu,B,3,7\nv,B,4,6",
        ["count"],
        ["u A 9", "u B 7", "v A 8", "v B 6"],
    ),
    "the rate of an invoice": (
        "InvoiceNo,Customer,Item,Qty,Rate,Amount\n1,u,a,2,30,60\n2,v,b,1,4,4",
        ["rating", "count"],
        ["u a - 2", "v b - 1"],
    ),
    "stars called a rate": ("user,item,qty,rate\nu,a,2,4", ["rating", "count"], ["u a 4 2"]),
}


@pytest.mark.parametrize("case", CLEAR)
def test_what_is_clear_is_used(tmp_path, case):
    text, fields, expected = CLEAR[case]
    write({"log.csv": text})
    assert brief(contents(loaded("log.csv")), *fields) == expected


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("user_id,age,gender,favorite_movie_id\n1,30,F,7\n2,41,M,8", "users"),
        ("product_id,name,last_order_id\n1,Mug,7\n2,Jug,8", "items"),
        ("product_id,name,sort_order_id\n1,Mug,0\n2,Jug,0", "items"),
    ],
)
def test_an_attribute_that_is_named_like_an_id_makes_no_events(text, side):
    write({"table.csv": text})
    store = contents(loaded("table.csv"))
    assert (brief(store), sorted(attributes(store, side))) == ([], ["1", "2"])


def test_a_vote_down_is_a_dislike_as_a_kind_too():
    write({"log.csv": "user,item,vote\nu,a,up\nv,a,Down"})
    assert "down=-1" in attempt("load log.csv --column kind=vote")[1]


# A file, words of its refusal, some fields, and the first events that the first advice gives.
DOUBTFUL = {
    "-1 for not rated": (
        "user,item,rating\n1,20,-1\n2,20,9\n2,0,7",
        "-1 stands apart",
        ["rating"],
        ["1 20 -", "2 0 7", "2 20 9"],
    ),
    "a rare -1": (
        "user,item,rating\n" + rows(lambda n: f"u{n},a,{-1 if n == 1 else 1 + n % 5}", 2000),
        "-1 stands apart",
        ["rating"],
        ["u0 a 1", "u1 a -"],
    ),
    "0 for not rated": (
        "user,item,rating\n" + rows(lambda n: f"{n},0,{0 if n % 2 == 0 else 5 + n % 5}"),
        "0 stands apart",
        ["rating"],
        ["0 0 -", "1 0 6"],
    ),
    "counts under the name of a rating": (
        "user,item,score\n" + rows(lambda n: f"u{n},a,{1 if n else 9}"),
        "4% of the events likes",
        ["rating", "count"],
        ["u0 a - 9"],
    ),
    "ids under the name of a rating": (
        "user,item,rate\nu,a,7000001\nv,a,7000002",
        "look like ids",
        ["rating"],
        ["u a -"],
    ),
    "a rating under no usual name": (
        "user,item,note\nu,a,1\nv,a,5",
        "'note' ('1', '5') could be the rating",
        ["rating"],
        ["u a 1", "v a 5"],
    ),
    "a label": ("user,item,label\nu,a,0\nv,a,1", "could be the rating", ["rating"], ["u a 0"]),
    "true and false, beside a count": (
        "user,item,plays,is_recommended\nu,a,3,False\nv,a,1,True",
        "could be the rating",
        ["rating", "count"],
        ["u a 0 3", "v a 1 1"],
    ),
    "up and down": ("user,item,how\nu,a,down\nv,a,up", "be the rating", ["rating"], ["u a 0"]),
    "a flag for returns": (
        "user,item,is_returned\nu,a,0\nv,a,1",
        "could be the kind",
        ["kind", "rating"],
        ["u a interacted -", "v a returned -"],
    ),
    "a rating beside a quantity": (
        "user,item,quantity,satisfaction\nu,a,3,2\nv,a,1,5",
        "could be the rating",
        ["rating", "count"],
        ["u a 2 3"],
    ),
    "no header, with small counts": (
        rows(lambda n: f"u{n},i{n % 5},{(1, 1, 1, 2, 2, 7)[n % 6]}"),
        "17% of the events likes",
        ["rating", "count"],
        ["u0 i0 - 1"],
    ),
    "no header, with times or ISBNs before other ids": (
        "31,1400000105,77\n32,1400000111,95",
        "--column user=1 --column item=2",
        [],
        ["31 77"],
    ),
    "hotels in a location": (
        "user,hotel_id,location_id\n" + rows(lambda n: f"u{n % 5},h{n % 6},{n % 2}"),
        "'hotel_id' is too",
        [],
        ["u0 h0", "u0 h2"],
    ),
    "students of an account": (
        "student_id,account_id,course_id\n" + rows(lambda n: f"s{n % 6},{n % 2},c{n % 5}"),
        "'student_id' is too",
        [],
        ["s0 c0"],
    ),
    "tracks of an artist": (
        "user,artist_id,track_id,plays\n" + rows(lambda n: f"u{n % 5},{n % 2},t{n % 6},2"),
        "'track_id' is too",
        [],
        ["u0 t0", "u0 t2"],
    ),
    "the numbers of an order's lines": (
        "order,item_no,user,product_id\n" + rows(lambda n: f"{n // 2},{1 + n % 2},u,p{n % 7}"),
        "'product_id' is too",
        [],
        ["u p0"],
    ),
    "baskets of true and false": (
        "TransactionID,milk,tea\n0,True,False\n1,True,True",
        "--loader matrix",
        ["rating"],
        ["0 milk -", "1 milk -", "1 tea -"],
    ),
    "a status": (
        "user,item,status\nu,a,cancelled\nv,a,done\nw,a,done",
        "could be the kind",
        ["kind"],
        ["u a cancelled"],
    ),
    "words under the name of a rating": (
        "user,item,rating\nu,a,PG\nv,a,R",
        "'PG' is not a number",
        ["rating"],
        ["u a -"],
    ),
    "nobody, with no sessions": (
        "user,item\n7,a\n" + rows(lambda n: f"unknown,i{n}", 5),
        "'unknown' is the user of about 83%",
        [],
        ["7 a"],
    ),
    "customer 0": (
        "order,user,item\n1,7,a\n" + rows(lambda n: f"{n},0,a"),
        "'0' is the user",
        [],
        ["(guest) 0 a"],
    ),
    "times in second place": (
        "1,2020-03-01T10:00:01Z,900000101,0\n2,2020-03-02T11:00:00Z,900000102,0",
        "column 2 looks like times",
        ["rating", "time"],
        ["1 900000101 - 2020-03-01 10:00:01"],
    ),
    "a category in third place": (
        "11,501,7000001,1600000000\n12,502,7000002,1600000060",
        "nothing shows what column 3 is",
        ["rating", "time"],
        ["11 501 - 2020-09-13 12:26:40"],
    ),
    "items before users": (
        "B000K2PJ4K,A1BCDEFGHIJKL,5.0,1600000000",
        "items seem to come before",
        ["rating"],
        ["A1BCDEFGHIJKL B000K2PJ4K 5"],
    ),
    "unknown names": ("who,what,stars\nu1,i1,4", "no column looks like", ["rating"], ["u1 i1 4"]),
    "unknown names throughout": (
        "who,what,x,y\nu1,i1,4,1600000000\nu2,i1,2,1600000060",
        "no column looks like",
        ["rating", "time"],
        ["u1 i1 4 2020-09-13 12:26:40"],
    ),
    "places among coordinates": (
        "0\t2010-10-19T23:55:27Z\t30.23\t-97.79\t22847\n"
        "1\t2010-10-18T22:17:43Z\t30.26\t-97.74\t420",
        "column 2 looks like times",
        ["rating"],
        ["0 22847 -"],
    ),
    "usual names as data": (
        "u1\t2009-05-04T23:08:57Z\tDeep Dish\tTrack 1\n"
        "u2\t2009-05-04T13:54:10Z\tDeep Dish\tTrack 2",
        "column 2 looks like times",
        [],
        ["u1 Track 1"],
    ),
    "a frame's index and numbers": (
        ",0,1,2\n0,15,131,4\n1,18,117,2",
        "no header",
        ["rating"],
        ["15 131 4"],
    ),
    "one's own ratings beside averages": (
        "Book Id,Title,My Rating,Average Rating\n1037,Salt,2,4.1",
        "no column looks like the user",
        ["rating"],
        ["me 1037 2"],
    ),
    "no names": ("ann,apple\nbob,pear", "Its first row", [], ["ann apple", "bob pear"]),
    "a history in a cell": (
        "1\tU1\t11/14/2019 9:00:00 AM\tN1 N2 N3\tN4-1 N5-0\n"
        "2\tU2\t11/14/2019 9:30:00 AM\tN2 N4\tN1-0",
        "looks like lists",
        ["rating", "time", "position"],
        ["U1 N1 - - 1", "U1 N2 - - 2", "U1 N3 - - 3", "U2 N2 - - 1", "U2 N4 - - 2"],
    ),
    "a history under a header": (
        "user,history\nu,\"['b', 'a']\"\nv,[]",
        "no column looks like the item",
        ["position"],
        ["u a 2", "u b 1"],
    ),
    "one person's export": (
        "Date,Name,Year,Rating\n2024-01-20,Salt Roads,1999,4.5\n2024-01-21,Iron Tide,2004,2",
        "no column looks like the user",
        ["rating", "time"],
        ["me Iron Tide 2 2024-01-21 00:00:00", "me Salt Roads 4.5 2024-01-20 00:00:00"],
    ),
    "users by items": (
        "user,Salt Roads,Iron Tide,Big\nann,5,,3\nbob,4,1,0",
        "no column looks like the item",
        ["rating"],
        ["ann Big 3", "ann Salt Roads 5", "bob Iron Tide 1", "bob Salt Roads 4"],
    ),
    "lists of numbers": ("1 7 8 9\n2 7\n3 8 9", "from 2 to 4 fields", [], ["1 7", "1 8", "1 9"]),
    "a day or a month": (
        "user,item,time\nu,a,01/02/2024",
        "day and month",
        ["time"],
        ["u a 2024-02-01 00:00:00"],
    ),
    "spreadsheet days": (
        "user,item,viewed_at\nu,a,45323",
        "may be spreadsheet days",
        ["time"],
        ["u a 2024-02-01 00:00:00"],
    ),
    "thousands": ('user,item,count\nu,a,"1,234"', "decimal mark", ["count"], ["u a 1234"]),
    "a bad row": ("user,item,rating\nu,a,4\nv,a,x", "not a number", ["rating"], ["u a 4"]),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_refusal_has_commands_that_work_and_the_first_is_right(case):
    text, words, fields, expected = DOUBTFUL[case]
    write({"my log.csv": text})
    store, output = attempt("load 'my log.csv'")
    assert store is None and words in output
    stores = [attempt(command) for command in commands(output)]
    assert [printed for store, printed in stores if store is None] == []
    assert brief(stores[0][0], *fields)[: len(expected)] == expected


def test_advice_keeps_the_options_that_were_given(cli):
    write({"log.csv": "buyer;thing;rating\nu;a;-1\nv;a;9"})
    refusal = cli("load log.csv --column item=thing --db 'my shop.duckdb' --replace", 1).output
    cli(commands(refusal)[0])
    assert brief(contents(Recommender("my shop.duckdb")), "rating") == ["u a -", "v a 9"]
    with pytest.raises(InputError, match="use missing='rating=-1'"):
        loaded("log.csv", columns={"item": "thing"})


def test_naming_two_columns_leaves_the_others_their_roles():
    write({"log.csv": "a,u,4,1600000000"})
    store = contents(loaded("log.csv", columns={"user": 2, "item": 1}))
    assert brief(store, "rating", "time") == ["u a 4 2020-09-13 12:26:40"]


def test_missing_holds_for_events_and_spares_ids_of_digits():
    write(
        {
            "log.csv": "user,item,rating,time\n0,0,0,never\n1,0,4,2024-01-01",
            "log.toml": '[[table]]\nfile = "log.csv"\nmissing = [0, "never"]',
        }
    )
    expected = ["0 0 - -", "1 0 4 2024-01-01 00:00:00"]
    for rec in (loaded("log.toml"), loaded("log.csv", missing=[0, "never"])):
        assert brief(contents(rec), "rating", "time") == expected


def test_a_load_ends_with_lines_that_a_person_can_check(cli):
    write({"log.csv": "user,item,title,stars,date,shop\nu,a,Up,2,2024-01-01,x\nv,a,Up,5,,x"})
    result = cli("load log.csv --db s.duckdb")
    assert "rating=stars, time=date, title=title. Not used: shop." in result.stderr
    *_, first, second, last = result.stdout.splitlines()
    assert first == "  User u gave item a (Up) a rating of 2, on 2024-01-01."
    assert second == "  User v gave item a (Up) a rating of 5."
    assert last == "Try: recgraph recommend v --db s.duckdb"
    assert '"repeats_merged"' in cli("load log.csv --format json").stdout


NAMES = {
    "user": ["user_id", "Customer", "用户编号", "web_visitor_id", "x1"],
    "item": ["item_id", "SKU", "商品ID", "Lineitem sku", "x2"],
    "rating": ["rating", "Place_Ratings", "评分", "note", "x3"],
    "time": ["timestamp", "viewed_at", "下单时间", "wann", "x4"],
    "kind": ["event", "event_name", "行为类型", "what", "x5"],
}


@settings(max_examples=60)
@given(st.data())
def test_renamed_reordered_or_unheaded_columns_give_the_right_store_or_a_refusal(data):
    chance = random.Random(data.draw(st.integers(0, 999)))
    others = data.draw(st.sets(st.sampled_from(["rating", "time", "kind"])))
    order = data.draw(st.permutations(["user", "item", *sorted(others)]))
    has_header = data.draw(st.booleans())
    # With no header, nothing but their order tells two columns of bare numbers apart.
    may_be_bare = has_header or order.index("user") < order.index("item")
    prefixes = data.draw(st.sampled_from([("u", "i"), ("", "")][: 1 + may_be_bare]))
    as_text = data.draw(st.sampled_from([str, lambda t: f"{(t - datetime(1970, 1, 1)).days}00000"]))
    events = []
    for user, item in chance.sample([(u, i) for u in range(1, 15) for i in range(1, 60)], 40):
        moment = datetime(2020, 1, 1) + timedelta(days=chance.randrange(900))
        kind = chance.choice(["view", "purchase", "refund"])
        values = f"{prefixes[0]}{user}", f"{prefixes[1]}{item}", chance.randint(1, 5)
        events.append(dict(zip(NAMES, (*values, as_text(moment), kind), strict=True)))
    events = [{role: event[role] for role in order} for event in events]
    lines = [[data.draw(st.sampled_from(NAMES[role])) for role in order]] if has_header else []
    lines += [event.values() for event in events]
    write({"log.csv": "\n".join(",".join(map(str, line)) for line in lines)})
    try:
        found = read_sources(["log.csv"], may_ask=True).dataset.events.to_pylist()
    except InputError:
        assert order[:2] != ["user", "item"] or has_header
        return

    def meant(event):
        time = event.get("time")
        if time and time.isdigit():
            time = datetime(1970, 1, 1) + timedelta(seconds=int(time))
        kind = event.get("kind", "rated" if "rating" in event else "interacted")
        return event["user"], event["item"], event.get("rating"), str(time), kind, 1

    assert sorted(
        (e["user"], e["item"], e["rating"], str(e["time"]), e["kind"], e["count"]) for e in found
    ) == sorted(map(meant, events))
