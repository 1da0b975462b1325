"""The report in a real browser."""

import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.usage import fill
from tests.conftest import Member, meguri
from tests.usage.test_report import comment

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
CUT_OFF = """[...document.querySelectorAll("table, td, th, code, .plot span")]
    .filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 1).length"""


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
def test_it_fits_a_phone_and_a_desk_and_prints_its_bars_in_both_languages(make_bot, tmp_path):
    bot = make_bot("lyrics")
    fill(bot.home, members=100, rows=1500)
    comment(Member(bot), "ながい" * 200, thumb=1)
    Member(bot).run("sentiment", text="good")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        for lang in ("en", "ja"):
            meguri("report", "--include-sample", "--lang", lang, "-o", tmp_path / f"{lang}.html")
            page = browser.new_page()
            page.goto((tmp_path / f"{lang}.html").as_uri())
            for width in (390, 1280):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate(CUT_OFF) == 0, (lang, width)
            page.emulate_media(media="print")
            page.evaluate("document.querySelectorAll('*').forEach(e => e.style.background = 'none')")
            bar = Image.open(io.BytesIO(page.locator(".bar i").first.screenshot())).convert("L")
            assert np.median(bar) < 160

        page.evaluate("document.querySelectorAll('code').forEach(e => e.remove())")
        english = set(re.findall(r"(?<![-\w])[a-z_]{4,}", page.inner_text("body")))
        assert english <= {"meguri", "topic"}  # the generated log's topics are called "topic 1" and so on
