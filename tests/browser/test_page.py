"""The report and the review page, in a real Chromium.

Needs `chromium` on the path and a built `dream` (DREAM, by default target/debug/dream).
Run with `python tests/browser/test_page.py`. With `--screenshot` it writes docs/report.png instead.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

PROJECT = Path(__file__).resolve().parents[2]
DREAM = Path(os.environ.get("DREAM", PROJECT / "target/debug/dream")).resolve()
HOSTILE = [
    "</script><script>window.ran = 1</script> closes the data",
    '<img src="x" onerror="window.ran = 1"> is a picture',
    "<!--<script> opens a comment, and /*DATA*/ /*SCRIPT*/ $& are markers",
    "Colours \x1b[31mred\x1b]0;title\x07 and \u202ereversed",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        raise SystemExit("chromium is not on the path")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


def dream(folder: Path, *arguments: str) -> str:
    return subprocess.run([DREAM, *arguments], cwd=folder, check=True, capture_output=True, encoding="utf-8").stdout


def dream_sample(folder: Path) -> None:
    shutil.copytree(PROJECT / "fixtures", folder, dirs_exist_ok=True)
    dream(folder, "run", "memory", "--sessions", "sessions", "--out", "out")


@contextmanager
def review(folder: Path) -> Iterator[str]:
    """Serves the review of `out`, and gives its address."""
    command = [str(DREAM), "review", "out"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.kill()


class PageTest(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.enterClassContext(chromium())

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.requests: list[str] = []
        self.errors: list[str] = []

    def tearDown(self) -> None:
        self.assertEqual(self.errors, [])

    def open(self, url: str, width: int = 1200, scheme: Literal["light", "dark"] = "light") -> Page:
        page = self.enterContext(self.browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error.message))
        page.goto(url)
        return page

    def report(self) -> str:
        return (self.folder / "out.dream/report.html").as_uri()

    def reviewing(self) -> Page:
        dream_sample(self.folder)
        return self.open(self.enterContext(review(self.folder)))

    def dream_twice_each(self, notes: list[str]) -> None:
        records = [{"id": f"{copy}{number}", "content": note} for copy in "ab" for number, note in enumerate(notes)]
        (self.folder / "store.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        dream(self.folder, "run", "store.jsonl", "--out", "out")

    def output(self) -> str:
        return "".join(path.read_text("utf-8") for path in (self.folder / "out").iterdir())

    def card(self, page: Page, kind: str, text: str) -> Locator:
        return page.locator(f"article.{kind}", has_text=text)

    def test_the_report_shows_everything_and_asks_for_nothing(self) -> None:
        dream_sample(self.folder)
        page = self.open(self.report())
        changes = (self.folder / "out.dream/changes.jsonl").read_text("utf-8").splitlines()
        expect(page.locator("article")).to_have_count(len(changes))
        expect(page.locator("article").first).to_contain_text("in conflict")
        expect(self.card(page, "superseded", "Node").locator("mark")).to_have_text(["20", "22"])
        expect(self.card(page, "added", "Thursday").locator("blockquote")).to_contain_text("release-notes.jsonl:3")
        expect(page.locator("#overview")).to_contain_text("loads 200 lines")
        expect(page.get_by_role("button", name="Reject")).to_have_count(0)
        self.assertEqual(self.requests, [self.report()])

    def test_search_and_filters_narrow_the_list(self) -> None:
        dream_sample(self.folder)
        page = self.open(self.report())
        page.keyboard.press("/")
        page.keyboard.type("THURSDAY release")
        expect(page.locator("article")).to_have_count(2)
        page.locator("#kinds .added").click()
        expect(page.locator("article")).to_have_count(1)
        page.get_by_label("File").select_option("payments.md")
        expect(page.locator("article")).to_have_count(0)

    def test_html_and_escapes_in_notes_stay_text(self) -> None:
        self.dream_twice_each(HOSTILE)
        for url in [self.report(), self.enterContext(review(self.folder))]:
            self.requests.clear()
            page = self.open(url)
            spelled = r"Colours \u{1b}[31mred\u{1b}]0;title\u{7} and \u{202e}reversed"
            expect(page.locator(".goes .text")).to_have_text([*HOSTILE[:-1], spelled])
            self.assertIsNone(page.evaluate("window.ran"))
            self.assertEqual(self.requests, [url])

    def test_it_fits_a_phone_and_follows_the_theme(self) -> None:
        dream_sample(self.folder)
        url = self.enterContext(review(self.folder))
        backgrounds = set()
        for page in [self.open(url, 340, "light"), self.open(url, 340, "dark")]:
            expect(page.locator("article").first).to_be_attached()
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 340)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        self.assertEqual(len(backgrounds), 2)

    def test_a_rejection_rebuilds_the_output_with_what_depends_on_it(self) -> None:
        page = self.reviewing()
        reject = self.card(page, "added", "Thursday").get_by_role("button", name="Reject")
        reject.click()
        expect(self.card(page, "superseded", "Tuesday")).to_contain_text("not applied")
        self.assertIn("Tuesday", self.output())
        page.reload()
        expect(reject).to_have_attribute("aria-pressed", "true")
        reject.click()
        expect(self.card(page, "superseded", "Tuesday")).to_have_attribute("data-status", "proposed")
        self.assertNotIn("Tuesday", self.output())

    def test_a_review_by_keyboard_alone(self) -> None:
        page = self.reviewing()
        for key in "j2ar":
            page.keyboard.press(key)
        for position, status in enumerate(["accepted", "accepted", "rejected", "proposed"]):
            expect(page.locator("article").nth(position)).to_have_attribute("data-status", status)
        expect(page.locator("article").nth(3)).to_be_focused()
        self.assertIn("30 days", self.output())
        self.assertNotIn("14 days", self.output())
        page.locator("#accept-rest").press("Enter")
        expect(page.locator("article[data-status=proposed]")).to_have_count(0)
        expect(page.locator("article[data-status=rejected]")).to_have_count(1)
        dream(self.folder, "verify", "out")

    def test_a_decision_that_is_not_saved_says_so(self) -> None:
        page = self.reviewing()
        dream(self.folder, "adopt", "out")
        self.card(page, "superseded", "Node").get_by_role("button", name="Reject").click()
        expect(page.get_by_role("alert")).to_contain_text("already adopted")
        expect(self.card(page, "superseded", "Node")).to_have_attribute("data-status", "proposed")

    def test_a_hundred_thousand_changes_are_searchable_and_few_are_drawn(self) -> None:
        self.dream_twice_each([f"Berth B{number} is closed." for number in range(100_000)])
        expect(self.open(self.report()).locator("#omitted")).to_contain_text("leaves out 95,000")

        whole = self.folder / "whole.html"
        whole.write_text(dream(self.folder, "diff", "out", "--format", "html"), "utf-8")
        page = self.open(whole.as_uri())
        expect(page.locator("#count")).to_have_text("100,000 changes")
        drawn = page.locator("article").count()
        self.assertLess(drawn, 200)
        page.keyboard.press("End")
        expect(page.locator("article").nth(drawn)).to_be_attached()
        page.get_by_role("searchbox").fill("berth b98765 closed")
        expect(page.locator("article")).to_have_count(1)


def screenshot() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        dream_sample(folder)
        browser = stack.enter_context(chromium())
        page = browser.new_page(viewport={"width": 1200, "height": 900}, device_scale_factor=1.5)
        page.goto(stack.enter_context(review(folder)))
        page.screenshot(path=PROJECT / "docs/report.png")


if __name__ == "__main__":
    if "--screenshot" in sys.argv:
        screenshot()
    else:
        unittest.main()
