from claims.staff.models import Access
from tests.support.sitemap import addresses


def test_every_managers_page_names_its_unit_and_its_tabs_keep_to_it(floor):
    floor.also_works_on(floor.unit, floor.outsider, access=Access.SCHEDULER)
    site, browser = addresses(floor), floor.browser(floor.outsider)
    pages = {route: browser.get(path) for route, path in site.items() if "/units/" in route}
    pages = {route: page for route, page in pages.items() if b"<h1" in page.content}
    shown = {route: page for route, page in pages.items() if page.status_code == 200}

    assert len(shown) > 25
    assert [route for route, page in shown.items() if "4 West" not in head_of(page)] == []
    for page in shown.values():
        assert f'href="{floor.url("board/")}"' in page.text.partition("<main")[0]


def head_of(page):
    before, _, after = page.text.partition("<main")[2].partition("</h1>")
    return before + after.partition("</p>")[0]
