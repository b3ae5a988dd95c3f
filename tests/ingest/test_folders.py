"""A folder is read as a whole, and shipped descriptions know their files. All rows are made up."""

import json

import pandas as pd
import pytest

from recgraph import Recommender
from recgraph.errors import InputError

from ..graphs import contents, loaded
from .advice import attempt, attributes, brief, commands, write

pytestmark = pytest.mark.usefixtures("cli")

RATINGS = "user_id,book_id,rating\n1,1,5\n2,2,4"
GA4 = {"event_timestamp": "1700000000000000", "user_pseudo_id": "12.34", "user_id": None}
MUG = {"item_id": "MUG", "item_name": "Mug", "quantity": "2", "item_params": []}


def records(*rows):
    return "\n".join(map(json.dumps, rows))


# The files, some fields, the events, and the items' attributes.
FOLDERS = {
    "the key that the events use": (
        {
            "ratings.csv": RATINGS,
            "books.csv": "isbn,book_id,title\n111000111,1,Salt\n2220002,2,Tide",
        },
        [],
        ["1 1", "2 2"],
        {"1": {"isbn": 111000111, "title": "Salt"}, "2": {"isbn": 2220002, "title": "Tide"}},
    ),
    "a key under another name": (
        {"ratings.csv": RATINGS, "books.csv": "id,book_id,title\n1,276,Salt\n2,300,Tide"},
        [],
        ["1 1", "2 2"],
        {"1": {"book_id": 276, "title": "Salt"}, "2": {"book_id": 300, "title": "Tide"}},
    ),
    "side tables": (
        {
            "rating.csv": "user_id,anime_id,rating\n1,1,8",
            "anime.csv": "anime_id,name,type,rating\n1,Moons,TV,8.5",
            "cuisines.csv": "anime_id,studio\n1,Ash\n1,Elm",
            "users.csv": "User-ID,Location,Age\n1,Leeds,30",
            "staff.csv": "id,name\n1,Ann",
            "notes.txt": "Exported on Monday.",
            "about.json": '{\n"title": "Anime"\n}',
        },
        ["rating"],
        ["1 1 8"],
        {"1": {"title": "Moons", "type": "TV", "rating": 8.5, "studio": ["Ash", "Elm"]}},
    ),
    "no headers": (
        {"ratings.dat": "1::7::4::1600000000", "movies.dat": "7::Up (2009)::A|B"},
        ["rating"],
        ["1 7 4"],
        {"7": {"title": "Up (2009)", "genres": ["A", "B"]}},
    ),
    "lines, orders and categories": (
        {
            "lines.csv": "id,order_id,product_id,qty\n1,1.0,50,2\n2,2,50,1\n3,9,50,1",
            "orders.csv": "id,customer_id,placed_on,address\n"
            "1,7,2024-01-01,1 High St\n2,8,2024-01-02,Flat 2, Low St",
            "products.csv": "id,name,category_id\n50,Mug,3",
            "categories.csv": "id,name\n3,Kitchen\n50,Garden",
        },
        ["count", "time"],
        ["(guest) 9 50 1 -", "7 50 2 2024-01-01 00:00:00", "8 50 1 2024-01-02 00:00:00"],
        {"50": {"title": "Mug", "category": "Kitchen"}},
    ),
    "returns": (
        {"sales.csv": "user,item\nu,a", "returns.csv": "user,item\nu,b"},
        ["kind"],
        ["u a interacted", "u b return"],
        {},
    ),
    "a model's output": (
        {"sales.csv": "user,item\nu,a", "top.csv": "user,item,rank,score\nu,b,1,0.3"},
        [],
        ["u a"],
        {},
    ),
    "pairs to rate": (
        {"train.csv": RATINGS, "test.csv": "user_id,book_id\n1,2"},
        [],
        ["1 1", "2 2"],
        {},
    ),
    "a test set with ratings": (
        {"train.csv": RATINGS, "test.csv": "book_id,user_id,rating\n2,1,3"},
        [],
        ["1 1", "1 2", "2 2"],
        {},
    ),
    "the users' favourites": (
        {"ratings.csv": RATINGS, "users.csv": "user_id,town,favorite_book_id\n1,Ely,2\n2,Rye,1"},
        [],
        ["1 1", "2 2"],
        {},
    ),
    "shopify": (
        {
            "orders_export.csv": """Name,Email,Financial Status,Created at,Lineitem quantity,\
Lineitem name,Lineitem sku,Location
            #1,a@example.org,refunded,2025-02-03 10:00:00 +0100,1,Mug - Red,MUG,High Street
            #1,,,,2,Gift wrap,,
            #2,,partially_refunded,2025-02-04 10:00:00 +0100,3,Mug - Red,MUG,High Street""",
            "products_export.csv": """Handle,Title,Vendor,Tags,Variant SKU,Image Src
            mug,Mug,Ash,"clay, gift",MUG-BLUE,a.png
            mug,,,,MUG,
            mug,,,,,b.png""",
        },
        ["kind", "count", "basket", "time"],
        [
            "(guest) #2 MUG purchase 3 #2 2025-02-04 09:00:00",
            "a@example.org Gift wrap refunded 2 #1 2025-02-03 09:00:00",
            "a@example.org MUG refunded 1 #1 2025-02-03 09:00:00",
        ],
        {
            sku: {"title": "Mug", "vendor": "Ash", "tags": ["clay", "gift"]}
            for sku in ("MUG", "MUG-BLUE")
        }
        | {"Gift wrap": {"title": "Gift wrap"}},
    ),
    "woocommerce": (
        {
            "lookup.csv": """order_item_id,order_id,product_id,variation_id,customer_id,\
date_created,product_qty,product_net_revenue
            1,10,5,6,3,2025-01-01 10:00:00,2,9.5
            2,11,5,0,NULL,2025-01-02 10:00:00,1,4""",
            "wc-product-export.csv": """ID,Type,SKU,Name,Published,Categories,Regular price
            5,variable,MUG,Mug,1,"Home, Gifts",4.75
            6,variation,MUG-R,Mug - Red,1,,4.75""",
        },
        ["kind", "count", "time"],
        ["(guest) 11 5 purchase 1 2025-01-02 10:00:00", "3 5 purchase 2 2025-01-01 10:00:00"],
        {"5": {"title": "Mug", "sku": "MUG", "categories": ["Home", "Gifts"], "price": 4.75}},
    ),
    "ga4": (
        {
            "events.json": records(
                GA4 | {"event_name": "page_view", "items": []},
                GA4 | {"event_name": "view_item", "items": [MUG | {"quantity": None}]},
                GA4
                | {"event_name": "purchase", "ecommerce": {"transaction_id": "T1"}}
                | {"items": [MUG, {"item_id": "(not set)", "item_name": "Towel"}]},
            ),
            "flat.csv": """event_timestamp,event_name,user_pseudo_id,item_id,item_name
            1700000000000000,first_visit,5.6,,
            1700000000000000,add_to_cart,5.6,MUG,Mug""",
        },
        ["kind", "count", "basket", "time"],
        [
            "12.34 MUG purchase 2 T1 2023-11-14 22:13:20",
            "12.34 MUG view_item 1 - 2023-11-14 22:13:20",
            "12.34 Towel purchase 1 T1 2023-11-14 22:13:20",
            "5.6 MUG add_to_cart 1 - 2023-11-14 22:13:20",
        ],
        {"MUG": {"title": "Mug"}, "Towel": {"title": "Towel"}},
    ),
    "personalize": (
        {
            "interactions.csv": """USER_ID,ITEM_ID,TIMESTAMP,EVENT_TYPE,EVENT_VALUE,IMPRESSION
            u,a,1600000000,Watch,0.5,a|b
            v,a,1600000000,Watch,0.9,a""",
            "items.csv": "ITEM_ID,GENRES,CREATION_TIMESTAMP\na,Drama|War,1500000000",
            "users.csv": "USER_ID,SUBSCRIPTION_MODEL\nu,free",
        },
        ["kind", "rating"],
        ["u a watch -", "v a watch -"],
        {"a": {"genres": ["Drama", "War"], "creation_timestamp": 1500000000}},
    ),
    "amazon-reviews": (
        {
            "Gifts.jsonl": records(
                {"rating": 2.0, "title": "Meh", "text": "Thin.", "asin": "B01"}
                | {"parent_asin": "B00", "user_id": "AE", "timestamp": 1600000000000}
            ),
            "meta_Gifts.jsonl": records(
                {"main_category": "Gifts", "title": "Mug", "average_rating": 4.1}
                | {"parent_asin": "B00", "images": [{"thumb": "a.png"}], "store": "Ash"}
            ),
        },
        ["rating", "text", "time"],
        ["AE B00 2 Thin. 2020-09-13 12:26:40"],
        {"B00": {"title": "Mug", "category": "Gifts", "store": "Ash"}},
    ),
    "retailrocket": (
        {
            "events.csv": """timestamp,visitorid,event,itemid,transactionid
            1439694000000,1,view,100,
            1439694000000,2,transaction,100,234""",
            "item_properties_part1.csv": """timestamp,itemid,property,value
            1439694000000,100,categoryid,13
            1439694000000,100,888,n36.000 9""",
            "category_tree.csv": "categoryid,parentid\n13,2",
        },
        ["kind", "basket"],
        ["1 100 view -", "2 100 transaction 234"],
        {"100": {"category": "13"}},
    ),
    "instacart": (
        {
            "order_products__prior.csv": "order_id,product_id,add_to_cart_order,reordered\n9,5,1,0",
            "order_products__train.csv": "order_id,product_id,add_to_cart_order,reordered\n3,5,4,1",
            "orders.csv": """order_id,user_id,eval_set,order_number,order_dow,order_hour_of_day
            9,1,prior,1,2,08
            3,1,train,2,3,07""",
            "products.csv": "product_id,product_name,aisle_id,department_id\n5,Salt,1,2",
            "aisles.csv": "aisle_id,aisle\n1,spices",
            "departments.csv": "department_id,department\n2,pantry",
            "sample_submission.csv": "order_id,products\n17,5 6",
        },
        ["kind", "basket", "position"],
        ["1 5 purchase 3 2", "1 5 purchase 9 1"],
        {"5": {"title": "Salt", "aisle": "spices", "department": "pantry"}},
    ),
    "hm": (
        {
            "transactions_train.csv": "t_dat,customer_id,article_id,price,sales_channel_id\n"
            "2020-09-01,aa,0108,0.008,1\n2020-09-02,bb,0108,0.008,2",
            "articles.csv": "article_id,product_code,prod_name,product_type_no,product_type_name\n"
            "0108,010,Top,253,Vest",
            "customers.csv": "customer_id,club_member_status,fashion_news_frequency,age\n"
            "aa,ACTIVE,,49",
            "sample_submission.csv": "customer_id,prediction\naa,0108 0109",
        },
        ["kind", "time"],
        ["aa 0108 purchase 2020-09-01 00:00:00", "bb 0108 purchase 2020-09-02 00:00:00"],
        {"0108": {"title": "Top", "product": "010", "type": "Vest"}},
    ),
    "goodbooks": (
        {
            "ratings.csv": "user_id,book_id,rating\n1,1,5",
            "to_read.csv": "user_id,book_id\n2,1",
            "books.csv": "book_id,goodreads_book_id,best_book_id,work_id,isbn,authors,"
            "original_publication_year,title\n1,27,27,28,4390,Ann Ash,2008.0,Salt",
            "book_tags.csv": "goodreads_book_id,tag_id,count\n27,3,100",
        },
        ["kind"],
        ["1 1 rated", "2 1 to read"],
        {"1": {"title": "Salt", "authors": "Ann Ash", "year": 2008}},
    ),
    "taobao": (
        {"UserBehavior.csv": "11,501,7000001,pv,1600000000\n11,502,7000002,buy,1600000100"},
        ["kind", "rating", "time"],
        ["11 501 pv - 2020-09-13 12:26:40", "11 502 buy - 2020-09-13 12:28:20"],
        {},
    ),
}


