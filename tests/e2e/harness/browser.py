"""Headless Chromium, driven as a person uses the dashboard: by what the page says."""

import os
import re
import shutil

import pytest
from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from harness.home import PATIENCE

# What a live update may do to an element between two steps.
PASSING = (exceptions.StaleElementReferenceException,)

FIND_CONTROL = """
    const [label, within] = arguments;
    const names = (element) => [(element.querySelector("strong") ?? element).innerText, element.ariaLabel];
    const target = [...document.querySelectorAll(`${within} :is(a, button, summary, label)`)]
        .find((element) => names(element).includes(label) && element.checkVisibility());
    if (!target) return null;
    const middle = () => {
        const { x, y, width, height } = target.getClientRects()[0];
        return [x + width / 2, y + height / 2];
    };
    if (!target.contains(document.elementFromPoint(...middle()))) {
        target.scrollIntoView({ block: "center", inline: "center" });
    }
    return [target, ...middle()];"""


def is_installed():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("--headless=new", "--window-size=1440,900", "--disable-gpu", "--disable-dev-shm-usage",
                     "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
            options.add_argument(flag)
        if os.getuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium does not start as root with it.
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.url = None
        self.pointer = (0, 0)

    def open(self, fragment):
        self.driver.get(f"{self.url}/#{fragment}")

    def leave(self):
        self.driver.get("about:blank")
        self.errors()

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def errors(self):
        """What the console has complained of since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def text(self, selector="body"):
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map((element) => element.innerText).join('\\n')", selector)

    def until(self, condition, what):
        try:
            return WebDriverWait(self.driver, PATIENCE, 0.1, PASSING).until(lambda _: condition())
        except exceptions.TimeoutException:
            seen = f"{self.text()[:4000]}\n{self.errors()}"
            raise AssertionError(f"gave up waiting for {what}:\n{seen}") from None

    def see(self, text, selector="body"):
        self.until(lambda: text in self.text(selector), f"{text!r} in {selector}")

    def find(self, selector):
        return self.until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector), selector)

    def aim(self, label, within="body"):
        """Moves the pointer onto the link, button or summary that says `label`, or has it as its bold title
        or its accessible name. Gives that control."""
        def reached():
            found = self.run(FIND_CONTROL, label, within)
            if not found:
                return None
            target, x, y = found
            self.mouse("mouseMoved", x, y)
            return self.run("return arguments[0].matches(':hover:not([aria-disabled])')", target) and target
        return self.until(reached, f"something to press that says {label!r}")

    def mouse(self, event, x=None, y=None, count=1):
        """By default where the pointer is, whatever is there now."""
        self.pointer = self.pointer if x is None else (x, y)
        button = {} if event == "mouseMoved" else {"button": "left", "clickCount": count,
                                                   "buttons": int(event == "mousePressed")}
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
            "type": event, "x": self.pointer[0], "y": self.pointer[1]} | button)

    def click(self, count=1):
        self.mouse("mousePressed", count=count)
        self.mouse("mouseReleased", count=count)

    def press(self, label, within="body"):
        """Clicks once. It is for the page to keep the control under the pointer."""
        self.aim(label, within)
        self.click()

    def type(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def fill(self, name, text, within="body"):
        field = self.find(f"{within} [name={name}]")
        if field.tag_name != "select":
            field.clear()
        field.send_keys(text)


@pytest.fixture(scope="session")
def chromium():
    if not is_installed():
        pytest.skip("chromium and chromedriver are not installed")
    made = Browser()
    yield made
    made.driver.quit()


@pytest.fixture
def page(chromium, home):
    """Signed in by the link, at an empty board. The test ends with nothing in the console."""
    home.configure(web={"listen": "127.0.0.1:0"})
    home.environment["LOOPS_WEB_PAGES"] = os.environ.get("LOOPS_WEB_PAGES", "")
    home.start()
    said = home.wait_until(lambda: re.search(r"is at (\S+)/;", home.daemon_log.read_text()), "it listens")
    chromium.url = said[1]
    chromium.resize(1440, 900)
    chromium.open("token=" + (home.root / "state/token").read_text().strip())
    chromium.see("Nothing on the board")
    yield chromium
    errors = chromium.errors()
    chromium.leave()
    assert errors == []
