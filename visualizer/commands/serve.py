"""`joinlab`: start the app, from any folder."""

import os
import socket
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.common.errors import JoinlabError

APP = Path(__file__).parents[1] / "streamlit_app.py"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="[8501, or the next free one]")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to a classroom")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="a folder of your own lessons")


def main(args: Namespace) -> None:
    from streamlit.web.cli import main as streamlit

    from visualizer.app.privacy import keep_address_private

    flags = [f"--server.address={args.host}", f"--server.headless={args.no_browser}"]
    if args.port is not None:
        flags.append(f"--server.port={args.port}")
    _check_address(args.host, args.port or 0)
    if args.lessons:
        _offer_lessons(args.lessons)
    keep_address_private()
    streamlit(["run", str(APP), *flags], prog_name="streamlit")


def _offer_lessons(folder: Path) -> None:
    from lessons.course import FOLDER_VARIABLE, read_course

    for mistake in read_course(folder).mistakes.values():
        print(f"joinlab: {mistake}", file=sys.stderr)
    os.environ[FOLDER_VARIABLE] = str(folder.resolve())


def _check_address(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise JoinlabError(f"Cannot listen on {host}: {error}. Try another host or port.") from None
