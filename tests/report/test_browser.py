"""The explorer in a real browser, opened from a local file."""

import csv
import os
import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

import brownclust
from brownclust.report.page import write_report
from tests import samples

TITLE = "</title><b>$data"
RARE = [f"x{number}" for number in range(300)]
CELLS = ["=1+1", "-2", "+x", "@y", '"q', "007", "1/2", "1960", "a,b", "İstanbul", "Straße", "café"]
"""One class, of words that spreadsheets or a search might change."""
LONG_WORD = "Donaudampfschifffahrtsgesellschaftskapitänswitwenrentenauszahlung"
PATIENCE = 200_000  # Milliseconds, for a busy machine.
PHONE = {"width": 390, "height": 700}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        required = os.environ.get("BROWNCLUST_REQUIRE_BROWSER")
        (pytest.fail if required else pytest.skip)("chromium is not on PATH, so the explorer is not tested")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def clusters(tmp_path_factory):
    """12 planted classes, with a path of its own for each word."""
    rare = [[word, "x", "y"] for word in [*RARE, LONG_WORD]]
    cells = [["z", word, "zz"] for word in CELLS * 20]
    groups = [*samples.GROUPS.values(), [*RARE, LONG_WORD], CELLS, ["x"], ["y"], ["z"], ["zz"]]
    rows = "".join(f"{word}\t{number}\n" for number, words in enumerate(groups) for word in words)
    planted = brownclust.Clusters.load(samples.write(tmp_path_factory.mktemp("report") / "classes", rows))
    counted = planted.recount(samples.sentences() + rare + cells)
    return replace(counted, suffixes=[f"{place:09b}" for place in range(len(counted))])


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
    page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
    page.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    page.goto(url)
    yield page
    page.close()
    assert not faults


def find(page, text):
    page.fill("#search", text)
    page.keyboard.press("Enter")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def outline(page):
    return texts(page, ".row code")


def view(page):
    """All that an address must bring back."""
    parts = ("#word h2", "#class code", "#zoom [aria-current=true]", "#cut-note", "[aria-pressed=true]")
    return [texts(page, part) for part in parts]


def class_path(clusters, word):
    return clusters.names[clusters.labels[clusters.find(word)]]


def test_search_shows_a_word_with_its_path_neighbours_and_contexts(page, clusters):
    page.keyboard.type("/day")
    assert sorted(texts(page, "#matches bdi")) == sorted(samples.GROUPS["PROPN"])
    second = texts(page, "#matches bdi")[1]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert texts(page, "#word h2") == [second]
    assert texts(page, "#word code") == [clusters.path(second)]
    assert texts(page, ".row[aria-selected=true] code") == [class_path(clusters, second)]
    assert set(texts(page, "#neighbours bdi")[:3]) == set(samples.GROUPS["PROPN"]) - {second}
    assert (sorted(texts(page, "#before bdi")), texts(page, "#after i")) == (["on", "until"], ["end of line"])
    page.click("#before a:has-text('until')")
    assert texts(page, "#word h2") == ["until"]
    find(page, class_path(clusters, "dog"))
    assert "dog" in texts(page, "#members bdi")
    find(page, "no such word")
    expect(page.locator("#matches")).to_contain_text("No word matches.")


def test_words_stay_text(page):
    assert texts(page, "h1") == [TITLE]
    for word in samples.AWKWARD:
        find(page, word)
        assert texts(page, "#word h2") == [word]
    for word in ("#", "&amp;", "%s", "=1+1"):
        find(page, word)
        page.reload()
        assert texts(page, "#word h2") == [word]
    find(page, "#")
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
        return outline(page)

    page.focus("#tree")
    whole = outline(page)
    assert press("ArrowLeft") == ["root"]
    assert press("ArrowRight") == whole
    branch = next(path for path in whole if path + "0" in whole)
    inside = [path for path in whole if path.startswith(branch)]
    assert press(*["ArrowDown"] * whole.index(branch), "Enter") == inside
    assert page.locator(".cell").count() <= len(inside)
    assert press("Escape") == whole
    assert press("Space") == [path for path in whole if path not in inside[1:]]
    press("End")
    assert texts(page, "#class code") == outline(page)[-1:]


