"""Why the run cost what it did: from the formula to the measured I/O, a cause at a time."""

import streamlit as st

from engine.costs.books import BOOKS
from engine.runs.memory_budget import BUDGET
from engine.runs.run import Run
from engine.runs.scenario import Scenario
from visualizer.app.chrome import PLOT_CONFIG, plain, showing_errors
from visualizer.app.views.replay import shown
from visualizer.charts.waterfall import waterfall


def differences_button(run: Run) -> None:
    if st.button(f"Why {run.io:,}?" if run.io < 100_000 else "Why?", key="why"):
        _dialog(run.scenario)


@st.dialog("Measured I/O against the formula", width="large")
def _dialog(scenario: Scenario) -> None:
    with showing_errors():
        _explain(BUDGET.run(scenario))


def _explain(run: Run) -> None:
    cost, book = run.cost, BOOKS[run.scenario.book].title
    source = f"Derived for {book}" if cost.derived else book
    st.markdown(f"**{plain(source)}:** " + plain(f"{cost.formula} = {cost.io:,}"))
    st.caption(plain(f"In the book's own letters, {cost.symbolic}: {cost.legend}. {cost.note}"))
    plot, phases = st.columns([3, 2])
    plot.plotly_chart(waterfall(run), config=PLOT_CONFIG, alt="I/O from formula to measurement")
    table = run.io_by_phase().rename(columns={"io": "I/O"})
    table.loc["Measured"] = table.sum()
    phases.table(table.map("{:,}".format))
    if run.seeks is not None:
        phases.caption(f"Measured seeks: {run.seeks:,}")
    if report := run.filter_report:
        phases.caption(
            "Filter bits set: {bits_set:,} of {bits:,}. Rows dropped: {dropped:,} of {tested:,}. "
            "False positives: {false_positives:,}. I/Os saved: {io_saved:,}.".format(**report)
        )
    if not run.differences:
        st.success("The run lands exactly on the formula.")
    for difference in run.differences:
        amount, cause, phase, link = st.columns([1, 7, 2, 2], vertical_alignment="center")
        amount.markdown(f"**{difference.io:+,}**")
        cause.markdown(f"**{difference.cause}.** {difference.why}")
        phase.markdown(difference.phase)
        if link.button(f"Go to step {difference.step:,}", key=f"cause-{difference.cause}"):
            shown.use(run.scenario, difference.step)
            st.rerun()
