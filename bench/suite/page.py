"""Each section's saved results, and the tables of docs/benchmarks.md that are made from them."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .bench import ROOT
from .tables import Figure, Findings, markdown

PAGE = ROOT / "docs" / "benchmarks.md"
TARGETS, SETTING = "Targets", "Versions and hardware"


@dataclass(frozen=True)
class Result:
    heading: str
    findings: Findings
    setting: dict[str, str]

    def save(self, file: Path) -> None:
        """Figures stay unrounded, in seconds and bytes."""
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(file: Path) -> "Result":
        def restore(fields: dict[str, Any]) -> Any:
            return Figure(**fields) if "unit" in fields else fields

        saved = json.loads(file.read_text(), object_hook=restore)
        return Result(saved["heading"], Findings(**saved["findings"]), saved["setting"])


def tables(results: list[Result]) -> dict[str, str]:
    """By heading. A section that was measured on another build than the first says so."""
    setting = results[0].setting
    described = [[what, which] for what, which in setting.items()]
    for result in results:
        if result.setting["Build"] != setting["Build"]:
            described.append([f'Build for "{result.heading}"', result.setting["Build"]])
    targets = []
    for result in results:
        link = re.sub(r"[^\w-]", "", result.heading.lower().replace(" ", "-"))
        targets += [[f"[{what}](#{link})", *rest] for what, *rest in result.findings.targets]
        if result.findings.failed:
            targets.append([f"[{result.heading}](#{link})", "", "", "**did not finish**"])
    return {
        TARGETS: markdown(["What", "Target", "Measured", "Verdict"], targets),
        SETTING: markdown(["What", "Which"], described),
        **{r.heading: markdown(r.findings.columns, r.findings.rows) for r in results},
    }


def updated(text: str, by_heading: dict[str, str]) -> str:
    """Replaces the first table under each heading."""
    for heading, table in by_heading.items():
        pattern = rf"^#+ {re.escape(heading)}\n(?:(?![|#]).*\n)*((?:\|.*\n)+)"
        found = re.search(pattern, text, re.MULTILINE)
        if not found:
            raise LookupError(f'{PAGE.name} has no table under a heading "{heading}"')
        text = f"{text[: found.start(1)]}{table}\n{text[found.end(1) :]}"
    return text
