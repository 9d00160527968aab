from claims.messages.actions import send_message
from claims.messages.drafts import Draft
from tests.support.floor import forms_on, words

SNOW = "Snow tomorrow. Park in lot B."


def send(floor, body=SNOW, by=None, **options):
    draft = Draft(body=body, **{"units": [floor.unit]} | options)
    return send_message(by=by or floor.grace, draft=draft).message


def readers(message):
    return sorted(reader.person.name.split()[0] for reader in message.readers.all())


def is_pinned(floor, person, body=SNOW):
    return body in floor.browser(person).read("/")


def status(floor, message, person=None):
    return floor.browser(person or floor.grace).read(floor.url(f"messages/{message.pk}/"))


def preview(browser, path, **fields):
    response = browser.post(path, {"body": SNOW, "to": "everyone", "days": 1} | fields)
    seen = response.text.partition('name="send" value="')[2].partition('"')[0]
    form = forms_on(response.text)[""] | {"body": SNOW, "to": "everyone", "days": 1} | fields
    return words(response), form | {"send": seen}
