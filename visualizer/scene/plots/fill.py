"""The fill plot: rows in each partition, run, bucket or frame, whichever is filling now."""

import numpy as np

from engine.common.arrays import NOTHING
from engine.common.words import counted
from engine.machine.storage import Batch
from visualizer.scene.plots.figures import (
    MOST_BARS,
    Json,
    Plot,
    figure,
    file_series,
    heights,
    series,
)
from visualizer.scene.state.chains import LONGEST_COUNTED, Chains
from visualizer.scene.state.machine_state import State


def fill_plot(state: State) -> Plot:
    if state.chains and not state.segment.batch:
        return _chains_plot(state.chains)
    if batch := state.batch:
        return _files_plot(state, batch)
    return _frames_plot(state)


def _files_plot(state: State, batch: Batch) -> Plot:
    sides = [files for _, files in sorted(batch.files.items())]

    def make() -> Json:
        data = file_series(sides, state.labels)
        sizes = [len(file) for files in sides for file in files]
        top = max([0, *sizes, *batch.resident_rows.values()])
        result = figure("Bucket fill" if batch.hash else "Run fill", data, batch.kind, "rows", top)
        if len(data) == 2 and data[0]["type"] == "bar":  # colour stands for the partition here
            result["title"] += ": {} solid, {} striped".format(*(bars["name"] for bars in data))
            result["layout"]["showlegend"] = False
        return result

    rows = [state.rows_so_far(files) if files else NOTHING for files in sides]
    caption = ""
    if state.chains:
        caption = f"In memory: {counted(state.chains.inserted, 'row')} of {batch.kept}"
    return Plot(batch, make, [heights(each) for each in rows], caption)


def _chains_plot(chains: Chains) -> Plot:
    table, size = chains.table, chains.table.hash.buckets
    few, title = size <= MOST_BARS, "Bucket fill: the hash table"

    def make() -> Json:
        if few:
            top = int(np.bincount(table.buckets, minlength=1).max())
            return figure(title, [series("bucket", range(size))], "bucket", "rows", top)
        lengths = [*range(LONGEST_COUNTED), f"{LONGEST_COUNTED}+"]
        return figure(title, [series("chains of", lengths)], "rows in the bucket", "buckets", size)

    values = chains.lengths if few else chains.buckets_by_length
    caption = f"{counted(chains.inserted, 'row')} in {counted(size, 'bucket')}"
    return Plot(table, make, [heights(values)], caption)


def _frames_plot(state: State) -> Plot:
    count, size = state.run.peak_frames, max(state.run.inputs.disk.rows_per_page)

    def make() -> Json:
        return figure("Frame fill", [series("frame", range(count))], "frame", "rows", size)

    rows = [len(frame.rows) if (frame := state.frames.get(n)) else 0 for n in range(count)]
    return Plot("frames", make, [heights(rows)])
