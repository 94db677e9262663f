"""A drawing of a small tree, through Graphviz."""

from dataclasses import dataclass

from . import _core
from ._arguments import FilePath
from .game import GameSource, load
from .strategy import ProfileSource, read_strategies


@dataclass(frozen=True, repr=False)
class Picture:
    """From `draw`. A notebook shows it."""

    dot: str  # In Graphviz's language.

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes .svg, .pdf, .png or .dot."""
        _core.write_picture(path, force, self.dot)

    def _repr_svg_(self) -> str:
        return _core.render_picture(self.dot, "svg")


def draw(game: GameSource, profile: ProfileSource | None = None) -> Picture:
    """Draws the tree, with the probabilities of a profile if one is given."""
    loaded = load(game)
    shown = None if profile is None else read_strategies(loaded, profile)[0]._profile
    return Picture(_core.draw(loaded._tree, shown))
