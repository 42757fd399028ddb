"""Tables whose names, columns and cells would do harm wherever they stopped being text."""

import pandas as pd

from engine import Scenario
from engine.tables.table import Table

KEYS = ["<img src=/lure>", "</script><i id=lure>", "![](/lure)", "]]>&lt;\x01\"'", "=1+1"]
VALUE = "<img src=x onerror=alert()>"
COLUMN = "<a href=/lure>c</a>"
NAME = "<img src=lure onerror=alert()>"


def scenario(**options):
    left = pd.DataFrame({"k": KEYS, COLUMN: VALUE})
    right = pd.DataFrame({"k": KEYS, "=cmd": "</style><!--<script>"})
    tables = Table(NAME, left), Table("![](/lure) </title>", right)
    return Scenario(inputs=tables, on="k", **{"algorithm": "classic", **options})


def watch(page):
    """A list that gains every alert, and every request that a lure caused."""
    harm = []
    page.on("dialog", lambda dialog: (harm.append("alert"), dialog.dismiss()))
    page.on("request", lambda request: request.url.endswith("/lure") and harm.append(request.url))
    return harm


def planted(page):
    return page.locator("#lure, img[src$=lure], img[src=x], a[href$=lure]").count()
