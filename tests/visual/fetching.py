"""Asking the explorer without a browser."""

import re
from contextlib import closing
from html import unescape
from http.client import HTTPConnection
from io import BytesIO
from urllib.parse import urlencode, urlsplit

import polars as pl


def fetch(url, path, headers=None, **state):
    query = f"{urlsplit(url).query}&{urlencode(state, doseq=True)}"
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", f"{path}?{query}", headers=headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode("utf-8-sig")


def rows(url, path, **state):
    status, body = fetch(url, path, format="csv", **state)
    assert status == 200, body
    return pl.read_csv(BytesIO(body.encode()))


def code(page, kind):
    return unescape(re.search(f'class="{kind}">(.*?)</pre>', page, re.DOTALL)[1])
