"""`joinlab lessons`: check a folder of lessons, by running each one under every book."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.common.errors import JoinlabError
from lessons.course import BUILT_IN, mistakes_in, read_course


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=BUILT_IN, help="of .md files [joinlab's own]"
    )


def main(args: Namespace) -> None:
    course = read_course(args.folder)
    mistakes = list(map(str, course.mistakes.values()))
    if not course.lessons and not mistakes:
        raise JoinlabError(f"{args.folder} has no lessons. A lesson is a file that ends in .md.")
    for lesson in course.lessons.values():
        found = mistakes_in(lesson)
        mistakes += found
        if not found:
            print(f"{lesson.path.name}: no mistakes")
    if mistakes:
        raise JoinlabError("\n".join(mistakes))
