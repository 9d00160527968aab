"""Pages, texts and errors use the words of a US nursing unit, and call nobody "she"."""

import ast
import re
from datetime import timedelta
from pathlib import Path

import pytest

from claims.staff.formats.local_time import hours
from tests.support.floor import WED

ROOT = Path(__file__).parents[2]
DIALECT = re.compile(
    r"(?<![\w/.`-])(she|her|hers|herself|rosters?|vacanc(y|ies)|on standby|fortnight"
    r"|licence|cancelled|on leave|wish(es)?|raise \w+ hand)(?![\w/`=(-]|\.\w)",
    re.IGNORECASE,
)
MARKUP = re.compile(r"{%.*?%}|{{.*?}}|{#.*?#}|<[^>]*>", re.DOTALL)
SENTENCE = re.compile(r"[A-Z ][a-z' ].* .*|.* .*[a-z][.?]", re.DOTALL)


def sentences_in_code(path):
    tree = ast.parse(path.read_text())
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    strings = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [
        node.value
        for node in strings
        if node not in docstrings and SENTENCE.fullmatch(str(node.value))
    ]


def test_no_page_text_or_error_uses_the_old_dialect():
    wording = {path: MARKUP.sub(" ", path.read_text()) for path in ROOT.glob("templates/**/*.html")}
    for package in ("claims", "notifications", "shiftswap"):
        for path in (ROOT / package).rglob("*.py"):
            if "migrations" not in path.parts:
                wording[path] = "\n".join(sentences_in_code(path))

    assert "Text me overnight" in wording[ROOT / "templates/nurse/welcome.html"]
    assert "NOT recorded" in wording[ROOT / "shiftswap/sms/unread.py"]
    found = {
        str(path): match[0] for path, text in wording.items() if (match := DIALECT.search(text))
    }
    assert found == {}


@pytest.mark.parametrize(
    ("minutes", "shown"), [(27 * 60 + 2, "27 h"), (740, "12.25 h"), (750, "12.5 h"), (5, "5 min")]
)
def test_hours_are_rounded_to_a_quarter(minutes, shown):
    assert hours(timedelta(minutes=minutes)) == shown


def test_a_date_more_than_six_months_away_shows_its_year(floor):
    floor.shift(floor.maria, WED + timedelta(weeks=40))

    assert "Next shift Wed Dec 8, 2027" in floor.browser(floor.maria).read("/mine/")
