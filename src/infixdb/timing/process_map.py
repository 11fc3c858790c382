"""A process map: its figures, and the picture of them."""

from dataclasses import dataclass, replace
from functools import cached_property

from infixdb import arguments
from infixdb.errors import LimitError, OptionError
from infixdb.pictures.svg import Drawn, Picture
from infixdb.storage.session import Session
from infixdb.timing.figures import Figures, handover_figures, map_figures
from infixdb.timing.options import MapOptions, Show
from infixdb.timing.picture import map_picture
from infixdb.timing.thinning import Line, drawn_lines
from infixdb.timing.waiting import require_times

# Laying out more takes minutes.
MAX_LINES = 600


@dataclass(frozen=True, repr=False)
class ProcessMap(Figures, Drawn):
    """`activities`, `paths` and `overlaps` are frames, with the lines that are not drawn too."""

    options: MapOptions

    def __post_init__(self) -> None:
        paths = self.options.paths
        if paths is not None and arguments.share(paths) is None:
            raise OptionError(f"paths must be a share, such as 0.2 or 20%, not {paths!r}.")
        if self.options.show == "waiting" and self.paths["wait_count"].has_nulls():
            raise OptionError("Waiting needs timestamps, and this log has none. Show frequency.")

    def redrawn(
        self, *, show: Show | None = None, paths: float | str | None = None
    ) -> "ProcessMap":
        """The same figures with other lines or labels. It reads nothing."""
        paths = self.options.paths if paths is None else paths
        options = replace(self.options, show=show or self.options.show, paths=paths)
        return replace(self, options=options)

    @cached_property
    def lines(self) -> list[Line]:
        """The paths and overlaps that are drawn."""
        share = None if self.options.paths is None else arguments.share(self.options.paths)
        return drawn_lines(self, self.options.show, share)

    @cached_property
    def picture(self) -> Picture:
        if len(self.lines) > MAX_LINES:
            raise LimitError(
                f"This map has {len(self.lines):,} lines, and at most {MAX_LINES} are drawn. "
                "Lower --activities or --paths."
            )
        return map_picture(self, self.lines, self.options)

    def __repr__(self) -> str:
        boxes = f"{len(self.activities):,} {self.options.of}"
        return f"<ProcessMap of {boxes} and {len(self.paths):,} paths>"


def process_map(session: Session, options: MapOptions) -> ProcessMap:
    if options.clock == "working":
        require_times(session, "Working time", options.clock)
    figures = handover_figures if options.of == "resources" else map_figures
    return ProcessMap(**vars(figures(session, options)), options=options)
