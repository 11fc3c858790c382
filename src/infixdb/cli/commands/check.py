from typing import TYPE_CHECKING

from infixdb.cli.options import limit_option, step_command
from infixdb.steps import conformance

if TYPE_CHECKING:
    from infixdb.log import Log


@step_command(conformance.check)
@limit_option(20, "broken rules")
def check(log: "Log", _: object, limit: int) -> None:
    from infixdb.cli.skeleton_summary import print_check

    print_check(log.store, limit)
