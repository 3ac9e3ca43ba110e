"""Headless Chromium, driven as a person uses the dashboard: by what the page says."""

import os
import shutil

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from harness.home import PATIENCE

# What a live update may do to an element between two steps.
PASSING = (exceptions.StaleElementReferenceException, exceptions.ElementClickInterceptedException,
           exceptions.ElementNotInteractableException)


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

    def press(self, label, within="body"):
        """Clicks the link, button or summary that says `label`, or has it as its bold title."""
        def clicked():
            target = self.run("""
                const [label, within] = arguments;
                const controls = document.querySelectorAll(`${within} :is(a, button, summary)`);
                const target = [...controls].find((element) =>
                    (element.querySelector("strong") ?? element).innerText === label);
                window.isClickDue = true;
                target?.addEventListener("click", () => { window.isClickDue = false; }, { once: true });
                return target;""", label, within)
            if target:
                target.click()
            # A click misses if something that loads above its target moves it at that moment.
            return not self.run("return window.isClickDue")
        self.until(clicked, f"something to press that says {label!r}")

    def fill(self, name, text, within="body"):
        field = self.find(f"{within} [name={name}]")
        if field.tag_name != "select":
            field.clear()
        field.send_keys(text)
