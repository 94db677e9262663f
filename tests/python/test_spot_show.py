"""Reading the answer to a spot: as tables, and as a page in a real browser."""

import html
import io
import json
import os
import re
import shutil
import subprocess

import pandas as pd
import pytest
from spots import POLAR, RIVER

import nearnash as nn

# Clicks through the page, and leaves what it saw in the document.
VISIT = """<script>
const seen = {};
const press = (within, text) => [...document.querySelectorAll(within + " button")]
  .findLast((button) => button.textContent.startsWith(text)).click();
const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
seen.title = [document.title, ...texts("h1")];
seen.cells = texts("#grid .cell b");
press("#tree", "check"); press("#tree", "bet 50"); press("#actions", "call");
press(".deck", "3\\u2663");
seen.absent = texts("#note");
press(".deck", "Q\\u2660");
press("#tree", "check");
seen.actions = texts("#actions b");
press("#grid", "KQs");
seen.hands = [...document.querySelectorAll("#hands tr")].slice(1)
  .map((row) => [...row.cells].map((cell) => cell.firstChild?.textContent));
press("#modes", "equity");
seen.equity = texts("[data-group=KQs] small");
press("#tree", "bet 200"); press("#tree", "fold");
seen.end = texts(".step.now");
document.body.textContent = JSON.stringify(seen);
</script>"""


def test_show_gives_each_hands_strategy_value_and_equity(nearnash, tmp_path):
    (tmp_path / "polar.toml").write_text(POLAR)
    answer = tmp_path / "a.h5"
    nearnash("solve", tmp_path / "polar.toml", "--exploitability", "0.0005%", "-o", answer)
    first = nn.show(answer).set_index("hand")
    assert list(first.index) == ["AhAc", "7c6c"]
    assert list(first["equity"]) == [1, 0]
    assert list(first["bet 100"]) == pytest.approx([1, 0.5], abs=1e-3)
    assert list(first["value"]) == pytest.approx([150, 0], abs=0.1)
    assert list(first["value of check"]) == [100, 0]
    assert first.attrs["actions"][1]["frequency"] == pytest.approx(0.75, abs=1e-3)

    text = nearnash("show", answer, "b100", "--format", "csv").stdout
    facing = pd.read_csv(io.StringIO(text)).iloc[0]
    assert list(facing[["equity", "call"]]) == pytest.approx([1 / 3, 0.5], abs=1e-3)
    assert nn.show(answer, "bet", player=1)["frequency"][0] == pytest.approx(2 / 3, abs=1e-3)
    assert "After bet 100: board Kd9c5h4s2d, pot 200" in nearnash("show", answer, "bet").stdout
    refusal = nearnash("show", answer, "bet", "raise", status=2).stderr
    assert "after 'bet 100', 'raise' is not an action here: player 2 can fold, call" in refusal


def test_the_page_works_in_a_browser(nearnash, tmp_path):
    if not os.environ.get("NEARNASH_REQUIRE_BROWSER") and not shutil.which("chromium"):
        pytest.skip("needs chromium")
    name = "<!--<script><img src=x onerror=alert(1)>'&amp;.toml"
    (tmp_path / name).write_text(RIVER.replace(" 2d", "").replace("300", "250"))
    # This average includes the uniform start, so every hand comes to every line.
    early = ["--solver", "rm+_sim_w0", "--iterations", 4]
    nearnash("solve", tmp_path / name, *early, "-o", "a.h5", cwd=tmp_path, status=3)
    nearnash("show", "a.h5", "--cards", "Qs 2h", "-o", "a.html", cwd=tmp_path)
    page = (tmp_path / "a.html").read_text()
    assert not re.search(r"https?:|<link|<img", page)
    (tmp_path / "a.html").write_text(page.replace("</body>", VISIT + "</body>"))

    browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]
    browser += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    browser += [f"--user-data-dir={tmp_path / 'browser'}", (tmp_path / "a.html").as_uri()]
    shown = subprocess.run(browser, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", shown, re.S)[1]))

    assert seen["title"] == [name, name]
    assert (len(seen["cells"]), seen["cells"][1], seen["cells"][13]) == (169, "AKs", "AKo")
    assert '"check, bet 50, call, 3c"' in seen["absent"][0]
    assert seen["end"] == ["the hand is won"]
    table = nn.show(tmp_path / "a.h5", "x b c Qs x")
    percents = [float(text[:-1]) for text in seen["actions"]]
    assert percents == pytest.approx(
        [100 * a["frequency"] for a in table.attrs["actions"]], abs=0.1
    )
    kings = table[table["class"] == "KQs"]
    assert len(seen["hands"]) == len(kings) == 2
    for row, (_, hand) in zip(seen["hands"], kings.iterrows(), strict=True):
        numbers = [float(text.rstrip("%")) for text in (row[2], row[3], row[5])]
        assert numbers == pytest.approx(
            [100 * hand["equity"], hand["value"], 100 * hand["check"]], abs=0.06
        )
    equity = (kings["equity"] * kings["frequency"]).sum() / kings["frequency"].sum()
    assert float(seen["equity"][0][:-1]) == pytest.approx(100 * equity, abs=0.1)
