from shiftswap.settings import *  # noqa: F403
from shiftswap.settings import INSTALLED_APPS, SENDERS

DEMO = True
INSTALLED_APPS = [*INSTALLED_APPS, "shiftswap.demo"]
ROOT_URLCONF = "shiftswap.demo.urls"
LOGIN_URL = "demo"
SENDERS = SENDERS | {"sms": "shiftswap.demo.phones.OnScreenSender"}
# Cookies ignore the port, so these names avoid a clash with a real site on the same machine.
SESSION_COOKIE_NAME = "demo_session"
CSRF_COOKIE_NAME = "demo_csrf"
