"""Firefox and WebKit as Debian ships them, which Playwright cannot drive.

Marionette drives Firefox, and Selenium drives WebKit. Both follow WebDriver, so they differ little.
"""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from unittest.mock import patch

from marionette_driver.errors import MarionetteException
from marionette_driver.marionette import Marionette
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys, WebKitGTK, WebKitGTKOptions, WebKitGTKService

from tests.browser import SCREEN, free_port

PATIENCE = 120  # seconds

_FIND = """const [selector, text] = arguments;
const fits = (node) => node.checkVisibility() && node.textContent.includes(text);
return [...document.querySelectorAll(selector)].find(fits);"""


class Tab:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        wide, high = self.run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        driver.set_window_rect(width=SCREEN["width"] + wide, height=SCREEN["height"] + high)

    def until(self, condition):
        """Ask until the answer is true. A page may replace a node just as it is being used."""
        deadline, error = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            try:
                if answer := condition():
                    return answer
            except (MarionetteException, WebDriverException) as raised:
                error = raised
            time.sleep(0.1)
        raise AssertionError(f"Gave up at: {self.run('return document.body.innerText')}") from error

    def find(self, selector, text=""):
        return self.until(lambda: self.run(_FIND, selector, text))

    def enter(self, selector, text="", typed=""):
        """Press Enter on a control. A click would miss one that the growing page has just moved."""
        self.until(lambda: self.find(selector, text).send_keys(typed + Keys.ENTER) is None)

    def saved(self, pattern):
        """A download is an empty file until it is complete."""
        return self.until(lambda: [f for f in self.downloads.glob(pattern) if f.stat().st_size])[0]


class Firefox(Tab):
    programs = ("firefox-esr",)

    @classmethod
    @contextmanager
    def start(cls, folder):
        preferences = {
            "network.dns.disabled": True,  # Marionette's own settings stop most of its calls home
            "browser.download.folderList": 2,
            "browser.download.dir": str(folder),
            "browser.download.alwaysOpenPanel": False,
        }
        # As root, Firefox refuses a home that is another user's. It takes Marionette's dummy server
        # for remote settings only with the second variable.
        with patch.dict(os.environ, HOME=str(folder), MOZ_REMOTE_SETTINGS_DEVTOOLS="1"):
            driver = Marionette(
                port=free_port(),
                bin=shutil.which("firefox-esr"),
                app="fxdesktop",
                headless=True,
                prefs=preferences,
                gecko_log=str(folder / "firefox.log"),
                workspace=str(folder),
            )
        try:
            driver.start_session()
            yield cls(driver, folder)
        finally:
            driver.cleanup()

    def open(self, address):
        self.driver.navigate(address)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, arguments, sandbox=None)

    def press(self, key):
        self.driver.actions.sequence("key", "keyboard").send_keys(key).perform()


class WebKit(Tab):
    programs = ("WebKitWebDriver", "Xvfb")

    @classmethod
    @contextmanager
    def start(cls, folder):
        with _virtual_screen() as display:
            own = dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(folder))  # downloads go there
            environment = {**os.environ, **own, "DISPLAY": display, "GDK_BACKEND": "x11"}
            # Given the driver's path, Selenium does not look for one to download.
            service = WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
            with WebKitGTK(WebKitGTKOptions(), service) as driver:
                yield cls(driver, folder)

    def open(self, address):
        self.driver.get(address)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def press(self, key):
        ActionChains(self.driver, duration=0).send_keys(key).perform()


@contextmanager
def _virtual_screen():
    """Xvfb picks a free display, and prints its number once it is ready."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1366x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
