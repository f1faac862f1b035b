"""A console in Chromium, on a stepped server."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from selenium.common.exceptions import TimeoutException

from web.browsers import DESKTOP, Page

ROOT = Path(__file__).parents[2]
STARTER = ROOT / "server" / "beatwell" / "project" / "starter"
EXAMPLES = sorted(folder for folder in (ROOT / "examples").iterdir() if folder.is_dir())

DESK = {**DESKTOP, "height": 800}
SMALL_DESK = {**DESKTOP, "width": 1024, "height": 700}
UPRIGHT = {"width": 375, "height": 667, "mobile": True}
SIDEWAYS = {"width": 667, "height": 375, "mobile": True}


def playable(example, folder):
    """A copy of an example, with the recordings that it makes for itself."""
    copy = shutil.copytree(example, folder / example.name)
    for script in copy.glob("make_*.py"):
        subprocess.run([sys.executable, script], check=True, capture_output=True)
    return copy


class Console(Page):
    def __init__(self, page, server, view="play", screen=DESK):
        super().__init__(page.driver)
        self.server = server
        self.leave()
        self.open(server.server_port, f"/#{view}", screen)
        self.until_connected()

    def until_connected(self):
        self.find("#controls:enabled")
        self.until_text("#gauges", "Voices")

    def reload(self):
        self.driver.refresh()
        self.until_connected()

    def go(self, view):
        self.find(f"#tabs [href='#{view}']").click()
        self.find(f"#view[data-name={view}]")

    def settle(self, seconds=0.1):
        """Steps the server from the console's own prompt, and so after all that the console has sent."""
        frame = self.server.status()["frame"]
        self.run(
            "const [line] = document.forms.prompt;"
            "line.value = args[0]; line.form.requestSubmit(); line.blur()",
            f"/step {seconds}",
        )
        return self.server.until(lambda status: status["frame"] > frame)

    def sounded(self, kind="sound"):
        return [event["name"] for event in self.server.sounded(kind)]

    def values(self, selector, key="value"):
        """That property of each one that is shown."""
        return self.run(
            "return [...document.querySelectorAll(args[0])].filter((each) => each.checkVisibility())"
            ".map((each) => each[args[1]])",
            selector,
            key,
        )

    def until_values(self, selector, expected, key="value"):
        with suppress(TimeoutException):
            return self.until(lambda: self.values(selector, key) == expected)
        assert (seen := self.values(selector, key)) == expected, seen

    def until_fader(self, name, text):
        self.until_values(f"input[name='{name}']", [text], "ariaValueText")

    def swipe(self, selector, down_pixels):
        """With a finger, from the element's centre, as the browser's own gesture."""
        x, y = self.run(
            "const target = document.querySelector(args[0]); target.scrollIntoView({block: 'center'});"
            "const box = target.getBoundingClientRect();"
            "return [box.x + box.width / 2, box.y + box.height / 2]",
            selector,
        )
        before = self.find("#view").get_property("scrollTop")
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
            points = [] if kind == "touchEnd" else [{"x": x, "y": y + down_pixels * step / 5}]
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.until(lambda: self.find("#view").get_property("scrollTop") != before)
