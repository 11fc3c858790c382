"""How a log shows itself in a notebook."""

from infixdb.pictures.draw import draw_rows
from infixdb.report.contents import overview
from infixdb.report.pages import environment
from infixdb.storage.store import Store


def log_html(store: Store) -> str:
    found = overview(store, variants=5)
    left_out = found["totals"]["variants"] - len(found["variants"])
    picture = draw_rows(found["variants"], f"and {left_out:,} more" if left_out else "")
    return environment().get_template("notebook.html").render(found, picture=picture)
