"""The page at `/`, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from ..graphs import loaded
from ..test_pages import HOSTILE, browser, hostile  # noqa: F401
from .conftest import serving


@pytest.fixture(scope="module")
def server(hostile):  # noqa: F811
    with serving(hostile, "item-cf", "popular") as client:
        yield client


@pytest.fixture
def page(browser):  # noqa: F811
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.asked, page.complaints = [], []
    page.on("request", lambda request: page.asked.append(request.url))
    page.on("console", lambda message: page.complaints.append(message.text))
    page.on("pageerror", lambda error: page.complaints.append(error.message))
    yield page
    page.close()


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"The keyboard does not reach {selector}.")


def expect_list(page, place, rows):
    links = page.locator(".list").nth(place).locator("li a")
    expect(links).to_have_text([row["title"] for row in rows])


def test_the_page_works_by_keyboard_on_a_phone_and_keeps_text_as_text(page, server):
    user = "scifi-fan-1"
    page.goto(server.url)
    expect(page.locator("h1")).to_have_text("Choose a user or an item")
    tab_to(page, "#q")
    page.keyboard.type(f"{user}\n")
    expect(page.locator("h1")).to_contain_text(user)
    tab_to(page, ".found a")
    page.keyboard.press("Enter")
    rows = server.rows("/recommend", user=user, explain=True)
    expect_list(page, 0, rows)
    expect(page.locator(".list .detail")).to_have_text([row["reason"] for row in rows])
    expect(page.locator(".history li")).to_have_count(len(server.rows("/history", user=user)))
    expect(page.locator(".paths path")).to_have_count(30)
    assert page.locator(".paths svg").bounding_box()["height"] > 200
    assert all(HOSTILE in page.inner_text(part) for part in (".list", ".history", ".paths"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    tab_to(page, "#other")
    page.keyboard.type("pop")
    expect_list(page, 1, server.rows("/recommend", user=user, method="popular"))
    tab_to(page, "#where")
    page.keyboard.type("genre=Comedy; year>1980\n")
    where = ["genre=Comedy", "year>1980"]
    rows = server.rows("/recommend", user=user, where=where)
    expect_list(page, 0, rows)
    tab_to(page, ".list a")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(rows[0]["title"])
    expect_list(page, 0, server.rows("/similar", item=rows[0]["item"], where=where))
    page.go_back()
    expect_list(page, 0, rows)
    assert page.locator("main script, img").count() == 0 and page.title() != "run"
    assert page.complaints == [] and all(url.startswith(server.url) for url in page.asked)
    page.fill("#where", "genre=Comdy")
    page.press("#where", "Enter")
    expect(page.get_by_role("alert").first).to_contain_text("Did you mean 'Comedy'")


def test_the_page_asks_for_a_key_and_keeps_it_out_of_addresses(page, serve, monkeypatch):
    monkeypatch.setenv("RECGRAPH_API_KEY", "a-key")
    page.goto(serve(loaded([("u", "a")]), "popular").url)
    page.fill("#key", "a-key")
    page.press("#key", "Enter")
    expect(page.locator(".found a")).to_have_text(["item a", "user u"])
    assert not any("a-key" in url for url in page.asked)


def test_another_origins_page_cannot_use_a_server_with_no_key(page, served, server):
    page.goto(f"{served.url}/health")
    attempts = """async url => {
        const event = {method: "POST", body: '{"user": "intruder", "item": "1"}'};
        const json = {...event, headers: {"Content-Type": "application/json"}};
        const tries = [fetch(`${url}/stats`), fetch(`${url}/events`, json),
            fetch(`${url}/events`, {...event, mode: "no-cors"}).then(answer => answer.json())];
        return (await Promise.allSettled(tries)).map(each => each.status);
    }"""
    assert page.evaluate(attempts, server.url) == ["rejected"] * 3
    assert server.get("/recommend", user="intruder").status == 404
    assert 'count{route="/events",status="401"} 1.0' in server.get("/metrics").text
