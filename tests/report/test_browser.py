"""The explorer in a real browser, opened from a local file."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import brownclust
from brownclust.report.page import write_report
from tests import samples

TITLE = "</title><b>$data"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        required = os.environ.get("BROWNCLUST_REQUIRE_BROWSER")
        (pytest.fail if required else pytest.skip)("chromium is not on PATH, so the explorer is not tested")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def clusters():
    rare = [[f"x{number}", "x", "y"] for number in range(300)]
    return brownclust.cluster(samples.sentences() + rare, 9)


@pytest.fixture(scope="module")
def url(clusters, tmp_path_factory):
    file = tmp_path_factory.mktemp("report") / "page.html"
    write_report(clusters, file, title=TITLE)
    return file.as_uri()


@pytest.fixture
def page(browser, url):
    """Fails the test on any script error, dialog or request for another file."""
    page, faults = browser.new_page(offline=True), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda request: request.url == url or faults.append(request.url))
    page.goto(url)
    yield page
    page.close()
    assert not faults


def find(page, text):
    page.fill("#search", text)
    page.keyboard.press("Enter")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_search_shows_a_word_with_its_path_neighbours_and_contexts(page, clusters):
    page.keyboard.type("/day")
    assert sorted(texts(page, "#matches bdi")) == sorted(samples.GROUPS["PROPN"])
    second = texts(page, "#matches bdi")[1]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert texts(page, "#word h2") == [second]
    assert (
        texts(page, "#word code") == texts(page, ".row[aria-selected=true] code") == [clusters.path(second)]
    )
    assert set(texts(page, "#neighbours bdi")[:3]) == set(samples.GROUPS["PROPN"]) - {second}
    assert (sorted(texts(page, "#before bdi")), texts(page, "#after i")) == (["on", "until"], ["end of line"])
    page.click("#before button:has-text('until')")
    assert texts(page, "#word h2") == ["until"]
    find(page, clusters.path("dog"))
    assert "dog" in texts(page, "#members bdi")
    find(page, "no such word")
    expect(page.locator("#matches")).to_have_text("No word matches.")


def test_words_stay_text(page):
    assert texts(page, "h1") == [TITLE]
    for word in samples.AWKWARD:
        find(page, word)
        assert texts(page, "#word h2") == [word]
    assert sorted(texts(page, "#members bdi")) == sorted(samples.AWKWARD)
    assert page.locator("img, b").count() == 0


def test_right_to_left_words_do_not_reorder_their_neighbours(page):
    find(page, "שלום")
    expect(page.locator("#word h2 bdi")).to_have_css("direction", "rtl")
    row = page.locator(".row[aria-selected=true] bdi")
    lefts = row.evaluate_all("words => words.map(word => word.getBoundingClientRect().left)")
    assert lefts == sorted(set(lefts))


def test_the_tree_folds_and_zooms_by_keyboard(page):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return texts(page, ".row code")

    page.focus("#tree")
    whole = texts(page, ".row code")
    assert press("ArrowLeft") == ["root"]
    assert press("ArrowRight") == whole
    branch = next(path for path in whole if path + "0" in whole)
    inside = [path for path in whole if path.startswith(branch)]
    assert press(*["ArrowDown"] * whole.index(branch), "Enter") == inside
    assert page.locator(".cell").count() <= len(inside)
    assert press("Escape") == whole
    assert press("Space") == [path for path in whole if path not in inside[1:]]
    press("End")
    assert texts(page, "#class code") == texts(page, ".row code")[-1:]


def test_the_tree_folds_and_zooms_by_mouse(page):
    page.click(".row .fold")
    assert texts(page, ".row code") == ["root"]
    branch = max("01", key=lambda bit: page.locator(f".cell[title^='{bit}']").count())
    page.click(f".cell[title^='{branch}:']")
    assert texts(page, ".row code")[0] == branch
    page.click("text=Whole tree")
    assert texts(page, ".row code")[0] == "root"
    page.dblclick(f".row:has(code:text-is('{branch}')) .sample")
    assert texts(page, ".row code")[0] == branch


def test_the_slider_cuts_as_export_does(page, clusters):
    page.focus("#cut")
    for size in range(clusters.classes - 1, 1, -1):
        page.keyboard.press("ArrowLeft")
        assert texts(page, ".row:not([aria-expanded]) code") == clusters.cut(size).names
        expect(page.locator("#cut-note")).to_contain_text(f"{clusters.cut(size).ami:.3f}")
    find(page, "Friday")
    assert texts(page, "#class code") == [clusters.cut(2).path("Friday")]
    page.fill("#cut-number", "999")
    page.keyboard.press("Enter")
    assert texts(page, "#class code") == [clusters.path("Friday")]


def test_a_long_class_shows_more_on_request(page):
    find(page, "x299")
    assert page.locator("#members bdi").count() == 100
    page.click("text=Show more")
    assert len(set(texts(page, "#members bdi"))) == page.locator("#members button").count() >= 300


def test_light_and_dark_and_a_narrow_screen(page):
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.click("#theme")
    expect(page.locator("html")).to_have_css("color-scheme", "light")
    assert page.locator(".plots svg:has(polyline)").count() == 2
    page.set_viewport_size({"width": 380, "height": 700})
    find(page, "東京")
    assert page.locator("html").evaluate("html => html.scrollWidth") <= 380
