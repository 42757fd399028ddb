"""Students who each make one known slip, to measure how often the diagnosis names it.

They work the books' formulas by hand, as text that Python then evaluates. Nothing here uses
joinlab's formulas, slips or reading of sums.
"""

import math
import re
from fractions import Fraction
from random import Random
from typing import NamedTuple

LOOPS = ["tuple-nested-loop", "page-nested-loop", "block-nested-loop", "index-nested-loop"]
TUPLE, PAGE, BLOCK, INDEX = LOOPS
MERGE, REFINED, SORT = "sort-merge", "sort-merge-refined", "external-sort"
TAUGHT = {
    "ramakrishnan": [*LOOPS, MERGE, REFINED, SORT, "grace"],
    "silberschatz": [*LOOPS, MERGE, SORT, "grace", "hybrid"],
    "ullman": [BLOCK, INDEX, MERGE, REFINED, "grace", "hybrid"],
    "cmu": [TUPLE, PAGE, BLOCK, MERGE, SORT, "grace"],
    "berkeley": [*LOOPS, MERGE, REFINED, SORT, "grace"],
    "elmasri": [PAGE, BLOCK, INDEX, MERGE, SORT, "grace"],
}
# Each slip, and the words by which a reason names it.
SLIPS = {
    "rows span pages": "let rows span pages",
    "pages rounded down": "rounded the pages down",
    "pages not rounded": "pages of the inputs unrounded",
    "rows per page rounded up": "rows on a page up",
    "KB as 1,000": "KB as 1,000",
    "rows for pages": "used rows where",
    "header ignored": "left out the page's header",
    "fill ignored": "pages as full",
    "selection ignored": "ignored the selection",
    "inputs swapped": "swapped the inputs|right for . as the",
    "result left out": "left out writing the result",
    "result counted": "counted writing the result",
    "outer scan left out": "left out the scan of the outer",
    "scans rounded down": "rounded the scans of . down",
    "scans not rounded": "scans of . unrounded",
    "block of M": "all of memory for the block",
    "block of M − 1 or M − 2": "used memory − . for the block",
    "a probe per page": "once per page",
    "a probe too cheap": "one page too few in each probe",
    "sort pass too few": "sort pass too few",
    "sort pass too many": "merge pass too many",
    "fan-in of M": "as many runs as there are frames",
    "fan-in of 2": "two runs at a time",
    "sorted again": "already sorted",
    "merge left out": "left out the merge",
    "writes left out": "left out writing the temporary|only the reads",
    "one partitioning pass": "partitioned only once",
    "partitions not rounded": "partitions unrounded",
    "partitions rounded up": "each partition up to whole pages:",
    "4n added": "added 4n",
    **{f"by {book}": f"(followed|right by) [^.:]*{book}(?<!not by {book})" for book in TAUGHT},
}
# How an answer is typed: 15500; 500+15*1000; 500+floor(500/33)*1000.
FORMS = ("number", "short sum", "full sum")


class Attempt(NamedTuple):
    problem: dict
    right: int
    slip: str
    typed: dict  # by form
    rivals: int  # other slips that give the same number

    def is_named_by(self, sentence):
        return bool(re.search(SLIPS[self.slip], sentence, re.IGNORECASE))


class DoesNotApplyError(Exception):
    """The book's formula does not cover these sizes."""


def attempts(count, seed):
    """A random problem, then any one of the slips that change its answer, all equally likely."""
    dice = Random(seed)
    while count:
        problem = _problem(dice)
        right = _result(problem, "")
        wrong = {slip: got for slip in SLIPS if right and (got := _result(problem, slip))}
        wrong = {slip: got for slip, got in wrong.items() if got != right}
        # Following any other book counts as one slip, so that five books do not swamp the rest.
        books = [slip for slip in wrong if slip.startswith("by ")]
        choices = [slip for slip in wrong if slip not in books]
        choices += [dice.choice(books)] if books else []
        if choices:
            slip, count = dice.choice(choices), count - 1
            short, full = (Student(problem, slip, full).total() for full in (False, True))
            typed = dict(zip(FORMS, (str(wrong[slip]), short, full), strict=True))
            # A book's rule is one of the other slips by another name, so it is not a rival.
            same = [s for s in wrong if wrong[s] == wrong[slip] and s not in books]
            yield Attempt(problem, right, slip, typed, max(0, len(same) - 1))


