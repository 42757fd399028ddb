"""No command loses a file of the user's, or leaves one of its own half made."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from engine import JoinlabError
from engine.files.targets import atomic_write, marked
from engine.plans.examples import TREE_EXAMPLES
from visualizer.cli import main
from visualizer.commands import chain

JOINLAB = [sys.executable, "-m", "visualizer"]
RUN, CHAIN = "run --example employee-department", "chain --example evening-classes"
# Every option that writes, with the ending of its file's name.
WRITERS = [
    (f"{RUN} --html", "html"),
    (f"{RUN} --handout", "html"),
    ("worksheet --seed 1 --questions 1 --key key.html --output", "html"),
    ("worksheet --seed 1 --questions 1 --output sheet.html --key", "html"),
    *(
        (words, ending)
        for words in (f"{RUN} --output", f"{RUN} --events", f"{CHAIN} --output")
        for ending in ("csv", "parquet")
    ),
    ("chain --generate", "nt"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(chain, "social_graph", TREE_EXAMPLES["small-graph"].data)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(("words", "ending"), WRITERS)
def test_a_command_replaces_its_own_file_and_not_the_users(words, ending, capsys):
    path = Path(f"grades.{ending}")
    command = [*words.split(), str(path)]
    parquet = pd.DataFrame({"name": ["Ann"]}).to_parquet()
    for mine in (b"name,grade\nAnn,1\n", b"<!doctype html><body>", b"<a> <b> <c> .\n", parquet):
        path.write_bytes(mine)
        assert main(command) == 2
        assert f"{path} exists, and is not" in capsys.readouterr().err
        assert files() == {path.name: mine}
    path.write_bytes(b"")  # as mktemp leaves it
    assert main(command) == 0
    written = files()
    assert main(command) == 0
    assert files() == written and written[path.name]


def test_an_output_of_other_settings_is_replaced_but_not_one_of_another_kind():
    words = "run --r-pages 4 --s-pages 4 --handout a.html --output a.csv"
    assert main(words.split()) == 0
    first = files()
    assert main(f"{RUN} --html a.html".split()) == main(f"{RUN} --events a.csv".split()) == 2
    assert files() == first
    assert main(f"{words} --seed 1".split()) == 0
    assert all(files()[name] != first[name] for name in first)


def test_a_failed_write_leaves_the_old_file():
    Path("old.txt").write_text("old")
    kind = marked("an old file", "old")
    with pytest.raises(JoinlabError, match="No space"), atomic_write("old.txt", kind) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert files() == {"old.txt": b"old"}


@pytest.mark.skipif(os.name != "posix", reason="Windows ends a process without telling it")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_command_that_is_stopped_leaves_no_draft(name):
    stop = signal.Signals[name]
    words = "run --r-rows 200000 --s-rows 200000 --events events.parquet"
    with subprocess.Popen(
        [*JOINLAB, *words.split()],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in Path().iterdir()):
            time.sleep(0.01)
        process.send_signal(stop)
        assert (process.stderr.read(), process.wait(), files()) == (b"", 128 + stop, {})


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("words", "unbuffered"),
    [("cost --help", ""), *(("cost --r-pages 9 --s-pages 9 --memory 5", u) for u in ("", "1"))],
)
def test_a_full_disk_on_standard_output_gives_one_message(words, unbuffered):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*JOINLAB, *words.split()],
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
    assert done.returncode == 2
    assert done.stderr == "joinlab: Cannot write to standard output: No space left on device.\n"
