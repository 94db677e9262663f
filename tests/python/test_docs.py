"""Runs the manual. A page's blocks go in order, in one empty folder, each as its tag says.

sh, python           are run as they stand.
console              is run too, and must print what it shows, but for decimals. `...` is any text.
bash                 is for what takes minutes; see `run_long_command`.
efg, nfg, csv, ...   are files, which the command must accept; see `READERS`.
cpp, cmake           are compiled: those of install.md by tests/CMakeLists.txt, the others here.
math                 is a formula.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
NUMBER = r"\d+\.\d+(e-\d+)?"
BRIEFLY = "--iterations 2 --checkpoints 1"
READERS = {
    "efg": "nearnash check block.efg",
    "nfg": "nearnash check block.nfg",
    "csv": "nearnash check block.csv",
    "rule": f"nearnash run --game kuhn --rule-file block.rule {BRIEFLY} -o block.h5 --force",
    "toml": f"nearnash run block.toml {BRIEFLY} -o block.h5 --force",
}
COMPILED = {"install.md": ["cmake", "cpp"], "extending.md": ["cpp", "cpp"]}

each_page = pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)


def shell(code):
    """A line of Python, so that a page's two languages can take turns in one process."""
    return f"subprocess.run(['bash', '-euo', 'pipefail', '-c', {code!r}], check=True)"


def run_console(code):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.M):
        # Rounding moves a learner's decimals, and with them the columns.
        words = [
            NUMBER if re.fullmatch(NUMBER, word) else re.escape(word) for word in shown.split()
        ]
        pattern = r"\s+".join(words).replace(re.escape("..."), ".*")
        yield shell(f"({command}) > printed.txt")
        yield "printed = open('printed.txt').read()"
        yield f"assert re.match({pattern!r}, printed, re.S), printed"


def run_long_command(command):
    """A grid is cut short, a benchmark's options are parsed, and the rest is a script's to run."""
    program, *arguments = shlex.split(command)
    if program == "nearnash":
        command = re.sub(r" --(iterations|checkpoints) \d+", "", command)
        yield shell(re.sub(r"^nearnash (run|slurm)\b", rf"\g<0> {BRIEFLY}", command))
    elif program == "scripts/benchmark":
        yield "from bench.suite.__main__ import SECTIONS, make_parser"
        yield f"options = make_parser().parse_intermixed_args({arguments})"
        yield "assert set(options.sections) <= set(SECTIONS)"
    else:
        scripts = (ROOT / "scripts/check-install").read_text() + (ROOT / ".ci/run").read_text()
        assert command in " ".join(scripts.replace("\\\n", "").split()), "no script runs this"


def run_block(tag, code):
    if tag == "python":
        yield code
    elif tag == "sh":
        yield shell(code)
    elif tag == "console":
        yield from run_console(code)
    elif tag == "bash":
        for line in code.replace("\\\n", "").splitlines():
            if command := " ".join(line.partition(" #")[0].split()):
                yield from run_long_command(command)
    elif tag in READERS:
        yield shell(f"printf %s {shlex.quote(code)} > block.{tag}; {READERS[tag]}")
    else:
        assert tag in {"cpp", "cmake", "math"}, f"nothing runs a block tagged {tag!r}:\n{code}"


@each_page
def test_every_snippet_runs(nearnash, page, tmp_path):
    text = page.read_text()
    blocks = FENCED.findall(text)
    assert re.findall(r"```|~~~|(?<=\n\n) {4}.*", FENCED.sub("", text)) == [], "a stray block"
    assert [tag for tag, _ in blocks if tag in {"cpp", "cmake"}] == COMPILED.get(page.name, [])

    (tmp_path / "sbatch").write_text("#!/bin/sh\necho 7\n")  # test_slurm.py has a real one.
    (tmp_path / "sbatch").chmod(0o755)
    build = Path(nearnash.path).parent
    environment = os.environ | {
        "PATH": f"{tmp_path}:{build}:{os.environ['PATH']}",
        "PYTHONPATH": f"{build / 'python'}:{ROOT}",
        "MPLBACKEND": "agg",
    }
    program = ["import re, subprocess", *(line for block in blocks for line in run_block(*block))]
    subprocess.run(
        [sys.executable, "-c", "\n".join(program)], cwd=tmp_path, env=environment, check=True
    )