def value(text):
    exact = re.sub(r"(?<![\w.])[\d.]+", r"Fraction('\g<0>')", text)
    exact = re.sub(r"log(\d+)\(", r"log(\1, ", exact)
    names = {"Fraction": Fraction, "ceil": math.ceil, "floor": math.floor}
    return eval(exact, names | {"log": lambda base, n: round(math.log(n, base), 9)})


def _result(problem, slip):
    try:
        return math.floor(value(Student(problem, slip, False).total()) + Fraction(1, 2))
    except DoesNotApplyError:
        return None


def _problem(dice):
    book = dice.choice(list(TAUGHT))
    algorithm = dice.choice(TAUGHT[book])
    memory = dice.choice([dice.randint(5, 30), dice.randint(20, 120)])
    problem = {"book": book, "algorithm": algorithm, "memory": memory}
    unit = dice.choice(["pages", "rows", "row bytes", "bytes"])
    if unit == "bytes" and algorithm in (TUPLE, INDEX):
        unit = "row bytes"
    for side in "r" if algorithm == SORT else "rs":
        if unit == "pages":
            problem[f"{side}_pages"] = dice.randrange(50, 3000, dice.choice([10, 50]))
        elif unit == "bytes":
            problem[f"{side}_bytes"] = f"{dice.randint(1, 30)} MB"
        else:
            problem[f"{side}_rows"] = dice.randrange(2000, 120_000, dice.choice([500, 1000]))
        if unit == "row bytes":
            problem[f"{side}_row_bytes"] = dice.randrange(30, 260, 10)
        elif unit == "rows" or algorithm in (TUPLE, INDEX):
            problem[f"{side}_rows_per_page"] = dice.choice([15, 20, 25, 30, 40, 60, 80, 100])
    if "bytes" in unit:
        page = dice.choice([2, 4, 8])
        problem |= {"page_bytes": f"{page} KB"}
        problem |= dice.choice([{}, {"memory": f"{memory * page} KB"}])
        problem |= dice.choice([{}, {}, {"header_bytes": dice.choice([24, 64, 96])}, {"fill": 0.8}])
    if algorithm in LOOPS:
        problem["build"] = dice.choice(["left", "right", "smaller"])
    if algorithm == INDEX:
        problem["probe_cost"] = dice.choice([1.2, 2, 2.2, 3, 4])
    if algorithm == MERGE and dice.random() < 0.3:
        problem["r_sorted"] = True
    if algorithm in (BLOCK, MERGE, "grace") and dice.random() < 0.2:
        problem["r_selectivity"] = dice.choice([0.1, 0.25, 0.5])
    if algorithm != SORT and dice.random() < (0.8 if book == "elmasri" else 0.2):
        problem["result_pages"] = dice.randrange(50, 900, 10)
    return problem


class Table(NamedTuple):
    stored: str  # the pages that a scan reads, as the student writes them
    kept: object  # the pages that reach the join
    rows: object


