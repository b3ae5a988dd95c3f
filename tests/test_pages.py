"""Each page in headless Chromium."""

import shutil

import pytest

from .graphs import loaded

HOSTILE = "<script>document.title='run'</script> $a$ <img src=//127.0.0.1:9/x>"
PAGES = {
    "recommend": lambda rec, path: rec.recommend("scifi-fan-1", n=70, html=path),
    "newcomer": lambda rec, path: rec.recommend(
        interests="Horror", profile="age=30", n=70, html=path
    ),
    "explain": lambda rec, path: rec.explain("scifi-fan-1", 2, "ease", html=path),
    "prediction": lambda rec, path: rec.explain("scifi-fan-1", 2, "item-knn", html=path),
    "stats": lambda rec, path: rec.stats(html=path),
    "evaluate": lambda rec, path: rec.evaluate(["user-cf", "user-knn"], html=path),
}
PICTURES = {"stats": 3, "evaluate": 3}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the path")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture(scope="module")
def hostile(demo):
    rec = loaded(demo._store.path)
    rec.load([{"item": n, "title": f"{HOSTILE} 电影{n}"} for n in range(1, 71)], as_="items")
    return rec


@pytest.mark.parametrize("name", PAGES)
def test_a_page_renders_asks_for_nothing_and_keeps_text_as_text(browser, hostile, tmp_path, name):
    path, page, asked, complaints = tmp_path / "page.html", browser.new_page(), [], []
    PAGES[name](hostile, path)
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(path.as_uri())
    assert (asked, complaints) == ([path.as_uri()], [])
    assert page.locator("script, img").count() == 0 and page.title() != "run"
    pictures = page.locator("body > svg").all()
    assert len(pictures) == PICTURES.get(name, 1)
    assert all(picture.bounding_box()["height"] > 100 for picture in pictures)
    assert (HOSTILE in page.inner_text("body")) == (name != "evaluate")
    if name not in PICTURES:
        assert "<script>document.title=" in pictures[0].text_content()


def test_pages_need_no_ratings_times_or_paths(tmp_path):
    rec = loaded([("u", "a"), ("v", "z")])
    for write in (rec.stats, lambda html: rec.explain("u", "z", html=html)):
        write(html=tmp_path / "page.html")
        assert "<h1>" in (tmp_path / "page.html").read_text()


def test_a_notebook_gets_a_table_with_text_as_text(hostile):
    shown = hostile.recommend_all(n=1)._repr_html_()
    assert shown.count("<tr>") == 61 and "60 more rows" in shown
    assert "<script>" not in shown and "&lt;script&gt;" in shown
