"""Who may use the explorer."""

import os
import re
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from infixdb.explorer.app import make_app
from infixdb.explorer.lease import Lease
from infixdb.explorer.workspace import Explorer
from tests.visual.fetching import fetch


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1234", "Origin": "http://localhost:1234"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_other_hosts_and_origins_are_refused(url, headers, status):
    assert urlsplit(url).hostname == "127.0.0.1"
    assert fetch(url, "/variants/1", headers)[0] == status


def test_every_route_needs_the_token_or_its_cookie(loans):
    with closing(Explorer(Lease(loans.store))) as explorer:
        app = make_app(explorer, "secret")
        stranger, owner = app.test_client(), app.test_client()
        stranger.set_cookie("infixdb-", "guess")
        first = owner.get("/?token=secret")
        assert "secret" not in first.text
        assert "HttpOnly" in first.headers["Set-Cookie"]
        for rule in app.url_map.iter_rules():
            path = re.sub("<.*>", "1", rule.rule)
            for query in ("", "?token=", "?token=secre", "?token=é", "?format=csv"):
                assert stranger.get(path + query).status_code == 403
            assert owner.get(f"{path}?log=none").status_code != 403


def test_a_request_that_comes_after_the_end_starts_nothing(loans):
    with closing(Explorer(Lease(loans.store))) as explorer:
        browser = make_app(explorer, "t").test_client()
    assert "has stopped" in browser.get("/model?token=t").text


def test_each_explorer_has_its_own_token(url, hostile_url):
    assert fetch(f"{hostile_url.split('?')[0]}?{urlsplit(url).query}", "/")[0] == 403


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_the_token_reaches_the_browser_by_a_private_file(hostile, monkeypatch, capsys):
    seen = {}

    def browser(argument):
        file = Path(url2pathname(urlsplit(argument).path))
        seen.update(argument=argument, file=file, text=file.read_text())
        assert file.parent.stat().st_mode & 0o077 == 0
        raise KeyboardInterrupt

    monkeypatch.setattr("webbrowser.open", browser)
    hostile.explore(port=0)
    token = re.search(r"token=(\w+)", capsys.readouterr().out)[1]
    assert token in seen["text"]
    assert token not in seen["argument"]
    assert not seen["file"].exists()
