"""`joinlab run`: one join, as a summary, as JSON, or into files."""

import json
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from itertools import chain

from engine.common.errors import JoinlabError
from engine.files.run_tables import event_frames, result_frames
from engine.files.targets import Kind, atomic_write, check_targets, table_like
from engine.files.writing import table_format, write_table
from engine.runs.run import Run, execute
from engine.runs.scenario import Scenario
from visualizer.commands.printing import print_report
from visualizer.commands.run_summary import summary
from visualizer.commands.scenario_arguments import add_scenario_arguments, scenario_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument("--output", metavar="FILE", help="write the result as .csv or .parquet")
    parser.add_argument("--events", metavar="FILE", help="write every event as .csv or .parquet")
    parser.add_argument("--html", metavar="FILE", help="write the player as one offline page")
    parser.add_argument("--steps", metavar="FIRST-LAST", help="the steps that --html holds")
    parser.add_argument("--handout", metavar="FILE", help="write a page to print, phase by phase")
    add_scenario_arguments(parser)


def main(args: Namespace) -> None:
    exports = [
        (path, table_format(path), frames)
        for path, frames in ((args.events, event_frames), (args.output, result_frames))
        if path is not None
    ]
    if args.steps is not None and args.html is None:
        raise JoinlabError(
            "--steps chooses the steps of the exported player. Give --html FILE too."
        )
    targets = (args.events, args.output, args.html, args.handout)
    check_targets([path for path in targets if path is not None], args.files)
    options, notes = scenario_options(args)
    run = execute(Scenario(**options))
    notes += run.notes()
    pages = _pages(run, args, notes)
    if args.json:
        readings = run.keys.readings if run.inputs.columns else ()
        report = json.dumps({**run.to_json(), "key": readings, "notes": notes}, indent=2)
    else:
        report = summary(run)

    with ExitStack() as drafts:  # no file takes its name until all are written
        for path, (kind, page) in pages.items():
            drafts.enter_context(atomic_write(path, kind)).write(page.encode())
        tables = []  # any refusal comes before the long work of writing them
        for path, format, frames in exports:
            first = next(rest := frames(run))
            file = drafts.enter_context(atomic_write(path, table_like(first, format)))
            tables.append((chain([first], rest), file, format))
        for table in tables:
            write_table(*table)

    print_report(report, notes)


def _pages(run: Run, args: Namespace, notes: list[str]) -> dict[str, tuple[Kind, str]]:
    """The HTML for each path. Imported only when wanted, to keep a plain run quick to start."""
    pages = {}
    if args.html is not None:
        from visualizer.exports.offline import PLAYER_PAGE, player_html
        from visualizer.exports.steps import PLAYER, excerpt_note

        steps = PLAYER.choose(run, args.steps)
        if args.steps is None and (excerpt := excerpt_note(run, steps)):
            notes.append(f"{args.html} holds {excerpt}. Choose others with --steps FIRST-LAST.")
        pages[args.html] = PLAYER_PAGE, player_html(run, steps)
    if args.handout is not None:
        from visualizer.exports.handout import HANDOUT, handout_html

        pages[args.handout] = HANDOUT, handout_html(run)
    return pages
