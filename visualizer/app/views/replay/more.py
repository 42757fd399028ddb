"""The options under More. Only those that the data and the algorithm use are shown."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from engine.algorithms.mine import MINE
from engine.common.errors import Ambiguous, JoinlabError
from engine.costs.books import BOOKS
from engine.machine.hashing import HASH_NAMES
from engine.machine.matching import KEEPS
from engine.runs.layout import tables_of
from engine.runs.memory_budget import BUDGET
from engine.runs.operator_examples import ALL_EXAMPLES
from engine.runs.pushing import can_push
from engine.runs.scenario import NO_KEY, Scenario
from engine.tables.table import SIDES, listed_columns
from visualizer.app import reruns
from visualizer.app.chrome import plain, show_error
from visualizer.app.views.replay import shown
from visualizer.app.views.replay.own_code import with_code
from visualizer.app.views.widgets import EXCHANGES, SKEWED_SIDES, Changes, Controls, show_refusal

TABLES = {"chained": "Chained", "linear": "Linear probing", "cuckoo": "Cuckoo"}
BUCKETS = {
    "chained": {"label": "Table buckets", "placeholder": "one per row"},
    "linear": {"label": "Table slots", "placeholder": "two per row"},
    "cuckoo": {"label": "Slots in each half", "placeholder": "1.25 per row"},
}
HYBRID_PLANS = {
    "book": "Equal, if one then fits",
    "equal": "Equal",
    "unequal": "Unequal, as large as fit",
}
WRITING = {None: "as the book does", True: "yes", False: "no"}
# A refusal stays in sight, however far the menu has been scrolled.
_STYLE = """<style>
div:has(> .st-key-more-refusal) { position: sticky; top: 0; z-index: 2; }
.st-key-more-refusal { backdrop-filter: blur(40px); }
</style>"""


def show_more(fields: Controls, scenario: Scenario) -> None:
    algorithm = scenario.definition
    st.html(_STYLE)
    with st.container(key="more-refusal"):  # on the page, this menu would cover the message
        show_refusal()
    st.caption(f"**{algorithm.title}.** {algorithm.summary}")
    if scenario.example and scenario.given().keys() <= {"example", "book"}:
        st.caption(f"**This example.** {ALL_EXAMPLES[scenario.example].point}")
    else:
        its_example = {"inputs": None, "example": algorithm.example, "algorithm": algorithm.name}
        st.button(
            f"Open its example: {ALL_EXAMPLES[algorithm.example].title}",
            on_click=partial(fields.apply, its_example),
            icon=":material/play_arrow:",
        )
    if scenario.inputs and scenario.has_key:
        with suppress(JoinlabError):  # the page says why, and these options may mend it
            st.caption(plain(" ".join(BUDGET.run(with_code(scenario)).keys.readings)))
    sections = {
        "Join": _join,
        "Algorithm": _algorithm,
    }
    if scenario.operator:
        sections = {"Operator": _operator, "Algorithm": _algorithm}
    sections |= {"Predicate": _predicate, "Columns": _columns, "Frames": _frames}
    if algorithm is MINE:  # whole tables, on equal keys
        del sections["Predicate"], sections["Columns"]
    if scenario.generated_rows():
        sections["Data"] = _generator
    for tab, section in zip(st.tabs(list(sections)), sections.values(), strict=True):
        with tab:
            section(fields, scenario)
    # The menu of data stands for the tables and their key, and the predicate has a form.
    fields.in_view |= {"inputs", "on", "where"}
    fields.others(scenario, lambda name: scenario.changed(**{name: None}))


def _in_pairs(*widgets: Callable[[], None]) -> None:
    for start in range(0, len(widgets), 2):
        for column, widget in zip(
            st.columns(2, width=440), widgets[start : start + 2], strict=False
        ):
            with column:
                widget()


def _join(fields: Controls, scenario: Scenario) -> None:
    sides = {"smaller": "the smaller input", "left": "R (left)", "right": "S (right)"}
    hashes = "hash" in scenario.definition.options
    _pages_and_book(fields, "N, or N,N for R and S")
    _in_pairs(
        partial(fields.choice, "how", "Join type", {how: how for how in KEEPS}),
        partial(fields.choice, "build", "Build side" if hashes else "Outer input", sides),
    )
    if hashes:
        _hash(fields, scenario)


def _operator(fields: Controls, scenario: Scenario) -> None:
    _pages_and_book(fields, "such as 3")
    if "hash" in scenario.definition.options:
        _hash(fields, scenario)
    fields.text("on", "Key columns", placeholder="" if scenario.inputs else "k")
    if "aggregate" in scenario.definition.options:
        fields.text("aggregate", "Aggregates, such as count,sum(price),avg(price)")
    if scenario.inputs:
        fields.text("key_type", "Key type: auto, text, number or time; or one for each column")


def _pages_and_book(fields: Controls, example: str) -> None:
    _in_pairs(
        partial(fields.text, "rows_per_page", "Rows per page", placeholder=example),
        partial(fields.choice, "book", "Book", {name: b.title for name, b in BOOKS.items()}),
    )


def _hash(fields: Controls, scenario: Scenario) -> None:
    """A typed function has a field of its own, since text in a menu cannot be edited."""
    own, identity = "" if scenario.hash in HASH_NAMES else scenario.hash, shown.identity(scenario)
    # A function that was just refused stays in the field, to be corrected.
    typed = st.session_state.pop("typed-hash", {}).get(identity, own)

    def changes(text: str) -> Changes:
        st.session_state["typed-hash"] = {identity: text}
        return {"hash": text.strip() or None}

    menu, field = st.columns([1, 2], width=500)
    with menu:
        titles = {name: name for name in HASH_NAMES} | ({own: "your own"} if own else {})
        fields.choice("hash", "Hash function", titles)
    with field:
        label, hint = "Or type your own, with ; between h1 and h2", "k mod 2; (k // 2) mod 3"
        fields.text("own_hash", label, value=typed, changes=changes, placeholder=hint)
    st.caption("Such as `(2x + 1) mod 4`, `len(k) % 3`, `first(k) % 3` or `A:0, B:2`.")


def _algorithm(fields: Controls, scenario: Scenario) -> None:
    widgets: dict[str, Callable[[str], None]] = {
        "filter_bits": partial(fields.number, label="Filter bits (0 for none)"),
        "table": partial(fields.choice, label="Hash table", titles=TABLES),
        "buckets": partial(fields.text, **BUCKETS[scenario.table]),
        "partitions": partial(fields.text, label="Partitions", placeholder="as many as fit"),
        "first_pass_partitions": partial(
            fields.text, label="Uneven partitions", placeholder="3,1,2"
        ),
        "s_first_pass_partitions": partial(
            fields.text, label="S's own, in generated data", placeholder="1,1,4"
        ),
        "hybrid_plan": partial(fields.choice, label="Sizes of partitions", titles=HYBRID_PLANS),
        "common_keys": partial(fields.number, label="Frames for common keys"),
        "run_pages": partial(fields.text, label="Pages in a first run", placeholder="all frames"),
        "fan_in": partial(fields.text, label="Runs merged at once", placeholder="as many as fit"),
        "estimated_pages": partial(
            fields.text, label="Estimated pages of the build side", placeholder="as it really is"
        ),
        "memory_schedule": partial(
            fields.text, label="Memory changes, as % read:frames", placeholder="30:6,70:12"
        ),
        "arrivals": partial(fields.text, label="Rows of R, then of S, in turn"),
        "workers": partial(fields.number, label="Workers"),
        "exchange": partial(fields.choice, label="How rows meet", titles=EXCHANGES),
        "spread_hot_keys": partial(fields.switch, label="Spread hot keys"),
        "role_reversal": partial(fields.switch, label="Reverse roles"),
        "reuse_hash": partial(fields.switch, label="Reuse h1 at every level"),
        "replacement_selection": partial(fields.switch, label="Replacement selection"),
        "write_result": partial(fields.choice, label="Write the result", titles=WRITING),
        "clustered": partial(fields.switch, label="Clustered index"),
        "r_sorted": partial(fields.switch, label="R is stored sorted"),
        "s_sorted": partial(fields.switch, label="S is stored sorted"),
    }
    used = [name for name in widgets if name in scenario.definition.options]
    _in_pairs(*(partial(widgets[name], name) for name in used))
    if not used:
        st.caption("This algorithm has no options of its own.")


def _frames(fields: Controls, scenario: Scenario) -> None:
    _in_pairs(
        partial(fields.text, "kept_frames", "Frames kept back", placeholder="as in the book"),
        partial(fields.number, "buffer_pages", "Pages per buffer"),
        partial(fields.number, "fudge", "Fudge factor of a hash table"),
    )


def _generator(fields: Controls, scenario: Scenario) -> None:
    unit = "pages" if scenario.r_pages is not None else "rows"
    _in_pairs(
        partial(fields.number, f"r_{unit}", f"R, in {unit}"),
        partial(fields.number, f"s_{unit}", f"S, in {unit}"),
        *[partial(fields.text, "t_pages", "T, in pages", placeholder="as S")]
        * (scenario.input_count == 3),
        partial(fields.number, "skew", "Zipf exponent (0 is uniform)"),
        partial(fields.number, "hot_share", "Share with one hot key"),
        partial(fields.number, "match_share", "Share of the repeating side that matches"),
        partial(fields.choice, "skewed", "Keys repeat in", SKEWED_SIDES),
        partial(fields.number, "seed", "Seed"),
    )


def _columns(fields: Controls, scenario: Scenario) -> None:
    st.caption("A scan can leave columns out. Narrower rows then pack more to a page.")
    for side in SIDES[: min(scenario.input_count, 2)]:
        name = side.lower()
        _in_pairs(
            partial(fields.text, f"{name}_columns", f"Columns kept of {side}", placeholder="all"),
            partial(
                fields.text, f"{name}_projection", "Their share of a row", placeholder="such as 3/4"
            ),
        )


def _predicate(fields: Controls, scenario: Scenario) -> None:
    # Only the columns' names are wanted, and a generated table may have millions of rows.
    tables = tables_of(Scenario(r_rows=0, s_rows=0) if scenario.generated_rows() else scenario)
    tables = tables[: min(scenario.input_count, 2)]
    typed, alone = (f"where-{part}-{shown.identity(scenario)}" for part in ("typed", "alone"))

    def apply(remove: bool) -> None:
        where = None if remove else st.session_state[typed].strip() or None
        has_key = not (where and st.session_state.get(alone))
        key = {"on": None if has_key else NO_KEY, "key_type": None}
        try:
            changed = scenario.changed(where=where, **{} if has_key == scenario.has_key else key)
            with suppress(Ambiguous):  # the page will ask
                BUDGET.run(with_code(changed))
            shown.restore(changed, 0)
        except JoinlabError as error:  # on the page, this menu would cover the message
            st.session_state["where-refusal"] = error
            reruns.want_page()

    bound = 50 if scenario.operator else f"S.{tables[1].columns[-1]}"
    with st.form("where", border=False, width=440):
        st.text_input(
            f"A condition that each {'row' if scenario.operator else 'pair'} must pass",
            scenario.where or "",
            key=typed,
            placeholder=f"R.{tables[0].columns[-1]} < {bound}",
        )
        if refusal := st.session_state.pop("where-refusal", None):
            show_error(refusal)
        names = (
            listed_columns([f"{side}.{name}" for name in table.columns])
            for side, table in zip(SIDES, tables, strict=False)
        )
        words = "AND, OR, NOT, IN, BETWEEN and IS NULL work as in SQL."
        st.caption(plain(f"Compare {', '.join(names)}, numbers or 'text'. {words}"))
        if not scenario.operator:
            st.checkbox("Instead of the key, not on top of it", not scenario.has_key, key=alone)
        with st.container(horizontal=True):
            st.form_submit_button("Apply", on_click=apply, args=(False,))
            if scenario.where:
                st.form_submit_button("Remove it", on_click=apply, args=(True,))
    with suppress(JoinlabError):  # the page says why
        if can_push(scenario, tables):
            fields.switch("push_down", "Push tests on one table down into its scan")
            early, late = (BUDGET.run(scenario.changed(push_down=on)).io for on in (True, False))
            st.caption(f"Measured I/O: {early:,} pushed down, and {late:,} tested in the join.")