def compile_like(nearnash, model, source, *options):
    """Checks `source`, with the options that the build has for a file whose name ends so."""
    entries = json.loads((Path(nearnash.path).parent / "compile_commands.json").read_text())
    command = next(entry["command"] for entry in entries if entry["file"].endswith(model))
    compiler, *words = shlex.split(command)
    own = [word for word in words if word.startswith(("-D", "-I", "-std"))]
    subprocess.run([compiler, *options, *own, "-fsyntax-only", source], check=True)


def recipe(containing):
    blocks = FENCED.findall((ROOT / "docs/extending.md").read_text())
    return next(code for _, code in blocks if containing in code)


def test_the_recipe_for_a_game_compiles(nearnash, tmp_path):
    (tmp_path / "game.cc").write_text(recipe("Definition"))
    compile_like(nearnash, "families/centipede.cc", tmp_path / "game.cc")


def test_the_recipe_for_a_rule_compiles(nearnash, tmp_path):
    """In a list of rules that hides the real one: alone and for one target, to be quick."""
    rules = (ROOT / "kernels/rules/all.h").read_text()
    rules, found = re.subn(r"(#include .*\n)+", lambda _: recipe("NEARNASH_RULE"), rules)
    assert found == 1
    (tmp_path / "kernels/rules").mkdir(parents=True)
    (tmp_path / "kernels/rules/all.h").write_text(rules)
    source = "kernels/strategies.cc"
    compile_like(nearnash, source, ROOT / source, f"-I{tmp_path}", "-DHWY_COMPILE_ONLY_SCALAR")


def prose(page):
    return FENCED.sub("", page.read_text())


def leads_somewhere(folder, link):
    name, _, anchor = link.partition("#")
    if not (folder / name).exists():
        return False
    headings = re.findall(r"^#+ (.*)", prose(folder / name), re.M) if anchor else [""]
    return anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@each_page
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\(([^):]+)\)", prose(page))
    links = [page.name + link if link.startswith("#") else link for link in links]
    assert [link for link in links if not leads_somewhere(page.parent, link)] == []


def test_the_readme_leads_to_every_page():
    readme = prose(MANUAL[0])
    assert [page for page in MANUAL[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_source_names_only_pages_that_exist():
    folders = ["bench", "engine", "include", "io", "kernels", "python", "scripts", "tests", "tools"]
    grep = ["grep", "-rIohE", "docs/[a-z-]+[.]md(#[a-z-]+)?", *folders]
    links = subprocess.check_output(grep, cwd=ROOT, text=True).split()
    assert [link for link in links if not leads_somewhere(ROOT, link)] == []


def test_the_reference_names_every_command_and_option(nearnash):
    shared, *parts = (ROOT / "docs/commands.md").read_text().split("\n## ")
    sections = dict(part.split("\n", 1) for part in parts)
    commands = re.findall(r"^  (\w+)", nearnash("--help").stdout, re.M)
    assert sorted(sections) == sorted(commands)
    for command in commands:
        like = re.findall(r"as\s(?:for )?`(\w+)`", sections[command])  # "as `report` does"
        text = "".join([shared, sections[command], *(sections.get(other, "") for other in like)])
        options = set(re.findall(r"--[a-z][a-z-]*", nearnash(command, "--help").stdout))
        assert [o for o in options if not re.search(rf"{o}(?![\w-])", text)] == [], command


def test_the_reference_names_every_game_and_parameter(nearnash):
    games = (ROOT / "docs/games.md").read_text()
    families = nearnash("check", "nothing", status=2).stderr.partition("games are ")[2]
    for family in families.strip().split(", "):
        row = re.search(rf"^\| `{family}` \|.*", games, re.M)[0]
        choices = nearnash("check", f"{family}:no=1", status=2).stderr.partition("choose from ")[2]
        assert [
            name for name in choices.strip().split(", ") if name.rstrip("2345") not in row
        ] == []
