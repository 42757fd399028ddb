"""The `joinlab` command: starts the app, or hands over to a subcommand."""

import argparse
import gc
import io
import os
import sys
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from engine.common.errors import JoinlabError

COMMANDS = {
    "run": "run a join, and report its I/O against the formula",
    "compare": "run several algorithms or memories on the same data",
    "chain": "join three or more tables, or a path through RDF triples",
    "cost": "work out a formula from sizes alone",
    "lessons": "check a folder of lessons for mistakes",
    "worksheet": "write practice questions to print, with an answer key",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise JoinlabError(f"{message}. See `{self.prog} --help`.")


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if words and words[0] in COMMANDS:
        name, *words = words
        parser = Parser(prog=f"joinlab {name}", description=COMMANDS[name], allow_abbrev=False)
    else:
        name = "serve"
        parser = Parser(
            prog="joinlab",
            description="With no command, start the app.",
            epilog="commands:\n" + "\n".join(f"  {k:<11}{text}" for k, text in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows redirects to a code page with no ⌈ or −
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command = _imported(name)
        command.add_arguments(parser)
        command.main(parser.parse_intermixed_args(words))
        sys.stdout.flush()
    except JoinlabError as error:
        print(f"joinlab: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _imported(name: str) -> ModuleType:
    """Most of a short command's time is imports, and the collector's walks over what they make."""
    gc.disable()
    try:
        return import_module(f"visualizer.commands.{name}")
    finally:
        gc.freeze()
        gc.enable()
