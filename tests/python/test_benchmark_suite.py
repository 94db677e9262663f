"""The benchmark suite's verdicts and its page. Nothing is timed here."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2]))

from bench.suite import page
from bench.suite.__main__ import SECTIONS
from bench.suite.process import Failure
from bench.suite.tables import Findings, lowest, mean, median, ratio, seconds

CAPPED = seconds(20, over=True)


@pytest.mark.parametrize(
    ("theirs", "ours", "shown", "verdict"),
    [
        (seconds(6), seconds(2), "3x", "met"),
        (seconds(3), seconds(2), "1.5x", "**missed**"),
        (CAPPED, seconds(2), "over 10x", "met"),
        (CAPPED, seconds(16), "over 1.25x", "not shown"),
        (seconds(60), CAPPED, "under 3x", "not shown"),
        (seconds(10), CAPPED, "under 0.5x", "**missed**"),
        (CAPPED, CAPPED, "unknown", "not shown"),
    ],
)
def test_a_capped_time_proves_no_more_than_it_can(theirs, ours, shown, verdict):
    findings = Findings()
    findings.target("", ratio(theirs, ours), least=2)
    assert [str(cell) for cell in findings.targets[0][2:]] == [shown, verdict]


def test_a_summary_is_a_bound_only_if_the_capped_time_could_move_it():
    assert str(lowest([CAPPED, seconds(5)])) == "5 s"
    assert str(mean([CAPPED, seconds(5)])) == "over 10 s"
    assert str(median([CAPPED, seconds(30), seconds(40)])) == "over 30 s"


def test_saved_sections_fill_every_table_and_leave_the_text(tmp_path):
    findings = Findings()
    findings.add("capped", CAPPED)
    with findings.case("broken"):
        raise Failure("a cause")
    findings.target("on the other cases", seconds(1), most=2)
    results = []
    for name, section in SECTIONS.items():
        page.Result(section.heading, findings, {"Build": "one"}).save(tmp_path / name)
        results.append(page.Result.load(tmp_path / name))
    before = page.PAGE.read_text()
    after = page.updated(before, page.tables(results))
    assert after.count("| capped | over 20 s |\n| broken | **a cause** |") == len(SECTIONS)
    assert after.count("| ≤ 2 s | 1 s | not shown |") == len(SECTIONS)
    prose = [[line for line in text.split("\n") if line[:1] != "|"] for text in (before, after)]
    assert prose[0] == prose[1]
