"""Every page, as each kind of person sees it: with axe, on a narrow screen, and by keyboard."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

# These attributes differ between two addresses of one page, and neither look nor sound different.
UNSEEN = re.compile(
    r'(href|action|hx-get|data-[\w-]+|name="(?:csrf\w+|form_key)" value)="[^"]*"| open(?=>)'
)
NARROW = {"width": 320, "height": 640}
UNFOLD = "document.querySelectorAll('details').forEach((fold) => (fold.open = true))"
TEXT_SIZE = "(size) => (document.documentElement.style.fontSize = size)"
# Only colors differ in the dark.
RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
VIOLATIONS = """async (rules) => (await axe.run(
    {...rules, resultTypes: ["violations"], selectors: false}
)).violations.map((fault) => [fault.id, fault.nodes[0].html])"""
# Tables that scroll within their own frame are meant to.
STICKING_OUT = """[...document.querySelectorAll("body *")]
    .filter((one) => !one.closest(".wall, .drawn, .sr-only, select"))
    .filter((one) => one.getBoundingClientRect().right > 320.5)
    .map((one) => one.outerHTML.slice(0, 80))"""
# Text wraps anywhere so as not to stick out, and so a squeezed column shows as short words cut up.
BROKEN_WORDS = r"""() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    for (const range = new Range(); texts.nextNode(); ) {
        if (texts.currentNode.parentElement.closest(".drawn, .sr-only")) continue;
        for (const word of texts.currentNode.data.matchAll(/(?<!\S)[A-Za-z]{2,6}(?!\S)/g)) {
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


def pages_of(floor, person, site):
    """Return one address for each different page."""
    answers = map(floor.browser(person).get, site.values())
    by_content = {
        UNSEEN.sub(r"\1", answer.text): answer.wsgi_request.get_full_path()
        for answer in answers
        if answer.status_code in {200, 410} and "html" in answer["Content-Type"]
    }
    return set(by_content.values())


@pytest.mark.logs_errors  # /readyz, with no worker
@pytest.mark.parametrize("who", ["pat", "maria", None])
def test_axe_finds_nothing_and_nothing_sticks_out(floor, phone, site, who):
    person = who and getattr(floor, who)
    if person:
        floor.choose(person, welcomed=False, house_access=3 if who == "pat" else 0)
    page, faults = phone(person, "/terms/", viewport=NARROW, is_mobile=False), []
    page.add_init_script(Axe().axe_script)  # sent and compiled once, for every page
    paths = pages_of(floor, person, site) - (pages_of(floor, None, site) if person else set())

    for path in [*sorted(paths), "/nowhere/"]:
        page.goto(path)
        page.evaluate(UNFOLD)
        for scheme, rules in RULES.items():
            page.emulate_media(color_scheme=scheme)
            faults += [(path, scheme, *fault) for fault in page.evaluate(VIOLATIONS, rules)]
        for size in ("100%", "200%"):
            page.evaluate(TEXT_SIZE, size)
            faults += [(path, size, element) for element in page.evaluate(STICKING_OUT)[:1]]
            faults += [(path, size, word) for word in page.evaluate(BROKEN_WORDS)[:1]]

    assert len(paths) >= 4
    assert faults == []


def press(page, name):
    """Tabs on to the control with these words, and presses Enter."""
    for _ in range(60):
        page.keyboard.press("Tab")
        focused = page.locator(":focus")
        if focused.count() and name in " ".join(focused.text_content().split()):
            expect(focused).to_have_css("outline-style", "solid")
            page.keyboard.press("Enter")
            return
    raise AssertionError(f"Tab never reaches {name}")


def test_a_swap_and_its_decision_by_keyboard_alone(floor, phone):
    floor.rules(review_all=True)
    shift = floor.shift(floor.maria)

    maria = phone(floor.maria, "/mine/")
    press(maria, "Post Wed")
    press(maria, "Post shift")
    expect(maria.locator("#whose")).to_have_text("Your shift")

    denise = phone(floor.denise)
    press(denise, "Claim Wed")
    expect(denise.locator("article:focus")).to_contain_text("Not yours until")

    grace = phone(floor.grace, "/board/")
    press(grace, "Deny")
    expect(grace.locator("main")).to_contain_text("Denied.")
    assert floor.holder(shift) == floor.maria
