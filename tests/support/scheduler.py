"""A scheduler who works in the grid."""

import re
from functools import partial

from tests.support.floor import DAY


class Scheduler:
    def __init__(self, floor, person):
        self.floor, self.browser = floor, floor.browser(person)
        self.review = floor.url("schedule/publish/")

    def cell(self, person, day):
        return self.floor.url(f"schedule/edit/?at={person.pk if person else 0}.{day}")

    def add(self, person, day, hours=DAY):
        holder = person.pk if person else f"open-{self.floor.member(self.floor.maria).role_id}"
        fields = {"holder": holder, "day": day, "usual": hours}
        return self.browser.tap(self.cell(person, day), fields)

    def seen(self, person, day):
        return re.search(
            r'name="seen" value="(.+?)"', self.browser.get(self.cell(person, day)).text
        )[1]

    def move(self, person, day, *, to=None, on=None, hours=DAY):
        start, end = hours.split("-")
        fields = {"holder": (to or person).pk, "day": on or day, "start": start, "end": end}
        return self.browser.tap(self.cell(person, day), fields | {"seen": self.seen(person, day)})

    def do(self, verb, person, day):
        return self.browser.tap(
            self.cell(person, day), {"do": verb, "seen": self.seen(person, day)}
        )

    def button(self, person, day):
        """Return the value of a cell's button, as the grid has it now."""
        grid = self.browser.get(self.floor.url(f"schedule/?from={day}")).text
        return re.search(rf'name="cell" value="({person.pk if person else 0}\.{day}\..*?)"', grid)[
            1
        ]

    def in_place(self, path="cell", **fields):
        """Send an edit as the grid's script does, and return what the server says of it."""
        url, headers = self.floor.url(f"schedule/{path}/"), {"HX-Request": "true"}
        answer = self.browser.post(url, fields, headers=headers).json()
        return " ".join(message["says"] for message in answer["messages"])

    def type(self, letter, person, day):
        return self.in_place(cell=self.button(person, day), letter=letter)

    def drag(self, person, day, to, on):
        return self.in_place(cell=self.button(person, day), to=self.button(to, on))

    def undo(self):
        grid = self.browser.get(self.floor.url("schedule/")).text
        return self.in_place("undo", step=re.search(r'name="step" value="(\d*)"', grid)[1])

    def ready_to_publish(self, side=None):
        asked = re.findall(r'name="(conflict:\w+)"', self.browser.get(self.review).text)
        assert bool(asked) == bool(side)
        path = f"{self.review}?{'&'.join(f'{key}={side}' for key in asked)}".rstrip("?")
        return partial(self.browser.tap, path, self.browser.form(path, path))

    def publish(self, side=None):
        said = self.ready_to_publish(side)()
        assert "Published" in said
        return said
