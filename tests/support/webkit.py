"""WebKit, which is the engine of every browser on an iPhone, in a window of a phone's size."""

import os
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import requests
from selenium import webdriver
from selenium.common import StaleElementReferenceException, WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.remote_connection import RemoteConnection

from tests.support.installation import eventually, free_port

DRIVER = "WebKitWebDriver"
DOUBLE_TAP_SECONDS = 0.8


class IPhone:
    def __init__(self, browser, site):
        self.browser, self.site = browser, site

    def open(self, path):
        self.browser.get(self.site + path)

    def find(self, selector, words=""):
        """Wait for a visible element that has these words, and return it."""

        def look():
            with suppress(WebDriverException):  # The page is being replaced.
                for element in self.browser.find_elements(By.CSS_SELECTOR, selector):
                    if element.is_displayed() and words in element.get_property("textContent"):
                        return element
            return None

        return eventually(look)

    def tap(self, words, within="main"):
        def click():
            control = self.find(f"{within} :is(a, button, summary)", words)
            with suppress(StaleElementReferenceException):  # A refresh has just replaced it.
                self.run("arguments[0].scrollIntoView({block: 'center'})", control)
                control.click()
                return True

        time.sleep(DOUBLE_TAP_SECONDS)  # A page ignores a tap that comes sooner than a thumb could.
        eventually(click)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)


@contextmanager
def _running(*command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def iphone(site, home):
    """Start WebKit on a screen of its own, with its files in `home`."""
    with ExitStack() as stack:
        xvfb = stack.enter_context(_running("Xvfb", "-displayfd", "1", stdout=subprocess.PIPE))
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "DISPLAY": f":{int(xvfb.stdout.readline())}",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",  # There is no graphics card.
        }
        port = free_port()
        stack.enter_context(_running(DRIVER, f"--port={port}", env=environment))
        driver = f"http://127.0.0.1:{port}"
        eventually(lambda: requests.get(f"{driver}/status", timeout=30))
        connection = RemoteConnection(client_config=ClientConfig(driver))
        browser = webdriver.Remote(connection, options=webdriver.WebKitGTKOptions())
        stack.callback(browser.quit)
        browser.set_window_size(390, 844)
        yield IPhone(browser, site)