def write_folder(files):
    write({f"shop/{name}": text for name, text in files.items()})


@pytest.mark.parametrize("case", FOLDERS)
def test_a_folder_loads_with_no_option_and_its_description_loads_the_same(cli, case):
    files, fields, events, items = FOLDERS[case]
    write_folder(files)
    store = contents(loaded("shop"))
    assert (brief(store, *fields), attributes(store)) == (events, items)
    write({"elsewhere/shop.toml": cli("load shop --describe").stdout})
    assert contents(loaded("elsewhere/shop.toml")) == store


def test_the_files_that_were_left_out_are_named():
    write_folder(FOLDERS["side tables"][0] | {"old/ratings.csv": RATINGS})
    rec = Recommender()
    [left_out] = [each for each in rec.load("shop").notices if each.startswith("Left out")]
    assert all(name in left_out for name in ("staff.csv", "notes.txt", "about.json", "old/"))
    assert attributes(contents(rec), "users") == {"1": {"location": "Leeds", "age": 30}}


def test_a_later_table_of_items_takes_the_key_that_the_store_uses():
    write({"sales.csv": "user,isbn\nu,2220002", "books.csv": "book_id,isbn,title\n1,2220002,Tide"})
    rec = loaded("sales.csv")
    rec.load("books.csv")
    assert attributes(contents(rec)) == {"2220002": {"book_id": 1, "title": "Tide"}}


