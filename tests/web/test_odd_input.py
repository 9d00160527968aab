"""Whatever is typed into whatever field, it stays text or gets a message. Never a 500."""

import re
from html.parser import HTMLParser
from zlib import crc32

import pytest
from django.db import transaction
from django.http import QueryDict

from claims.staff.models import Person, Role, Unit
from tests.support.floor import SAT, words
from tests.support.searching import EXAMPLES

MARKUP = "<i>\"'{{7*7}}%s\\"
ODD = [MARKUP, "a\x00b", "x" * 20_000, "\u202e💉\r\nX: y", "9" * 5000, "-1", "0001-01-01", "nan"]
PLAUSIBLE = {"date": "2027-03-12", "time": "07:00", "number": "1", "tel": "202-555-0188"}
SAME_FOR_ANY_ACCESS = ("/me/", "/mine/", "/days/")  # so these forms are tried only as a nurse
QUERY_WORDS = ["q", "page", "from", "month", "day", "with", "to", "part", "shown", "seen", "next"]


class Forms(HTMLParser):
    """Each form that posts, filled in as a person might fill it."""

    def __init__(self, address, html):
        super().__init__()
        self.address, self.found, self.fields, self.select = address, {}, {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag == "form":
            self.fields = {}
            if given.get("method") == "post":
                self.found.setdefault(given.get("action", self.address), self.fields)
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select:
            if "selected" in given or not self.fields.get(self.select):
                self.fields[self.select] = given["value"]
        elif name and name != "csrfmiddlewaretoken" and kind != "file":
            typed = PLAUSIBLE.get(kind, "Some words") if "required" in given else ""
            self.fields.setdefault(name, given.get("value") or typed)

    def handle_endtag(self, tag):
        self.select = None if tag == "select" else self.select


def forms_for(browser, site):
    """One of each kind."""
    found = {}
    for address in site.values():
        response = browser.get(address)
        if response.status_code == 200 and "html" in response["Content-Type"]:
            for action, fields in Forms(address, response.text).found.items():
                found.setdefault(re.sub(r"\d+", "", action), (action, fields))
    return found.values()


def odd_values_for(action):
    """Every form gets markup, NUL and a third of the rest. A longer search tries them all."""
    markup, nul, *rest = ODD
    turn = crc32(re.sub(r"\d+", "", action).encode()) % 3
    return ODD if EXAMPLES >= 100 else [markup, nul, *rest[turn::3]]


def is_fine(response):
    return response.status_code < 500 and b'<i>"' not in response.content


def submit(browser, action, fields, names, odd):
    """Send the odd value in these fields, and return the fields that the form marks as invalid."""
    with transaction.atomic():
        response = browser.post(action, fields | dict.fromkeys(names, odd), follow=odd == MARKUP)
        transaction.set_rollback(True)
    assert is_fine(response), (action, names, odd[:20])
    return set(re.findall(r'name="([^"]+)"[^<>]* aria-invalid="true"', response.text))


@pytest.fixture
def words_read(monkeypatch):
    """Collect the names that the site looks up in a query string."""
    names = set()

    def spy_on(method):
        def spy(query, name, *args, **options):
            names.add(name)
            return method(query, name, *args, **options)

        monkeypatch.setattr(QueryDict, method.__name__, spy)

    spy_on(QueryDict.__getitem__)
    spy_on(QueryDict.getlist)
    return names


@pytest.mark.logs_errors  # /readyz, with no worker
@pytest.mark.parametrize("who", ["pat", "maria", None])
def test_in_any_field_of_any_form(floor, site, who):
    browser, tried = floor.browser(who and getattr(floor, who)), 0
    for action, fields in forms_for(browser, site):
        if action == "/signout/" or (who and action.startswith(("/signin/", "/link/"))):
            continue
        if who == "pat" and action.startswith(SAME_FOR_ANY_ACCESS):
            continue
        names = fields.keys() - {"form_key"}
        for odd in odd_values_for(action):
            # A form checks each field by itself, so one request can settle all that it rejects.
            # Markup goes into each field alone, which also tries each rejection on its own.
            is_batched = odd != MARKUP and len(names) > 2
            rejected = submit(browser, action, fields, names, odd) if is_batched else set()
            for name in names - rejected:
                submit(browser, action, fields, [name], odd)
            tried += len(names)
    assert tried >= 12


@pytest.mark.logs_errors
def test_in_any_part_of_any_address(floor, site, words_read):
    browser, tried_in_full = floor.browser(floor.pat), set()
    for route, address in site.items():
        first, *others = (dict.fromkeys(QUERY_WORDS, odd) for odd in [*ODD, "9999-12-31"])
        words_read.clear()
        responses = [browser.get(address, first)]
        # A page that reads none of the words would only be drawn again. One decorator reads "seen"
        # for every page that refreshes, and the pages that read other words try it.
        if responses[0].status_code != 200 or words_read & set(QUERY_WORDS) - {"seen"}:
            responses += [browser.get(address, query) for query in others]
            tried_in_full.add(route)
        for odd in ["9" * 30, "%00", "%ff%0d%0a", "9999-12-31"] if "*" in route else []:
            last_part_odd = re.sub(r"/[\w-]*\d[\w-]*/(?!.*\d)", f"/{odd}/", address)
            responses += [browser.get(last_part_odd), browser.post(last_part_odd)]
        assert route == "/readyz" or all(map(is_fine, responses)), route
    assert tried_in_full >= {"/", "/mine/", "/units/*/history/", "/units/*/wall/"}


@pytest.mark.logs_errors
def test_markup_in_names_and_notes_stays_text_on_every_page(floor, site):
    floor.post(floor.maria, SAT, note=MARKUP)
    Person.objects.update(name=MARKUP)
    Unit.objects.filter(pk=floor.unit.pk).update(name=MARKUP)
    Role.objects.filter(name="RN").update(name=MARKUP)

    for person in [floor.linh, floor.pat]:
        browser = floor.browser(person)
        assert MARKUP in words(browser.get("/"))
        for route, address in site.items():
            response = browser.get(address)
            assert "html" not in response.get("Content-Type", "") or is_fine(response), route


@pytest.mark.logs_errors
def test_a_form_past_the_size_limit_is_refused_plainly(floor):
    shift = floor.shift(floor.maria)

    response = floor.browser(floor.maria).post(
        f"/shifts/{shift.pk}/post/", {"note": "x" * 3_000_000}
    )

    assert "too large, or could not be read. Nothing was changed" in words(response)