def test_the_tree_folds_and_zooms_by_mouse(page):
    page.click(".row .fold")
    assert outline(page) == ["root"]
    branch = max("01", key=lambda bit: page.locator(f".cell[title^='{bit}']").count())
    page.click(f".cell[title^='{branch}:']")
    assert outline(page)[0] == branch
    page.click("text=Whole tree")
    assert outline(page)[0] == "root"
    page.dblclick(f".row:has(code:text-is('{branch}')) .sample")
    assert outline(page)[0] == branch


def test_the_slider_cuts_as_export_does(page, clusters):
    page.click("#show-classes")
    page.focus("#cut")
    for size in range(clusters.classes - 1, 1, -1):
        page.keyboard.press("ArrowLeft")
        assert outline(page) == clusters.cut(size).names
        expect(page.locator("#cut-note")).to_contain_text(f"{clusters.cut(size).ami:.3f}")
    find(page, "Friday")
    assert texts(page, "#class code") == [clusters.cut(2).path("Friday")]
    page.fill("#cut-number", "999")
    page.keyboard.press("Enter")
    assert texts(page, "#class code") == [class_path(clusters, "Friday")]
    assert page.input_value("#cut-number") == "12"


def test_back_and_forward_retrace_each_step(page):
    views = [view(page)]
    for step in (
        lambda: find(page, "Friday"),
        lambda: page.click("#neighbours a"),
        lambda: page.fill("#cut-number", "7"),
        lambda: page.click("#show-classes"),
        lambda: page.click(".cell[data-branch=true] >> nth=1"),
    ):
        step()
        assert view(page) not in views
        views.append(view(page))
    for earlier in reversed(views[:-1]):
        page.go_back()
        assert view(page) == earlier
    for later in views[1:]:
        page.go_forward()
        assert view(page) == later
        page.reload()
        assert view(page) == later


def test_a_run_of_the_slider_is_one_step_of_history(page):
    find(page, "Friday")
    before = view(page)
    page.focus("#cut")
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(re.compile("#word=Friday&cut=8$"))
    page.go_back()
    assert view(page) == before


def test_links_open_a_view_and_wrong_parts_are_passed_over(page, url, clusters):
    page.goto(f"{url}#word=dog&cut=3")
    assert texts(page, "#class code") == [clusters.cut(3).path("dog")]
    near = page.locator("#neighbours a").first
    word = near.text_content()
    page.goto(near.get_attribute("href"))
    assert (texts(page, "#word h2"), page.input_value("#cut-number")) == ([word], "3")
    page.goto(f"{url}#word=Frida&class=2&cut=many&zoom=%")
    assert (texts(page, "#class h2"), texts(page, "#matches bdi")) == (["All words"], ["Friday"])


def pasted(page):
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.press("textarea", "Control+v")
    return page.input_value("textarea").split()


def test_selected_words_copy_without_their_counts(page):
    find(page, "1960")
    page.locator("#members").select_text()
    page.keyboard.press("Control+c")
    assert sorted(pasted(page)) == sorted(CELLS)


def test_a_whole_class_is_copied(page):
    find(page, "x0")
    page.click("text=Copy words")
    assert sorted(pasted(page)) == sorted([*RARE, LONG_WORD])
    assert texts(page, "#taken") == ["Copied 301 words."]


def test_words_taken_out_stay_text_in_a_spreadsheet(page, clusters):
    cells = sorted([*("'" + word for word in CELLS[:7]), *CELLS[7:]])
    find(page, "=1+1")
    page.click("text=Copy words")
    assert sorted(pasted(page)) == cells
    with page.expect_download() as download:
        page.click("text=Download CSV")
    header, *rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert header == ["word", "count", "path"]
    assert sorted(rows) == [[cell, "20", "'" + class_path(clusters, "1960")] for cell in cells]


def test_a_typed_cut_changes_every_figure_at_once(page, clusters):
    whole = page.locator("#mark").bounding_box()
    page.fill("#cut-number", "")
    page.keyboard.type("10")
    assert page.input_value("#cut-number") == "10"
    assert "in 10 classes (cut from 12)" in page.text_content("#summary")
    assert f"{clusters.cut(10).ami:.3f}" in page.text_content("#cut-note")
    assert sum(int(bar.split()[0]) for bar in texts(page, "#sizes small")) == 10
    assert page.locator("#mark").bounding_box()["x"] < whole["x"]
    page.click("text=All 10 classes")
    assert outline(page) == clusters.cut(10).names
    page.click("#curve")
    assert len(outline(page)) == round(12**0.5)


