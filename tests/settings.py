"""The real settings, on a throwaway data folder and with Twilio pointed at the stand-in."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("SHIFTSWAP_", "TWILIO_", "DATABASE_URL")):
        del os.environ[name]
# Databases in memory start and commit sooner, even with fsync on. A container may have little.
if os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2**31:
    tempfile.tempdir = os.environ["TMPDIR"] = "/dev/shm"
_folder = tempfile.mkdtemp(prefix="shiftswap-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ |= {
    "SHIFTSWAP_DATA_DIR": _folder,
    "SHIFTSWAP_PUBLIC_URL": "http://testserver",
    "TWILIO_ACCOUNT_SID": "AC" + "0" * 32,
    "TWILIO_AUTH_TOKEN": "test-token",
    "TWILIO_FROM_NUMBER": "+12025550100",
    "TWILIO_API_BASE_URL": "http://127.0.0.1:9",  # replaced by the stand-in's address
    "SHIFTSWAP_SMS_PER_SECOND": "100000",
    "SHIFTSWAP_PUSH_HOSTS": "127.0.0.1",
    "SHIFTSWAP_BACKUP_DIR": "off",
    "NO_PROXY": "127.0.0.1,localhost",
}

from shiftswap.settings import *  # noqa: E402, F403
from shiftswap.settings import DATABASES, STATIC_ROOT  # noqa: E402

# See shiftswap/demo/clock.py.
DATABASES["default"]["OPTIONS"]["options"] = "-c search_path=public,clock,pg_catalog"
DATABASES["default"]["OPTIONS"]["pool"]["max_size"] = 30
STORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}}
WHITENOISE_USE_FINDERS = WHITENOISE_AUTOREFRESH = True
STATIC_ROOT.mkdir()
