"""Thirty visitors on one server for five minutes, and a browser that plays among them.

The visitors speak Streamlit's websocket protocol, since thirty browsers would measure the machine.
"""

import asyncio
import json
import os
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from engine.algorithms import ALGORITHMS
from engine.files.links import to_link
from engine.runs.scenario import Scenario
from engine.tables.table import Table
from tests.benchmarks.harness import table, visitor
from tests.benchmarks.replay import autoplay, open_replay
from tests.browser import chromium, serve

VISITORS, SECONDS = 30, int(os.environ.get("CLASSROOM_SECONDS", "300"))
PAUSE = (4, 12)  # seconds between one visitor's requests


@dataclass
class Tally:
    waits: list = field(default_factory=list)
    errors: int = 0
    leaks: int = 0


def own_scenario(number, dice):
    """Own tables, with a marker that nobody else may see, or textbook size with an own seed."""
    options = {"algorithm": dice.choice(list(ALGORITHMS)), "seed": number}
    if number % 2:
        return Scenario(example="textbook", memory=dice.randint(30, 150), **options)
    frame = pd.DataFrame({"k": dice.choices(range(12), k=14), "v": f"secret-{number}-"})
    return Scenario(inputs=(Table("R", frame), Table("S", frame)), on="k", memory=6, **options)


async def rerun(socket, message, tally, number):
    """Send one interaction and read the page that comes back. Returns its components by key."""
    start, components = time.perf_counter(), {}
    await socket.send(message.SerializeToString())
    while True:
        raw = await socket.recv()
        tally.leaks += any(int(owner) != number for owner in re.findall(rb"secret-(\d+)-", raw))
        reply = ForwardMsg.FromString(raw)
        kind = reply.delta.new_element.WhichOneof("type")
        tally.errors += kind in ("exception", "alert")
        if kind == "bidi_component":
            components[reply.delta.new_element.bidi_component.id.rpartition("-")[2]] = reply.delta
        if reply.HasField("script_finished"):
            tally.waits.append(1000 * (time.perf_counter() - start))
            return components


def data_of(component):
    data = json.loads(component.new_element.bidi_component.json)
    return json.loads(data) if isinstance(data, str) else data


def tell(state, component, **value):
    name = component.new_element.bidi_component.id
    state.widget_states.widgets.add(id=name, json_value=json.dumps(value))


async def visit(address, number, tally, until, scenario=own_scenario, pause=PAUSE):
    dice = random.Random(number)
    await asyncio.sleep(dice.uniform(0, pause[1]))
    stream = f"ws{address.removeprefix('http')}/_stcore/stream"
    async with connect(stream, max_size=None, ping_interval=None) as socket:
        page = {}
        while time.monotonic() < until:
            message = BackMsg()
            state = message.rerun_script
            if not page:
                state.query_string = urlencode(to_link(scenario(number, dice)))
            elif dice.random() < 0.3 or not pause[0]:  # another run, as a link leads to one
                data, href = (
                    data_of(page["address"]),
                    "./?" + urlencode(to_link(scenario(number, dice))),
                )
                link = {"token": data["token"], "number": data["followed"] + 1, "href": href}
                tell(state, page["address"], followed=link | {"step": None})
            else:  # a jump, as the player asks for one
                data = data_of(player := page["replay"])
                step = dice.randrange(data["overview"]["steps"])
                request = {"step": step, "identity": data["identity"], "ahead": dice.random() < 0.5}
                tell(state, player, request=request)
                state.fragment_id = player.fragment_id
            before, page = page, page | await rerun(socket, message, tally, number)
            if before and not state.fragment_id:
                assert data_of(page["replay"])["identity"] != data_of(before["replay"])["identity"]
            await asyncio.sleep(dice.uniform(*pause))


async def classroom(address, tally):
    until = time.monotonic() + SECONDS
    await asyncio.gather(*(visit(address, number, tally, until) for number in range(VISITORS)))


def large_join(_, dice):
    return Scenario(r_rows=2_000_000, s_rows=800_000, memory=102, seed=dice.randrange(10**6))


def main():
    with chromium() as browser, serve() as address, visitor(browser) as page:
        [server] = [p for p in psutil.Process().children() if "visualizer" in p.cmdline()]
        open_replay(page, address, "example=textbook&step=1000")
        tally, memory = Tally(), [server.memory_info().rss / 1e6]
        busy = sum(server.cpu_times()[:2])
        with ThreadPoolExecutor(1) as pool:
            lesson = pool.submit(asyncio.run, classroom(address, tally))
            for _ in range(5):
                time.sleep(SECONDS / 5)
                memory.append(server.memory_info().rss / 1e6)
            lesson.result()
            busy = sum(server.cpu_times()[:2]) - busy
            heavy = Tally()
            other = visit(address, 99, heavy, time.monotonic() + 12, large_join, (0, 0))
            running = pool.submit(asyncio.run, other)
            rates = autoplay(page, 10)
            running.result()
    waits = np.percentile(tally.waits, [50, 95]).tolist()
    table(
        f"{VISITORS} visitors for {SECONDS} s",
        ["Requests", "Errors", "Others' data seen", "Median wait, ms", "95%, ms", "CPU each, ms"],
        [(len(tally.waits), tally.errors, tally.leaks, *waits, 1000 * busy / len(tally.waits))],
    )
    table("The server's memory, MB", [f"{n * SECONDS // 5} s" for n in range(6)], [memory])
    table(
        "Playing `textbook` while another visitor joins 2.8 million rows, again and again",
        ["Their joins", "Frames/s", "Steps/s"],
        [(len(heavy.waits), *rates)],
    )
