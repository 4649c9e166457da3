import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from hostile import report


def test_html_is_self_contained_with_the_answer_first():
    page = report("html")
    assert "<script>alert" not in page
    assert not re.search(r"(src|href)=\"(?!data:)", page)
    assert page.index("is quickest") < page.index("<img") < page.index("<table") < page.index("Methods")


@pytest.mark.slow
def test_html_tables_sort_by_amount_in_a_real_browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    click_time_twice = """<script>
        const heading = [...document.querySelectorAll("th")].find((th) => th.textContent === "Time");
        heading.click(); heading.click();
        const rows = [...heading.closest("table").tBodies[0].rows];
        document.title = rows.map((r) => r.cells[heading.cellIndex].textContent);
    </script>"""
    Path("page.html").write_text(report("html") + click_time_twice)
    quiet = ["--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    command = [chromium, "--headless", *quiet, *offline, "--user-data-dir=profile", "--dump-dom"]
    dom = subprocess.run(
        [*command, Path("page.html").absolute().as_uri()], capture_output=True, text=True, timeout=90
    ).stdout
    assert "<title>30.0 s,10.0 s,4.00 s,0.250 s</title>" in dom