def test_a_path_search_offers_the_class_that_it_opens(page, clusters):
    page.fill("#cut-number", "2")
    page.fill("#search", max(clusters.names, key=len))
    offered = texts(page, "#match-0 code")
    page.keyboard.press("Enter")
    assert offered == texts(page, "#class code") == [max(clusters.names, key=len)[0]]


def test_lowering_and_raising_the_cut_keeps_the_class_and_zoom(page, clusters):
    find(page, max(clusters.names, key=len))
    page.press("#tree", "Enter")
    before = view(page)
    page.fill("#cut-number", "2")
    assert view(page)[1:3] != before[1:3]
    page.fill("#cut-number", "12")
    assert view(page) == before


def test_a_phone_shows_whole_matches_and_then_the_result(page):
    page.set_viewport_size(PHONE)
    page.fill("#search", "Donau")
    expect(page.locator("#matches bdi")).to_be_in_viewport(ratio=1)
    page.click("#match-0")
    for part in ("#search", "#word h2", "#neighbours"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.locator("html").evaluate("html => html.scrollWidth") <= PHONE["width"]
    page.reload()
    expect(page.locator("#word h2")).to_be_in_viewport(ratio=1)


def test_help_explains_the_terms(page):
    assert texts(page, "#details dfn") == ["class", "path", "cut"]
    page.keyboard.press("?")
    expect(page.locator("#help")).to_be_visible()
    assert {"Class", "Path", "Cut", "AMI", "Map", "Number on a word"} <= set(texts(page, "#help dt"))
    page.keyboard.press("Escape")
    expect(page.locator("#help")).to_be_hidden()
    page.click("#show-help")
    page.click("#help button")
    expect(page.locator("#help")).to_be_hidden()


@pytest.mark.parametrize("focus", ["#details", "#search", "#cut", "#theme"])
def test_escape_zooms_out_from_anywhere(page, url, clusters, focus):
    parent = max(clusters.names, key=len)[:-1]
    page.goto(f"{url}#class={parent}&zoom={parent}")
    page.press(focus, "Escape")
    assert outline(page)[0] == parent[:-1]


def test_a_double_click_zooms_once(page, clusters):
    deepest = max(clusters.names, key=len)
    page.dblclick(f".cell[title^='{deepest[0]}:']")
    assert outline(page)[0] == deepest[0]
    page.click("text=Whole tree")
    page.add_style_tag(content=".outline { height: 200px }")
    row = page.locator(f".row:has(code:text-is('{deepest[:-1]}'))")
    row.evaluate("row => row.scrollIntoView({block: 'end'})")
    row.dblclick()
    assert outline(page)[0] == deepest[:-1]


def test_search_says_how_many_match_and_shows_more(page):
    page.fill("#search", "x2")
    assert page.text_content("#more-matches") == "The first 12 of 111 matches. Show more"
    page.click("#more-matches")
    assert sorted(texts(page, "#matches bdi")) == sorted(word for word in RARE if word.startswith("x2"))
    page.fill("#search", "x1")
    for _ in range(12):
        page.keyboard.press("ArrowDown")
    assert page.locator("#matches bdi").count() == 111


def test_search_passes_over_case_and_accents_and_finds_a_words_own_path(page, clusters):
    wanted = {"istanbul": "İstanbul", "ISTANBUL": "İstanbul", "İSTANBUL": "İstanbul", "STRASSE": "Straße"}
    for typed, word in (wanted | {"cafe": "café", clusters.path("fox"): "fox"}).items():
        page.fill("#search", typed)
        assert texts(page, "#matches bdi") == [word]


def test_a_found_word_shows_however_far_down_its_class(page):
    find(page, "x299")
    assert texts(page, "#members bdi")[100:] == texts(page, "#members [aria-current=true] bdi") == ["x299"]
    page.click("text=Show more")
    assert sorted(texts(page, "#members bdi")) == sorted([*RARE, LONG_WORD])


def test_light_and_dark(page):
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.click("#theme")
    expect(page.locator("html")).to_have_css("color-scheme", "light")
