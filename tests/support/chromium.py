import shutil

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def launch(playwright):
    installed = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    return playwright.chromium.launch(executable_path=next(installed, None))
