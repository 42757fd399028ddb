"""The fill plot: rows in each partition, run, bucket or frame, whichever is filling now."""

import numpy as np

from engine.common.arrays import NOTHING
from engine.common.words import counted
from engine.machine.storage import Batch
from visualizer.scene.plots.figures import (
    MOST_BARS,
    Json,
    Track,
    figure,
    file_series,
    heights,
    series,
)
from visualizer.scene.state.chains import LONGEST_COUNTED, Chains
from visualizer.scene.state.colours import MEASURED
from visualizer.scene.state.labels import Labels
from visualizer.scene.state.machine_state import State


def add_fill(track: Track, state: State, labels: Labels) -> None:
    if state.chains and not state.segment.batch:
        _add_chains(track, state.chains)
    elif batch := state.batch:
        _add_files(track, state, labels, batch)
    else:
        _add_frames(track, state)


def _add_files(track: Track, state: State, labels: Labels, batch: Batch) -> None:
    sides = dict(sorted(batch.files.items()))

    def make() -> Json:
        data = [
            file_series(files, labels, hatched=nth > 0) for nth, files in enumerate(sides.values())
        ]
        sizes = [len(file) for files in sides.values() for file in files]
        top = max([0, *sizes, *batch.resident_rows.values()])
        result = figure("Bucket fill" if batch.hash else "Run fill", data, batch.kind, "rows", top)
        if len(data) == 2 and data[0]["type"] == "bar":  # colour stands for the partition here
            result["title"] += ": {} solid, {} striped".format(*(bars["name"] for bars in data))
            result["layout"]["showlegend"] = False
        return result

    rows = [state.rows_so_far(files) if files else NOTHING for files in sides.values()]
    caption = ""
    if state.chains:
        caption = f"In memory: {counted(state.chains.inserted, 'row')} of {batch.kept}"
    track.add(batch, make, [heights(each) for each in rows], caption)


def _add_chains(track: Track, chains: Chains) -> None:
    table, size = chains.table, chains.table.hash.buckets
    few, title = size <= MOST_BARS, "Bucket fill: the hash table"

    def make() -> Json:
        if few:
            top = int(np.bincount(table.buckets, minlength=1).max())
            data = series("bucket", [str(n) for n in range(size)], [MEASURED])
            return figure(title, [data], "bucket", "rows", top)
        lengths = [*map(str, range(LONGEST_COUNTED)), f"{LONGEST_COUNTED}+"]
        data = series("chains of", lengths, [MEASURED])
        return figure(title, [data], "rows in the bucket", "buckets", size)

    values = chains.lengths if few else chains.buckets_by_length
    caption = f"{counted(chains.inserted, 'row')} in {counted(size, 'bucket')}"
    track.add(table, make, [heights(values)], caption)


def _add_frames(track: Track, state: State) -> None:
    count, size = state.run.peak_frames, max(state.run.inputs.disk.rows_per_page)

    def make() -> Json:
        data = series("frame", [str(n) for n in range(count)], [MEASURED])
        return figure("Frame fill", [data], "frame", "rows", size)

    rows = [len(frame.rows) if (frame := state.frames.get(n)) else 0 for n in range(count)]
    track.add("frames", make, [heights(rows)])
