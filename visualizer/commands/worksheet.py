"""`joinlab worksheet`: practice questions to print, and their answer key in a file of its own."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.common.errors import JoinlabError
from engine.files.targets import atomic_write, check_targets
from lessons.practice.worksheet import Worksheet
from visualizer.commands.flags import add_flags, given_flags
from visualizer.exports.worksheet import KEY, SHEET, key_html, sheet_html


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--output", metavar="FILE.html", required=True, help="the questions")
    parser.add_argument("--key", metavar="FILE.html", help="the answers [FILE-key.html]")
    add_flags(parser, Worksheet)


def main(args: Namespace) -> None:
    sheet = Worksheet(**given_flags(args, Worksheet))
    output = _html(args.output)
    key = output.with_stem(f"{output.stem}-key") if args.key is None else _html(args.key)
    check_targets([output, key])
    with atomic_write(output, SHEET) as questions, atomic_write(key, KEY) as answers:
        questions.write(sheet_html(sheet).encode())
        answers.write(key_html(sheet).encode())
    print(f"Worksheet:  {output}\nAnswer key: {key}")


def _html(name: str) -> Path:
    if Path(name).suffix.lower() not in (".html", ".htm"):
        raise JoinlabError(
            f"Cannot write {name!r}: a worksheet is a web page, so end its name in .html. "
            "A browser can print it, or save it as a PDF."
        )
    return Path(name)
