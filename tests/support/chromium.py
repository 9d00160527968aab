import shutil

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
# The shell is the same engine with no window around it, and opens a page for half the work.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def launch(playwright):
    installed = filter(None, map(shutil.which, PROGRAMS))
    return playwright.chromium.launch(executable_path=next(installed, None))
