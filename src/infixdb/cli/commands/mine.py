from typing import TYPE_CHECKING

from infixdb.cli.options import step_command
from infixdb.steps import mining

if TYPE_CHECKING:
    from infixdb.log import Log


@step_command(mining.mine)
def mine(log: "Log", _: object) -> None:
    from infixdb.cli.summaries import print_patterns

    print_patterns(log, limit=20)
