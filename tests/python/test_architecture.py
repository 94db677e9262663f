"""The folders include one another in the order of the table in docs/design.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ORDER = re.findall(r"^\| `([a-z/]+)/` \|", (ROOT / "docs/design.md").read_text(), re.M)
LIBRARIES = {"hwy/": "kernels", "hdf5": "io/store", "nanobind/": "python"}
SOURCES = [
    path.relative_to(ROOT)
    for top in ["include", "kernels", "engine", "io", "tools", "python"]
    for path in sorted((ROOT / top).rglob("*"))
    if path.suffix in {".h", ".cc", ".def"}
]


def folder_of(path):
    """A public header belongs to the folder that implements it, if any does."""
    if path.parts[0] == "include":
        twins = [s for s in SOURCES if s.name == f"{path.stem}.cc"]
        default = "engine/base" if path.stem == "error" else "engine/game"
        return min(map(folder_of, twins), key=ORDER.index, default=default)
    owners = [folder for folder in ORDER if path.is_relative_to(folder)]
    assert owners, f"docs/design.md does not list the folder of {path}"
    return max(owners, key=len)


def faults(path, text):
    own = folder_of(path)
    for name in re.findall(r'^\s*#include [<"](.+)[>"]', text, re.M):
        target = Path("include", name) if name.startswith("nearnash/") else Path(name)
        if target in SOURCES:
            private = path.parts[0] == "include" and target.parts[0] != "include"
            if private or ORDER.index(folder_of(target)) > ORDER.index(own):
                yield f"{path} includes {name}"
        elif any(name.startswith(start) and own != home for start, home in LIBRARIES.items()):
            yield f"{path} includes {name}"


def test_no_include_runs_the_wrong_way():
    assert [fault for path in SOURCES for fault in faults(path, (ROOT / path).read_text())] == []


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("engine/form/new.cc", '#include "engine/learn/solver.h"'),
        ("engine/grid/new.cc", '#include "io/text/table.h"'),
        ("engine/learn/new.cc", "#include <hwy/highway.h>"),
        ("include/nearnash/new.h", '#include "engine/base/hash.h"'),
    ],
)
def test_a_wrong_include_is_noticed(path, line):
    assert len(list(faults(Path(path), line))) == 1
