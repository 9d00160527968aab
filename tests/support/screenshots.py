"""This module takes the pictures in the docs. `scripts/screenshots` runs it."""

import sys
from base64 import b64encode
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.chromium import PHONE, launch

DOCS = Path(__file__).parents[2] / "docs"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
COLLAGE = """
<body style="margin: 0; display: flex; flex-wrap: wrap; gap: 17px; width: 1122px">
<style>img { border: 1px solid #8a9aa0; border-radius: 16px }</style>
"""


def sign_in(browser, address, name, **options):
    options = {"timezone_id": "America/New_York", "device_scale_factor": 1.5} | options
    page = browser.new_page(base_url=address, **options)
    page.add_init_script("try { sessionStorage.removeItem('tap') } catch {}")  # No double taps.
    page.goto("/demo/")
    page.get_by_role("button", name=name).first.click()
    page.wait_for_load_state()
    return page


def take(page, name=None):
    page.wait_for_load_state()
    return page.screenshot(path=name and DOCS / "images" / f"{name}.png", animations="disabled")


def take_all(browser, address):
    nurse = sign_in(browser, address, "Denise Carter", **PHONE)
    open_shifts = take(nurse, "open")
    nurse.goto("/mine/")
    take(nurse, "my-shifts")
    nurse.emulate_media(color_scheme="dark")
    my_shifts = take(nurse)
    nurse.emulate_media(color_scheme="light")
    nurse.locator("#days a", has_text="shift.").last.click()
    nurse.locator(".availability").scroll_into_view_if_needed()
    take(nurse, "day")
    nurse.goto("/signup/")
    for index in 0, 2:
        nurse.locator(".spots button[value=days]").nth(index).click()
        nurse.get_by_text(f"{index // 2 + 1} of").first.wait_for()
    nurse.reload()
    take(nurse, "signup")

    charge = sign_in(browser, address, "Grace Kim", **PHONE)
    charge.goto("/board/")
    take(charge, "board")
    charge.get_by_role("link", name="Fill").first.click()
    call_list = take(charge, "call-list")

    scheduler = sign_in(browser, address, "Pat Okafor", **DESKTOP)
    scheduler.goto("/board/")
    board = take(scheduler)
    scheduler.set_viewport_size({"width": 1440, "height": 800})
    scheduler.goto("/schedule/")
    take(scheduler, "schedule")
    scheduler.locator("#draft strong a").click()
    take(scheduler, "signup-grid")
    scheduler.set_viewport_size(DESKTOP["viewport"])
    scheduler.get_by_role("link", name="Settings").click()
    take(scheduler, "settings")
    scheduler.goto("/manage/")
    scheduler.get_by_role("link", name="Upload a schedule").click()
    scheduler.get_by_role("button", name="Try a sample sheet").click()
    take(scheduler, "upload")

    pictures = [(open_shifts, 360), (my_shifts, 360), (call_list, 360), (board, 1118)]
    images = (
        f'<img width="{width}" src="data:image/png;base64,{b64encode(picture).decode()}">'
        for picture, width in pictures
    )
    collage = browser.new_page(device_scale_factor=1.5)
    collage.set_content(COLLAGE + "".join(images))
    collage.locator("body").screenshot(path=DOCS / "screenshot.png", omit_background=True)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        take_all(launch(playwright), sys.argv[1])
