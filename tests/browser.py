"""A real browser for the explorer's tests and benchmark."""

import os
import shutil
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import purecart as pc

DESKTOP, PHONE = (1280, 800), (390, 844)
FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking
disable-component-update disable-sync"""


def is_installed():
    return shutil.which("chromium") and shutil.which("chromedriver") and find_spec("selenium")


@contextmanager
def explorer_pages():
    """Gives a function that opens the explorer of something. No page may log an error."""
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with TemporaryDirectory() as folder, webdriver.Chrome(options, service) as driver:

        def show(subject, size=DESKTOP, theme="light"):
            page = Path(folder, f"{len(os.listdir(folder))}.html")
            page.write_text(pc.to_html(subject), "utf-8")
            screen = {"width": size[0], "height": size[1], "mobile": size == PHONE}
            screen["deviceScaleFactor"] = 1
            media = {"features": [{"name": "prefers-color-scheme", "value": theme}]}
            driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
            driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
            driver.get(page.as_uri())
            return driver

        yield show
        assert driver.get_log("browser") == []
