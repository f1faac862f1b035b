"""Headless Chromium, and the ways in which the tests look at a page."""

import os
import re
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver.common.actions import interaction
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.wait import WebDriverWait

from support.programs import need
from support.servers import PATIENCE_SECONDS

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server "
    # The rest save the processes and the drawing of a browser's own window, which no test looks at.
    "--kiosk --disable-extensions --disable-default-apps --disable-software-rasterizer "
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI"
)
BLANK = "about:blank"
DESKTOP = {"width": 1280, "height": 860, "mobile": False}
PHONE = {"width": 390, "height": 780, "mobile": True}

BROKEN_WORDS = """
    const labels = [...document.querySelectorAll("button, a, h1, .fader > span")];
    const texts = labels.flatMap((label) => [...label.childNodes]).filter((node) => node.data);
    return texts.flatMap((text) => [...text.data.matchAll(/\\w+/g)].filter(({ 0: word, index }) => {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const boxes = [...range.getClientRects()];
      return boxes.some(({ top }) => top >= boxes[0].bottom - 2);
    }).map(([word]) => `${word} is broken over two lines`));
"""


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = need("chromium", "chromium-browser", "google-chrome")
    service = webdriver.ChromeService(need("chromedriver"))
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        for flag in [*FLAGS.split(), *as_root, f"--user-data-dir={profile}"]:
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1")
        with webdriver.Chrome(options, service) as driver:
            driver.set_script_timeout(3 * PATIENCE_SECONDS)
            yield driver


class Page:
    def __init__(self, driver):
        self.driver = driver

    def resize(self, screen):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {**screen, "deviceScaleFactor": 1})
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": screen["mobile"]})

    def open(self, port, path="/", screen=DESKTOP):
        self.resize(screen)
        self.driver.get(f"http://localhost:{port}{path}")

    def until(self, condition):
        wait = WebDriverWait(self.driver, PATIENCE_SECONDS, 0.02, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def find(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def click(self, selector):
        self.find(f"{selector}:enabled").click()

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def until_text(self, selector, part):
        with suppress(TimeoutException):
            return self.until(lambda: part in self.text(selector))
        assert part in (seen := self.text(selector)), seen

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def stroke(self, selector, *moves, kind=interaction.POINTER_TOUCH):
        """Down on the element's centre, through the moves in pixels, and up."""
        actions = ActionBuilder(self.driver, mouse=PointerInput(kind, kind), duration=0)
        actions.pointer_action.move_to(self.find(selector)).pointer_down()
        for move in moves:
            actions.pointer_action.move_by(*move)
        actions.pointer_action.pointer_up()
        actions.perform()

    def double_click(self, selector):
        webdriver.ActionChains(self.driver, duration=0).double_click(self.find(selector)).perform()

    @contextmanager
    def holding(self, selector):
        """A finger stays on the element's centre. Gives a function that taps another with a second finger."""

        def touch(kind, *points):
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

        def finger(selector, id):
            box = self.find(selector).rect
            return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "id": id}

        def tap(other):
            touch("touchStart", first, second := finger(other, 1))
            touch("touchEnd", second)

        touch("touchStart", first := finger(selector, 0))
        try:
            yield tap
        finally:
            touch("touchEnd")

    @contextmanager
    def another(self, kind="tab"):
        """A tab hides this page, and a window leaves it in view."""
        first = self.driver.current_window_handle
        self.driver.switch_to.new_window(kind)
        try:
            yield
        finally:
            self.driver.close()
            self.driver.switch_to.window(first)

    def close(self):
        """Leaves one blank tab. It is the same one where it can be, since a new one starts a process."""
        handles = self.driver.window_handles
        # A page in the history keeps its sockets open, for the Back button.
        entries = self.driver.execute_cdp_cmd("Page.getNavigationHistory", {})["entries"]
        if len(handles) == 1 and all(entry["url"] == BLANK for entry in entries[:-1]):
            self.leave()
            self.driver.execute_cdp_cmd("Page.resetNavigationHistory", {})
            return
        self.driver.switch_to.new_window("tab")
        new = self.driver.current_window_handle
        for handle in handles:
            self.driver.switch_to.window(handle)
            self.driver.close()
        self.driver.switch_to.window(new)

    def leave(self):
        """With no way back."""
        if self.driver.current_url != BLANK:
            self.driver.execute_script("location.replace(arguments[0])", BLANK)
            self.until(lambda: self.driver.current_url == BLANK)

    def run(self, body, *args):
        """The value of an async function's body, whose arguments are `args`."""
        return self.driver.execute_script(f"return (async (...args) => {{ {body} }})(...arguments)", *args)

    def faults(self):
        """Uncaught exceptions, blocked content and missing files, since the last call."""
        entries = self.driver.get_log("browser")
        messages = [
            e["message"] for e in entries if e["source"] != "network" or "status of 404" in e["message"]
        ]
        return [message for message in messages if not re.search("WebSocket connection|favicon", message)]
