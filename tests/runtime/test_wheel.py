import re
import sys
import zipfile

import requests
from hatchling.builders.wheel import WheelBuilder

from tests.support.installation import ROOT, Installation


def test_the_wheel_alone_runs_the_demo_with_its_styles(tmp_path, twilio):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    command = [sys.executable, "-m", "shiftswap"]

    with Installation(command, PYTHONPATH=str(tmp_path), **twilio.environment) as installation:
        assert str(tmp_path / "shiftswap/static") in installation.run("diffsettings")
        demo = installation.serve(command="demo")
        try:
            page = requests.get(installation.url)
            [styles] = re.findall(r'rel="stylesheet" href="(.+?)"', page.text)
            served = requests.get(installation.url + styles)
        finally:
            status = installation.stop(demo)  # in good order, so that it removes its database

        assert page.url.startswith(f"{installation.url}/demo/")
        assert served.headers["Content-Type"].startswith("text/css")
        assert (status, twilio.requests, twilio.lookups) == (0, 0, 0)
        assert not installation.database.cluster.exists()
