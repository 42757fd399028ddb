"""The built wheel works from another folder, and the README's test command is the one CI runs."""

import os
import socket
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from playwright.sync_api import expect

from tests.browser import JOINLAB, serve

ROOT = Path(__file__).parents[1]


def test_the_wheel_serves_the_app_from_another_folder(tmp_path, page):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    assert (tmp_path / "site/visualizer/.streamlit/config.toml").exists()
    with serve(JOINLAB, cwd=tmp_path, env=environment) as address:
        page.goto(address)
        expect(page.locator(".plots[data-step] .barlayer").first).to_be_visible()
        page.goto(f"{address}/lessons")
        expect(page.get_by_text("Why not compare everything?").first).to_be_visible()


def test_streamlit_run_listens_on_loopback_only_and_reports_nothing(page):
    command = [sys.executable, "-m", "streamlit", "run", "visualizer"]
    with serve([*command, "--server.port"], cwd=ROOT) as address:
        page.goto(address)
        expect(page.get_by_role("slider", name="Step")).to_be_visible()
        # A server on all interfaces would answer on the rest of the loopback range too.
        with pytest.raises(OSError):
            socket.create_connection(("127.0.0.2", int(address.rsplit(":", 1)[1])), timeout=2)
    config = tomllib.loads((ROOT / "visualizer/.streamlit/config.toml").read_text())
    assert not config["browser"]["gatherUsageStats"] and config["server"]["headless"]


def test_ci_runs_the_readmes_test_command():
    [command] = [line for line in (ROOT / "README.md").read_text().splitlines() if "[test]" in line]
    assert command in (ROOT / ".ci/run").read_text()
