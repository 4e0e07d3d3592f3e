"""The HTML page in Chromium, and the LaTeX and BibTeX in pdflatex."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import socialbench
from socialbench import registry
from support.boards import AWKWARD_NAMES, awkward_board

pytestmark = pytest.mark.rendering


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or next(found, None))


@pytest.fixture
def show(browser):
    """Opens boards offline. Any request, dialog or error then fails the test."""
    context, events = browser.new_context(offline=True), []

    def opened(boards):
        path = Path("board.html").resolve()
        path.write_text(socialbench.leaderboard_html(boards), encoding="utf-8")
        page = context.new_page()
        for event in ("dialog", "pageerror", "console"):
            page.on(event, events.append)
        page.on("request", lambda request: request.url == path.as_uri() or events.append(request))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert events == []


def reference(**chosen):
    return socialbench.leaderboard(registry.reference_folder(), **chosen)


def fullest(**chosen):
    """A dataset has a board for each version of the rules."""
    return max(reference(**chosen), key=lambda board: len(board.rows))


def column(page, number):
    return page.locator(f".ranking tbody tr:visible td:nth-child({number})").all_inner_texts()


def open_everything(page):
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")


def test_tables_sort_by_number_and_filter(show):
    board = fullest(task="gender", dataset="pan17-es")
    page = show([board, *reference(task="region"), *reference(task="gender", dataset="demo")])
    page.select_option("[name=task]", "gender")
    page.select_option("[name=dataset]", "pan17-es")
    assert column(page, 2) == [row.first.label for row in board.rows]
    for reverse in (False, True):
        page.get_by_role("button", name="Seconds").press("Enter")
        assert list(map(float, column(page, 7))) == sorted(
            (round(r.seconds, 1) for r in board.rows), reverse=reverse
        )
    page.check("[name=tied]")
    assert set(column(page, 2)) == {row.first.label for row in board.rows if row.tied_with_best}
    page.fill("[name=method]", "TFIDF")
    assert column(page, 2) == ["tfidf-svm"]
    page.fill("[name=method]", "absent")
    assert page.get_by_role("status").is_visible()


def test_the_plots_put_each_score_where_the_axis_says(show):
    board = fullest(task="hashtag", dataset="bibsonomy")
    page = show([board])

    def centres(selector):
        boxes = [element.bounding_box() for element in page.locator(selector).all()]
        return [box["x"] + box["width"] / 2 for box in boxes]

    ticks, places = list(map(float, page.locator("th.plot span").all_inner_texts())), centres("th.plot span")
    scale = (places[-1] - places[0]) / (ticks[-1] - ticks[0])
    assert centres("td.plot b") == pytest.approx(
        [places[0] + (r.score - ticks[0]) * scale for r in board.rows], abs=1
    )
    assert centres("td.plot i") == pytest.approx(centres("td.plot b"), abs=1)
    points = {
        row: page.locator(f'g[data-method="{row.first.label}"] circle').bounding_box() for row in board.rows
    }
    assert sorted(points, key=lambda row: points[row]["y"]) == board.rows
    assert max(points, key=lambda row: points[row]["x"]) == max(points, key=lambda row: row.seconds)


def test_groups_confusions_and_words_are_those_of_the_records(show):
    boards = [fullest(task="region", dataset="smp2016-graph"), fullest(task="interests", dataset="nlpcc2017")]
    page, found = show(boards), boards[0].first.aggregates
    open_everything(page)
    cells = page.locator(".confusion tr:nth-child(2)").first.locator("td").all_inner_texts()
    assert [int(cell or 0) for cell in cells] == found["confusion"][0]
    women = found["groups"]["gender"]["female"]
    shown = page.locator(".groups table").first.inner_text()
    assert f"n = {women['size']}" in shown
    seeds = [
        record.aggregates["groups"]["gender"]["female"]["accuracy"] for record in boards[0].rows[0].records
    ]
    assert f"{1 - sum(seeds) / len(seeds):.3f}" in shown
    assert (
        " · ".join(boards[1].first.aggregates["clusters"][0]["words"]) in page.locator(".words").inner_text()
    )


def test_it_fits_a_phone_and_a_sheet_of_paper(show):
    page = show(reference())
    open_everything(page)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("[...document.querySelectorAll('.ranking')].every(it => it.offsetWidth <= 360)")
    page.emulate_media(media="print")
    # The width of A4 inside its margins. Paper can't scroll, so every table must fit.
    page.set_viewport_size({"width": 718, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") == 718
    assert not page.locator("#filters").is_visible()


def test_names_stay_text_in_the_browser(show):
    boards = awkward_board()
    page = show(boards)
    page.select_option("[name=dataset]", boards[0].first.dataset)
    assert set(column(page, 2)) == set(AWKWARD_NAMES)


def test_the_tables_and_every_citation_compile():
    papers = {paper for entry in registry.datasets() for paper in registry.load_dataset(entry).card.papers}
    Path("a.bib").write_text("".join(paper.bibtex() for paper in papers), encoding="utf-8")
    boards = awkward_board() + reference()
    Path("tables.tex").write_text(socialbench.leaderboard_latex(boards, ["accuracy"]), encoding="utf-8")
    body = r"\input{tables}\nocite{*}\bibliographystyle{plain}\bibliography{a}"
    Path("a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,tabularx}}\begin{{document}}{body}\end{{document}}"
    )
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "a"]
    for command in (latex, ["bibtex", "a"], latex, ["pdftotext", "-layout", "a.pdf"]):
        finished = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert finished.returncode == 0, finished.stdout[-2000:]
    assert "Overfull \\hbox" not in Path("a.log").read_text(errors="replace").partition("(./a.bbl")[0]
    printed = Path("a.txt").read_text(encoding="utf-8")
    assert all(
        text in printed for text in ("=1+1", "<script>", "b&c", "100% $x$ #1", "\\input{x}", "Rozemberczki")
    )
