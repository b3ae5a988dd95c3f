"""Files as people really save them."""

import gzip
import io
import json
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recgraph import RecgraphError, Recommender
from recgraph.support import limits

from ..graphs import contents, loaded

CLEAN = (
    "user,item,rating,time\nu1,a,4.5,2024-12-31 18:30:00\nu1,007,2,2024-02-03 00:00:00\n"
    "u2,7,5,2024-02-03 09:05:07\n"
)
ROWS = [line.split(",") for line in CLEAN.splitlines()]


@pytest.fixture
def read(tmp_path):
    """Loads text or bytes as a file, and returns what the store then holds."""

    def load(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        rec = Recommender()
        load.report = rec.load(path, **options)
        return contents(rec)

    return load


def column(found, name):
    return [event[name] for event in found["events"]]


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def saved(write):
    out = io.BytesIO()
    write(pd.read_csv(io.StringIO(CLEAN), dtype={"item": str}, parse_dates=["time"]), out)
    return out.getvalue()


def with_times(*times):
    return "user,item,rating,time\n" + "".join(
        f'{",".join(row[:3])},"{time}"\n' for row, time in zip(ROWS[1:], times, strict=True)
    )


RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("4.5", "4,5"),
    "tabs": CLEAN.replace(",", "\t"),
    "double colons": CLEAN.replace(",", "::"),
    "bars": CLEAN.replace(",", "|"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "a title": "Ratings, by user\nExported for review,,,\n\n" + CLEAN,
    "sep=": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "names": CLEAN.replace("user,item,rating,time", "UserID, movie_id ,Stars,TIMESTAMP"),
    "RecBole": CLEAN.replace(
        "user,item,rating,time", "user_id:token,item_id:token,rating:float,timestamp:float"
    ),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "other order": "".join(",".join(row[::-1]) + "\n" for row in ROWS),
    "header twice": CLEAN.replace("u2,", "user,item,rating,time\nu2,"),
    "no header": CLEAN.partition("\n")[2],
    "no header, aligned": "u1   a  4.5\t1735669800\n u1 007    2 1706918400 \nu2   7    5 1706951107",
    "UTF-16": CLEAN.encode("utf-16"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped({"export/data.csv": CLEAN, "export/README.txt": "hi", "__MACOSX/._x.csv": "?"}),
    "JSON Lines": "".join(json.dumps(record) + "\n\n" for record in RECORDS),
    "JSON": json.dumps(RECORDS, indent=1),
    "Parquet": saved(lambda frame, out: frame.to_parquet(out)),
    "Excel": saved(lambda frame, out: frame.to_excel(out, startrow=2, startcol=1, index=False)),
    "seconds": with_times(1735669800, 1706918400, 1706951107),
    "milliseconds": with_times(1735669800000, 1706918400000, 1706951107000),
    "zones": with_times("2024-12-31T19:30:00+01:00", "2024-02-03", "2024-02-03 03:35:07-0530"),
    "UTC": with_times("2024-12-31T18:30Z", "2024/02/03", "2024-02-03 09:05:07 UTC"),
    "day first": with_times("31/12/2024 18:30", "3/2/2024", "03.02.24 09:05:07"),
    "month first": with_times("12/31/2024 6:30 PM", "2/3/2024 12:00 am", "02-03-2024 9:05:07 AM"),
    "words": with_times("Tue, 31 Dec 2024 18:30:00 GMT", "February 3, 2024", "3-Feb-24 09:05:07"),
    "digits": with_times(20241231183000, 20240203000000, 20240203090507),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "data.csv"
    path.write_text(CLEAN)
    return contents(loaded(path))


@pytest.mark.parametrize("form", SAME)
def test_a_resaved_file_gives_the_same_graph(read, clean, form):
    found = read(SAME[form], "data.xlsx" if form == "Excel" else "data.csv")
    assert found == clean
    assert column(found, "item") == ["007", "a", "7"]
    assert (found["events"][1]["rating"], found["events"][1]["time"]) == (
        4.5,
        datetime(2024, 12, 31, 18, 30),
    )


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("padding", [0, 400])
def test_a_title_is_the_same_in_any_encoding(read, encoding, padding):
    text = (
        "item,title\n" + "".join(f"x{n},{'Plain' * 200}\n" for n in range(padding)) + "1,Amélie\n"
    )
    assert read(text.encode(encoding))["items"][0]["attributes"] == {"title": "Amélie"}


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (",a,5", r"data.csv, line 4, column 1 \(user\): the user is empty"),
        ("u3,a,b,5", "data.csv, line 4, column 4: the row has more than 3 fields"),
        ("u3,a", r"line 4, column 3 \(rating\): the row ends before it"),
        ("u3,a,good", r"line 4, column 3 \(rating\): 'good' is not a number"),
        ("u3,a,inf", "is not a number"),
        ("u3,1.23457E+11,5", "a spreadsheet has rounded"),
        ("u3," + "x" * 1001 + ",5", "at most 1,000 bytes"),
    ],
)
def test_a_bad_row_is_named_and_can_be_skipped(read, tmp_path, row, words):
    text = f'user,item,rating\nu1,"a\nb",5\n{row}\nu2,b,3\nu2,b,4\n'
    (tmp_path / "data.csv").write_text(text)
    with pytest.raises(RecgraphError, match=words):
        loaded(tmp_path / "data.csv", tmp_path / "store.duckdb")
    assert not (tmp_path / "store.duckdb").exists()
    assert column(read(text, skip_bad_rows=True), "item") == ["a\nb", "b"]
    [report] = read.report
    counts = report.rows_read, report.events_stored, report.repeats_merged, report.rows_skipped
    assert counts == (4, 2, 1, 1)


def test_an_open_quote_cannot_be_skipped_because_it_swallows_rows(read):
    with pytest.raises(RecgraphError, match=r"line 3.*quote is not closed"):
        read('user,item\nu1,a\nu2,"b\nu3,c\nu4,d\n', skip_bad_rows=True)


def test_quotes_in_a_tab_separated_name_are_just_text(read):
    found = read('id\tname\n1\t"Weird Al" Yankovic\n2\t12" mix\n')
    assert [row["attributes"]["title"] for row in found["items"]] == [
        '"Weird Al" Yankovic',
        '12" mix',
    ]


def test_ids_stay_distinct_however_late_the_odd_one_comes(read):
    odd = ["007", "7", "NA", "1.10", "1.1", "12345678901234567890", "12345678901234567891", "null"]
    rows = [f"{n + 10},1" for n in range(50_000)] + [f"{name},1" for name in odd]
    assert set(column(read("\n".join(["user,item", *rows])), "user")) >= set(odd)
    lines = "".join(f'{{"user": {name}, "item": 1}}\n' for name in odd[3:7])
    assert column(read(lines), "user") == sorted(odd[3:7])


def test_a_customer_saved_as_a_float_is_found():
    rec = loaded([("17850.0", "a"), ("2.0", "a"), ("2.0", "b")])
    assert rec.recommend(17850)[0].item == "b"
    rec.load([{"user": 17850, "age": 30}], as_="users")
    assert rec.add("17850.0", "b")[0].user == "17850"
    assert rec.stats()[0].users == 2
    assert column(contents(loaded([("1.0", "a"), ("1", "a")])), "user") == ["1"]


@pytest.mark.parametrize(
    ("text", "words", "option", "name", "value"),
    [
        (
            "user,item,time\nu,a,01/02/2024",
            "time_format='day-first'",
            {"time_format": "day-first"},
            "time",
            datetime(2024, 2, 1),
        ),
        (
            "user,item,time\nu,a,45323.5",
            "time_format='excel'",
            {"time_format": "excel"},
            "time",
            datetime(2024, 2, 1, 12),
        ),
        (
            "user,item,time\nu,a,2024w05 4",
            "not a time",
            {"time_format": "%Gw%V %u"},
            "time",
            datetime(2024, 2, 1),
        ),
        ('user,item,count\nu,a,"1,234"', "decimal=", {"decimal": "."}, "count", 1234),
        ("user;item;count\nu;a;1.234", "decimal=", {"decimal": ","}, "count", 1234),
        ("ann,apple\nbob,pear", "header=False", {"header": False}, "user", "ann"),
        (
            "who,what,n\n1,2,3",
            "'who'.*, 'what'.*, 'n'.*columns={'user'",
            {"columns": {"user": "what", "item": 3}},
            "item",
            "3",
        ),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_option_that_settles_it(
    read, text, words, option, name, value
):
    with pytest.raises(RecgraphError, match=words):
        read(text)
    assert column(read(text, **option), name)[0] == value


def test_thousands_are_read_where_the_column_settles_them(read):
    assert column(
        read('user,item,count\nu,a,"1,234.5"\nu,b,"2,000"\nu,c,3 000\nu,d,'), "count"
    ) == [1234.5, 2000, 3000, 1]


def test_repeats_add_up_and_the_last_rating_wins(read):
    [event] = read("user,item,rating,qty\nu1,a,2,1\nu1,a,5,2")["events"]
    assert (event["rating"], event["count"]) == (5, 3)
    assert len(read("user,item,tag,time\nu,a,fun,5\nu,a,long,5")["events"]) == 2


def test_a_file_with_no_header_says_what_was_assumed(read):
    assert column(read("ann\tapple\nbob\tpear"), "user") == ["ann", "bob"]
    assert "no header, so assumed user=column 1, item=column 2" in read.report.notices[0]
    assert column(read("1,2,1700000000"), "rating") == [None]
    with pytest.raises(RecgraphError, match="loader='adjacency'"):
        read("u 1\nv 1\nw 1 2 3")
    assert len(read("u 1\nv\nw 1 2 3", loader="adjacency")["events"]) == 4


def test_attributes_get_their_types(read):
    text = "movieId,Name,Genres,Year,Price,Zip,Sizes,In Stock\n1,1984,B|A,1999,2.5,01234,1|2,TRUE\n2,X,,,3,9,3,false"
    assert read(text)["items"][0]["attributes"] == {
        "title": "1984",
        "genres": ["A", "B"],
        "year": 1999,
        "price": 2.5,
        "zip": "01234",
        "sizes": [1, 2],
        "in_stock": True,
    }


@pytest.mark.parametrize(
    "prices",
    ["2.5;1200.75;n/a", "2,5;1.200,75;", "$2.50;$1,200.75;#DIV/0!", "2,5 €;1\xa0200,75 €;-"],
)
def test_prices_are_numbers_however_they_are_written(read, prices):
    rows = "".join(f"{n};x;{price}\n" for n, price in enumerate(prices.split(";")))
    found = read("item;title;price\n" + rows)["items"]
    assert [row["attributes"].get("price") for row in found] == [2.5, 1200.75, None]


def test_text_is_not_compared_with_a_number():
    rec = loaded([{"item": "a", "price": "9"}, {"item": "b", "price": "about 10"}], as_="items")
    with pytest.raises(RecgraphError, match="one is 'about 10'"):
        rec.recommend(new_user=True, where="price<10")


def test_half_an_event_table_does_not_pass_for_items(read):
    with pytest.raises(RecgraphError, match="ids repeat"):
        read("who,movieId,title\nann,1,Up\nbob,1,Up")


def test_frames_and_rows_load_with_their_own_types():
    frame = pd.DataFrame(
        {
            "userId": np.array([1, 2], np.int64),
            "movieId": [10.0, 20.0],
            "rating": [4.5, np.nan],
            "timestamp": pd.to_datetime(["2024-01-01 13:00+01:00", None]),
        }
    )
    expected = contents(loaded([(1, 10, 4.5, datetime(2024, 1, 1, 12)), (2, 20, None, None)]))
    assert [event["kind"] for event in expected["events"]] == ["rated", "interacted"]
    forms = frame, frame.set_index("userId"), pl.from_pandas(frame), frame.to_dict("records")
    for form in (*forms, frame.itertuples(index=False), frame.to_numpy()):
        assert contents(loaded(form)) == expected


cell = st.text(st.characters(codec="utf-8", exclude_characters="\r\0"), min_size=1, max_size=6)


@given(st.sets(st.tuples(*[cell.map(lambda text: f"x{text}x")] * 2), min_size=1, max_size=5))
def test_any_ids_survive_a_csv_file(tmp_path, rows):
    pd.DataFrame(list(rows), columns=["user", "item"]).to_csv(tmp_path / "any.csv", index=False)
    assert {
        (e["user"], e["item"]) for e in contents(loaded(tmp_path / "any.csv"))["events"]
    } == rows


def test_a_users_own_description_does_what_the_flags_do(tmp_path):
    (tmp_path / "log.txt").write_text("a~b~c\n5~x~u1\n")
    (tmp_path / "own.toml").write_text(
        'scale = [0, 10]\n[[table]]\nfile = "log.txt"\nseparator = "~"\nkind = "Vote"\n'
        'columns = { user = "c", item = 2, rating = "a" }'
    )
    flags = {"separator": "~", "kind": "vote", "columns": {"user": 3, "item": "B", "rating": 1}}
    expected = contents(loaded(tmp_path / "log.txt", scale="0:10", **flags))
    assert contents(loaded(tmp_path, loader=tmp_path / "own.toml")) == expected
    assert contents(loaded(tmp_path / "own.toml")) == expected
    (tmp_path / "own.toml").write_text('[[table]]\nseperator = "~"')
    with pytest.raises(RecgraphError, match="Did you mean 'separator'"):
        loaded(tmp_path / "own.toml")


def test_a_zip_cannot_write_outside_its_folder(read, tmp_path):
    target = tmp_path / "escaped.csv"
    packed = zipped({"ok.csv": CLEAN, f"../../../../..{target}": CLEAN, str(target): CLEAN})
    assert read(packed, "data.zip") == read(CLEAN)
    assert not target.exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"user,item\n", "no rows to load"),
        (bytes(range(256)) * 9, "not text"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be unpacked"),
        (b"PAR1 broken", "not a sound Parquet"),
        (zipped({"a.csv": CLEAN})[:-30], "not a sound workbook or zip"),
        (gzip.compress(bytes(80 * 2**20), 6), "unpacks to more than the limit"),
        (zipped({"a.csv": bytes(80 * 2**20)}), "unpacks to more than the limit"),
        (b"user,item\nu," + b"x" * 9_000_000, "longer than the limit"),
        (
            b"user,item\nu,a\nu," + b"x" * (limits.LINE_BYTES + 9) + b"\nv,a\n",
            "longer than the limit",
        ),
        (b'{"a":' * 99 + b"1" + b"}" * 99, "nested deeper"),
        (b'{"a":' + b"[" * 99_999 + b"]" * 99_999 + b"}", "nested deeper"),
        (b'{"user": 1, "item": 2}\n{"user": ', "line 2, column .*not JSON"),
        (b"user,item" + b",c" * 6000, "6,002 columns"),
        ("user,item,type\n" + "".join(f"u,a,k{n}\n" for n in range(1001)), "kinds of event"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_is_broken_or_past_a_limit_is_refused(read, content, words):
    with pytest.raises(RecgraphError, match=words):
        read(content)


@pytest.mark.parametrize(
    ("rows", "ids"),
    [
        ("1,Up,2\n2,Heat,3\nTotal,,5\n", ["1", "2"]),
        ("m1,Up,2\nm2,Heat,3\n,,\nGRAND TOTAL,,5\n", ["m1", "m2"]),
        ("1,Up,2\nTotal,Total Recall,3\n", ["1", "Total"]),
        ("1.0,Up,2\n2.0,Heat,3\nTotal,,5\n", ["1", "2"]),
        ("Total,,3\n", ["Total"]),
        ("Shell,,2\nTotal,,3\n", ["Shell", "Total"]),
    ],
)
def test_a_row_of_totals_is_no_item(tmp_path, rows, ids):
    (tmp_path / "items.csv").write_text("item,title,price\n" + rows)
    assert sorted(loaded(tmp_path / "items.csv")._snapshot().log.items.ids.all) == ids


@pytest.mark.parametrize("last", ["Total,30,9\n", "Grand total:,,9\n,,\n\n"])
def test_a_row_of_totals_under_events_is_a_bad_row(tmp_path, last):
    (tmp_path / "log.csv").write_text("user,item,rating\nann,10,4\nbob,20,5\n" + last)
    with pytest.raises(RecgraphError, match=r"line 4.*row of totals"):
        loaded(tmp_path / "log.csv")
    log = loaded(tmp_path / "log.csv", skip_bad_rows=True)._snapshot().log
    assert (list(log.users.ids.all), log.metadata.scale) == (["ann", "bob"], (1, 5))


@pytest.mark.parametrize(
    "rows", ["total,1,4\nann,2,5\n", "ann,1,4\ntotal,up,5\n", "total,1,4\nann,1,3\ntotal,2,5\n"]
)
def test_a_user_may_be_called_total(tmp_path, rows):
    (tmp_path / "log.csv").write_text("user,item,rating\n" + rows)
    assert list(loaded(tmp_path / "log.csv")._snapshot().log.users.ids.all) == ["ann", "total"]
