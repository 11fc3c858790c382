from typing import TYPE_CHECKING

from infixdb.cli.options import step_command
from infixdb.steps import analysis

if TYPE_CHECKING:
    from infixdb.log import Log


@step_command(analysis.contrast)
def contrast(log: "Log", _: object) -> None:
    from infixdb.cli.contrast_summary import print_contrast

    print_contrast(log.store)
