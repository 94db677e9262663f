"""Runs the manual: the `sh` and `python` blocks of a page, in order, in one empty folder.

A `text` block is only shown. The commands that install, build or take many minutes stand in `bash`
blocks, and scripts/check-install runs those.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", "docs/tutorial.md", "docs/python.md", "docs/research.md", "docs/games.md"]
PAGES += ["docs/reports.md", "docs/figures.md", "docs/equilibria.md", "docs/running.md"]
PAGES += ["docs/holdem.md"]
PAGES += ["docs/rules.md"]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    return [(kind, code) for kind, code in found if re.fullmatch(language, kind)]


@pytest.mark.parametrize("page", PAGES)
def test_every_snippet_runs(nearnash, page, tmp_path):
    build = Path(nearnash.path).parent
    (tmp_path / "build").symlink_to(build)
    environment = os.environ | {
        "PATH": f"{build}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(build / "python"),
        "MPLBACKEND": "agg",
    }
    program = ["import subprocess"]
    for kind, code in blocks(page, "sh|python"):
        shell = f"subprocess.run(['bash', '-euo', 'pipefail', '-c', {code!r}], check=True)"
        program.append(shell if kind == "sh" else code)
    assert len(program) > 1
    subprocess.run(
        [sys.executable, "-c", "\n".join(program)], cwd=tmp_path, env=environment, check=True
    )


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/install.md"])
def test_the_other_commands_are_run_by_a_script(page):
    scripts = "".join((ROOT / name).read_text() for name in ["scripts/check-install", ".ci/run"])
    for _, code in blocks(page, "bash|"):
        for command in code.replace("\\\n", "").splitlines():
            assert " ".join(command.partition(" #")[0].split()) in " ".join(
                scripts.replace("\\\n", "").split()
            )


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_references_name_every_command_option_game_and_parameter(nearnash):
    commands = (ROOT / "docs/commands.md").read_text()
    for command in re.findall(r"^  (\w+)", nearnash("--help").stdout, re.M):
        section = commands.partition(f"\n## {command}\n")[2].partition("\n## ")[0]
        options = set(re.findall(r"--[a-z][a-z-]*", nearnash(command, "--help").stdout))
        assert section, command
        assert [o for o in options - {"--help"} if not re.search(rf"{o}\b", section)] == [], command
    games = (ROOT / "docs/games.md").read_text()
    families = nearnash("check", "nothing", status=2).stderr.partition("games are ")[2]
    for family in families.strip().split(", "):
        row = re.search(rf"^\| `{family}` \|.*", games, re.M)[0]
        choices = nearnash("check", f"{family}:no=1", status=2).stderr.partition("choose from ")[2]
        assert [
            name for name in choices.strip().split(", ") if name.rstrip("2345") not in row
        ] == []
