"""The skeleton's SQL, less the parts that its settings leave idle.

Planning those takes longer than running the rest on most logs. Each file is right as it stands, for
any settings, which is how the macros use it. A part between `/* with a, b */` and `/* end */`
changes nothing unless a or b is set.
"""

import re

from infixdb.skeleton.settings import Settings
from infixdb.storage.templates import Slot, Sql, render

# One without another inside.
_PART = re.compile(r"/\* with ([\w, ]+) \*/([^/]*(?:/(?!\*)[^/]*)*)/\* end \*/")


def suited(file: str, settings: Settings, **slots: Slot) -> Sql:
    def if_needed(part: re.Match[str]) -> str:
        return part[2] if any(getattr(settings, name) for name in part[1].split(", ")) else ""

    text = render(file, **slots).text
    while _PART.search(text):
        text = _PART.sub(if_needed, text)
    return Sql(text)
