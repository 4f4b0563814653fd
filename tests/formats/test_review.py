import shutil
import sys

import pytest

from pivotcomp.formats.changes import changes

HOSTILE = "<script>document.title='run'</script><img src=x onerror=alert(1)>\x1b[2J"
TEXT = f"Fits.\nJust reply as soon as possible.\n{HOSTILE}\n"


@pytest.fixture(autouse=True)
def swap(fake):
    fake.swaps = {"as soon as possible": "ASAP"}


def test_changes_join_up_to_both_texts(rng):
    for _ in range(300):
        old, new = ("".join(rng.choices(["a", "B", "b", " ", ",", "\n", "é"], k=12)) for _ in "ab")
        _, was, now = zip(*changes(old, new), strict=True)
        assert ("".join(was), "".join(now)) == (old, new)


def test_a_diff_marks_words_and_shows_control_characters(rewrite):
    assert rewrite("a.txt", TEXT, "--max-chars", 12, "--diff").startswith("Fits.\nReply ASAP.\n")
    assert rewrite.printed.splitlines() == [
        "line 2: shortened, 11 of 12 chars",
        "- [-Just-] reply [-as soon as possible-].",
        "+ Reply {+ASAP+}.",
        "",
        f"line 3: missed, {len(HOSTILE)} of 12 chars",
        "  " + HOSTILE.replace("\x1b", "\\x1b"),
        "",
    ]


def test_a_terminal_gets_colour_unless_it_is_turned_off(rewrite, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for no_color, expected in ("", "\x1b[32mASAP\x1b[0m"), ("1", "{+ASAP+}"):
        monkeypatch.setenv("NO_COLOR", no_color)
        rewrite("a.txt", TEXT, "--max-chars", 12, "--diff")
        assert expected in rewrite.printed


def test_a_report_may_not_replace_the_input(refusal, tmp_path):
    options = "--rate", 0.5, "--report", tmp_path / "a.txt"
    assert "would replace" in refusal("compress", "a.txt", TEXT, *options, status=2)


@pytest.fixture
def page_path(rewrite, tmp_path):
    rewrite("<i>a.txt", TEXT, "--max-chars", 12, "--report", tmp_path / "report.html")
    return tmp_path / "report.html"


def test_the_report_escapes_the_input(page_path):
    page = page_path.read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "<i>a.txt" not in page


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_report_in_a_browser(page_path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(page_path.as_uri())
        assert page.title().endswith("<i>a.txt: pivotcomp report") and len(requests) == 1
        assert page.locator("script, img").count() == 0
        miss, change = (row.locator("td") for row in page.locator("tbody tr").all())
        assert miss.nth(1).inner_text() == HOSTILE.replace("\x1b", "\\x1b")
        assert change.locator("del").all_inner_texts() == ["Just", "as soon as possible"]
        assert change.locator("ins").all_inner_texts() == ["ASAP"]
        assert change.nth(3).inner_text().strip() == "11 of 12 chars"
        source, result = (change.nth(index).bounding_box() for index in (1, 2))
        assert source["y"] == result["y"] and source["x"] < result["x"]
        browser.close()
