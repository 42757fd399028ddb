"""The skew plot: the size of each partition or run, against their mean and against memory."""

from engine.common.arrays import NOTHING
from engine.common.rounding import ceil_div
from engine.tables.table import SIDES
from visualizer.scene.plots.figures import (
    MOST_BARS,
    Json,
    Plot,
    add_rule,
    figure,
    file_series,
    heights,
    series,
)
from visualizer.scene.state.labels import COLOURS, short_name
from visualizer.scene.state.machine_state import State


def skew_plot(state: State) -> Plot:
    if (batch := state.batch) is None:
        return _inputs_plot(state)
    if batch.kind == "sorted" and len(state.files) <= MOST_BARS // 2:
        return _all_runs_plot(state)
    side, files = next(iter(batch.files.items()))  # only the build side has to fit
    budget = state.run.db.budget
    pages = ceil_div(state.rows_so_far(files), files[0].rows_per_page) if files else NOTHING

    def make() -> Json:
        data = file_series([files], state.labels, numbered=False)
        if batch.kind == "sorted":
            title, limit = f"Runs of {SIDES[side]} against memory", ("M", budget.memory)
        else:
            title, limit = f"Skew: {SIDES[side]}'s partitions against memory", ("fits", budget.room)
        final = [file.pages for file in files]
        if resident := batch.resident_rows.get(side):
            final[0] = ceil_div(resident, files[0].rows_per_page)
        mean = "final mean", round(sum(final) / max(len(files), 1), 1)
        result = _with_rules(title, data, batch.kind, [*final, batch.resident_frames], limit, mean)
        if frames := batch.resident_frames:
            across = {"x0": -0.5, "x1": 0.5, "y0": frames, "y1": frames}
            line = {"color": COLOURS[3], "width": 4}
            result["layout"]["shapes"].append({"type": "line", "line": line, **across})
        return result

    ratio = pages.max() * len(pages) / pages.sum() if pages.any() else None
    caption = f"So far, largest ÷ mean = {ratio:,.2f}." if ratio else ""
    if batch.resident_frames:
        caption += " Thick line: room for partition 0."
    return Plot(batch, make, [heights(pages)], caption)


def _all_runs_plot(state: State) -> Plot:
    files = [file for file in state.files if file.batch]

    def make() -> Json:
        names, colours = [short_name(file) for file in files], [COLOURS[f.input] for f in files]
        data = [series("run", names, colours, numbered=False)]
        limit = "M", state.run.scenario.memory
        return _with_rules("Runs against memory", data, "run", [f.pages for f in files], limit)

    return Plot("runs", make, [heights([int(state.pages_on_disk([file])[0]) for file in files])])


def _inputs_plot(state: State) -> Plot:
    files = list(state.run.inputs.files)

    def make() -> Json:
        data = [series("input", [file.name for file in files], COLOURS, numbered=False)]
        limit = "fits", state.run.db.budget.room
        return _with_rules("Inputs against memory", data, "input", [f.pages for f in files], limit)

    return Plot("inputs", make, [heights([file.pages for file in files])])


def _with_rules(
    title: str, data: list[Json], across: str, pages: list[int], *rules: tuple[str, float]
) -> Json:
    largest, limit = max(pages, default=0), rules[0][1]
    # A limit far above the bars would flatten them, so it is drawn at the top with an arrow.
    top = max(largest, limit if limit <= 4 * largest else 0, 1)
    result = figure(title, data, across, "pages", top)
    result["layout"]["margin"] = {"l": 52, "r": 112, "t": 10, "b": 36}
    for (name, y), dash in zip(rules, ("dash", "dot"), strict=False):
        label = {"text": f"{name}: {y:,}", "x": 1, "xanchor": "left"}
        if y > top:
            off_scale = {"text": f"↑ {name}: {y:,}", "xref": "paper", "y": top * 1.15}
            result["layout"]["annotations"].append({**label, **off_scale, "showarrow": False})
        else:  # the higher line's label sits above it and the lower one's below, so they never meet
            higher = name == max(rules, key=lambda rule: rule[1])[0]
            add_rule(result, y, dash, **label, yanchor="bottom" if higher else "top")
    return result