# The files, words of the refusal, and the events that the first advice gives.
DOUBTFUL = {
    "items that meet no event": (
        {"ratings.csv": RATINGS, "books.csv": "isbn,title\n111000111,Salt"},
        "No id in 'isbn' of books.csv ('111000111') is among the items",
        ["1 1", "2 2"],
    ),
    "events under unknown names": (
        {"log.csv": "who,sku\nu1,a\nu1,b\nu2,a\nu3,b", "items.csv": "sku,title\na,Up"},
        "log.csv: no column looks like the user",
        ["u1 a", "u1 b", "u2 a", "u3 b"],
    ),
    "one file among several": (
        {"a.csv": "user,item,note\nu,a,1\nv,a,5", "b.csv": "item,user\nb,w"},
        "--column a.csv:rating=note",
        ["u a", "v a", "w b"],
    ),
    "orders that meet no line": (
        {"lines.csv": "order_id,sku\n1,a", "orders.csv": "order_id,user\nA1,u"},
        "No order_id of lines.csv ('1') is in orders.csv ('A1')",
        ["(guest) 1 a"],
    ),
    "lists that need a loader": (
        {"likes.txt": "1 7 8\n2 7\n3 7 8 9"},
        "likes.txt --loader adjacency",
        ["1 7", "1 8", "2 7", "3 7", "3 8", "3 9"],
    ),
    "bad rows in several files": (
        {"1.csv": "user,item\nu,a\n,b", "2.csv": "user,item\n,c\n,d", "3.csv": "item,user\ne,"},
        "all but the 4 bad rows",
        ["u a"],
    ),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_doubtful_folder_is_refused_with_commands_that_work(case):
    files, words, events = DOUBTFUL[case]
    write_folder(files)
    store, output = attempt("load shop")
    assert store is None and words in output
    stores = [attempt(command) for command in commands(output)]
    assert [printed for store, printed in stores if store is None] == []
    assert brief(stores[0][0]) == events


def test_a_description_of_a_doubtful_file_says_what_it_assumed(cli):
    write({"log.csv": "user,item,rating\nu,a,-1\nv,a,9"})
    text = cli("load log.csv --describe").stdout
    assert "# Check: log.csv, 'rating': -1 stands apart" in text
    write({"log.toml": text})
    assert brief(contents(loaded("log.toml")), "rating") == ["u a -", "v a 9"]


def test_an_order_whose_date_is_out_of_place_is_a_bad_row():
    lines = "order_id,sku\n1,a\n2,a"
    orders = "order_id,customer,date\n1,Ash,2024-01-01\n2,Elm, Ltd,2024-01-02"
    write_folder({"lines.csv": lines, "orders.csv": orders})
    with pytest.raises(InputError, match=r"orders.csv, line 3.*more than 3 fields"):
        loaded("shop")


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_daily_files_are_one_table_whose_rows_keep_their_files(suffix):
    for day in range(1, 14):
        rows = [{"user": "u", "item": "a", "rating": 3, "date": f"{day:02}/02/2024"}]
        rows += [{"user": "v", "item": "a", "rating": "x" if day == 9 else 1 + day % 5, "date": ""}]
        text = "user,item,rating,date\n" + "\n".join(",".join(map(str, r.values())) for r in rows)
        write_folder({f"{day:02}.{suffix}": text if suffix == "csv" else records(*rows)})
    rec = Recommender()
    read, skipped = rec.load("shop", skip_bad_rows=True).notices
    assert f"13 files, 01.{suffix} to 13.{suffix}" in read
    assert f"1 of 26 rows. 09.{suffix}, line {3 if suffix == 'csv' else 2}" in skipped
    found = brief(contents(rec), "rating", "count", "time")
    assert (found[0], found[-1]) == ("u a 3 1 2024-02-01 00:00:00", "v a 4 1 -")


def test_a_broken_file_of_a_series_is_not_left_out_as_an_empty_one_is():
    write_folder({f"{n}.json": records({"user": n, "item": "a"}) for n in (1, 2)} | {"3.json": ""})
    assert "Left out: 3.json (it is empty)." in Recommender().load("shop").notices
    write_folder({"4.json": '{"user": 4, "it'})
    with pytest.raises(InputError, match=r"4\.json, line 1"):
        loaded("shop")


def test_a_partitioned_folder_keeps_its_partitions_columns():
    frame = pd.DataFrame({"user": ["u", "v"], "item": ["a", "b"], "event": ["add to cart", "view"]})
    frame.assign(date="2024-01-31").to_parquet("log", partition_cols=["date", "event"])
    assert brief(contents(loaded("log")), "kind", "time") == [
        "u a add to cart 2024-01-31 00:00:00",
        "v b view 2024-01-31 00:00:00",
    ]