class Student:
    def __init__(self, problem, slip, writes_in_full):
        self.given, self.slip, self.in_full = problem, slip, writes_in_full
        self.algorithm, self.book = problem["algorithm"], problem["book"]
        if slip.startswith("by "):
            self.book = slip.removeprefix("by ")
        if self.algorithm not in TAUGHT[self.book]:
            raise DoesNotApplyError
        self.m = problem["memory"]
        if isinstance(self.m, str):
            self.m = self.bytes("memory") // self.bytes("page_bytes")

    def total(self):
        if self.algorithm == SORT:
            return self.sort(self.table("r"))
        r, s = self.table("r"), self.table("s")
        if self.algorithm in (MERGE, REFINED):
            text = self.merge(r, s)
        else:
            side = self.given.get("build", "smaller")
            s_first = side == "right" or (side == "smaller" and s.kept < r.kept)
            if s_first != (self.slip == "inputs swapped"):
                r, s = s, r
            work = {"grace": self.grace, "hybrid": self.hybrid}.get(self.algorithm, self.loop)
            text = work(r, s)
        counts = self.book == "elmasri" and self.slip != "result left out"
        if "result_pages" in self.given and (counts or self.slip == "result counted"):
            text += f"+{self.given['result_pages']}"
        return text

    def step(self, text):
        """Written out, or else worked out beforehand if it comes to a whole number."""
        return text if self.in_full or value(text) % 1 else str(value(text))

    def bytes(self, name):
        number, unit = self.given[name].split()
        kilo = 1000 if self.slip == "KB as 1,000" else 1024
        return int(number) * kilo ** {"KB": 1, "MB": 2}[unit]

    def table(self, side):
        given = {name[2:]: v for name, v in self.given.items() if name.startswith(f"{side}_")}
        rows, each = given.get("rows"), given.get("rows_per_page")
        up = {"pages rounded down": "floor", "pages not rounded": ""}.get(self.slip, "ceil")
        if "pages" in given:
            pages, rows = str(given["pages"]), each and each * given["pages"]
        elif each:
            pages = f"{up}({rows}/{each})"
        elif "bytes" in given:
            pages = f"{up}({self.bytes(f'{side}_bytes')}/{self.space()})"
        elif self.slip == "rows span pages":
            pages = f"ceil({rows}*{given['row_bytes']}/{self.space()})"
        else:
            down = "ceil" if self.slip == "rows per page rounded up" else "floor"
            each = self.step(f"{down}({self.space()}/{given['row_bytes']})")
            pages = f"{up}({rows}/{each})"
        if self.slip == "rows for pages" and rows:
            pages = str(rows)
        kept = value(pages)
        if "selectivity" in given and self.slip != "selection ignored":
            kept = math.ceil(kept * Fraction(str(given["selectivity"])))
        return Table(self.step(pages), kept, rows)

    def space(self):
        page = self.bytes("page_bytes")
        if "header_bytes" in self.given and self.slip != "header ignored":
            return f"({page}-{self.given['header_bytes']})"
        if "fill" in self.given and self.slip != "fill ignored":
            return f"({page}*{self.given['fill']})"
        return str(page)

    def pages(self, table):
        """The pages that reach the join, as text."""
        return table.stored if value(table.stored) == table.kept else str(table.kept)

    def loop(self, r, s):
        if self.algorithm == TUPLE:
            fits = self.book == "silberschatz" and s.kept <= self.m - 2
            inner = s.stored if fits else f"{r.rows}*{s.stored}"
        elif self.algorithm == PAGE:
            inner = f"{r.stored}*{s.stored}"
        elif self.algorithm == INDEX:
            probes = r.stored if self.slip == "a probe per page" else r.rows
            cost = round(self.given["probe_cost"] - (self.slip == "a probe too cheap"), 1)
            inner = f"{probes}*{cost}"
        else:
            kept = 1 if self.book == "ullman" else 2
            kept = {"block of M": 0, "block of M − 1 or M − 2": 3 - kept}.get(self.slip, kept)
            block = f"({self.m}-{kept})" if kept else self.m
            up = {"scans rounded down": "floor", "scans not rounded": ""}.get(self.slip, "ceil")
            inner = self.step(f"{up}({self.pages(r)}/{block})") + f"*{s.stored}"
        return inner if self.slip == "outer scan left out" else f"{r.stored}+{inner}"

    def passes(self, table):
        ways = {"fan-in of M": self.m, "fan-in of 2": 2}.get(self.slip, self.m - 1)
        runs = math.ceil(table.kept / self.m)
        first = {"sort pass too few": "", "sort pass too many": "2+"}.get(self.slip, "1+")
        if runs < 2:
            raise DoesNotApplyError
        return self.step(f"({first}ceil(log{ways}({runs})))")

    def sort(self, r):
        omits = self.book == "silberschatz" and self.slip != "result counted"
        if self.slip == "writes left out":
            return f"{r.stored}*{self.passes(r)}"
        if omits or self.slip == "result left out":
            return f"{r.stored}*(2*{self.passes(r)}-1)"
        return f"2*{r.stored}*{self.passes(r)}"

    def merge(self, r, s):
        each = "" if self.slip == "writes left out" else "2*"
        if self.algorithm == REFINED:
            runs = [math.ceil(table.kept / self.m) for table in (r, s)]
            if self.slip != "rows for pages" and (sum(runs) > self.m - 1 or min(runs) < 2):
                raise DoesNotApplyError
            return f"{3 if each else 2}*({r.stored}+{s.stored})"
        in_order = self.given.get("r_sorted") and self.slip != "sorted again"
        terms = [f"{each}{self.pages(t)}*{self.passes(t)}" for t in ((s,) if in_order else (r, s))]
        if self.slip != "merge left out":
            terms += [r.stored, s.stored]
        elif self.pages(r) != r.stored:
            terms += [f"{r.stored}-{r.kept}"]  # the sort still reads what the selection drops
        return "+".join(terms)

    def grace(self, r, s):
        room = self.m - {"silberschatz": 0, "ullman": 1}.get(self.book, 2)
        rounds = self.book == "berkeley" and self.slip != "partitions not rounded"
        rounds = rounds or self.slip == "partitions rounded up"
        must = self.book in ("ramakrishnan", "cmu")
        sizes, ways, written = [r.kept, s.kept], self.m - 1, []
        while must or (min(sizes) if self.book == "berkeley" else sizes[0]) > room:
            parts, must = ways ** (len(written) + 1), False
            shares = [f"ceil({math.ceil(size)}/{ways})" for size in sizes]
            sizes = [value(share) for share in shares]
            written.append(f"{parts}*({'+'.join(map(self.step, shares))})")
        if self.slip == "one partitioning pass":
            written = written[:1]
        if not self.slip and len(written) > 1 and self.book in ("ramakrishnan", "cmu", "elmasri"):
            raise DoesNotApplyError
        if len(written) > 1 and self.slip in ("by ramakrishnan", "by cmu", "by elmasri"):
            raise DoesNotApplyError
        each, scans = 1 if self.slip == "writes left out" else 2, f"{r.stored}+{s.stored}"
        if not written:
            return scans
        if rounds:
            return f"{scans}+{each}*({'+'.join(written)})"
        if (self.pages(r), self.pages(s)) != (r.stored, s.stored):
            text = f"{scans}+{each * len(written)}*({self.pages(r)}+{self.pages(s)})"
        else:
            text = f"{each * len(written) + 1}*({scans})"
        if self.slip == "4n added" and self.book == "silberschatz" and len(written) == 1:
            text += "+4*" + self.step(f"ceil({r.kept}/{self.m})")
        return text

    def hybrid(self, r, s):
        k = next((k for k in range(1, self.m) if math.ceil(r.kept / k) + k <= self.m), None)
        if k is None:
            raise DoesNotApplyError
        spilled = [math.floor(t.kept * Fraction(k - 1, k) + Fraction(1, 2)) for t in (r, s)]
        each = "" if self.slip == "writes left out" else "2*"
        return f"{r.stored}+{s.stored}+{each}({spilled[0]}+{spilled[1]})"
