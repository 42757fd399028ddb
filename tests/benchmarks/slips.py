"""How often "Why?" names the slip that was made, and how often it explains a random number."""

import statistics
import time
from collections import Counter
from random import Random

from engine.costs import Problem
from engine.costs.slips import explain
from tests.benchmarks.harness import table
from tests.students import FORMS, attempts

COUNT = 1000
SEED = 2027  # The diagnosis was developed against seeds below 10.
SHOWN = 4  # reasons on the page


def main(seed=SEED):
    made = list(attempts(COUNT, seed))
    times = []

    def reasons(attempt, got):
        start = time.process_time()
        found = explain(Problem(**attempt.problem), got)
        times.append(1000 * (time.process_time() - start))
        return found

    def named(form):
        tally = Counter()
        for attempt in made:
            found = reasons(attempt, attempt.typed[form])
            hits = [attempt.is_named_by(reason.text) for reason in found[:SHOWN]] or [False]
            is_sure = (
                bool(found) and found[0].text.startswith("You") and " may " not in found[0].text
            )
            tally.update(first=hits[0], shown=any(hits), none=not found, sure=is_sure)
            tally.update(alone=hits[0] and not attempt.rivals, wrongly=is_sure and not hits[0])
        alone = sum(not attempt.rivals for attempt in made)
        shares = [f"{tally[name] / COUNT:.1%}" for name in ("first", "shown", "none")]
        return form, *shares, f"{tally['alone']} of {alone}", tally["sure"], tally["wrongly"]

    header = ["Typed as", "True slip first", "Among those shown", "No reason"]
    header += ["First, where no other slip ties", "Said without “may”", "…wrongly"]
    table(f"{COUNT:,} wrong answers, seed {seed}", header, map(named, FORMS))
    best = sum(1 / (1 + attempt.rivals) for attempt in made) / COUNT
    print(f"\nFrom the number alone, a ranking can expect at best {best:.1%}.")

    dice = Random(seed)
    guesses = {
        "From half to twice the answer": lambda right: dice.randint(right // 2, 2 * right),
        "The same, to two digits": lambda right: int(float(f"{dice.uniform(0.5, 2) * right:.2g}")),
        "Within 100 of the answer": lambda right: right + dice.randint(-100, 100),
    }

    def explained(name):
        pairs = [(a, got) for a in made if 0 < (got := guesses[name](a.right)) != a.right]
        return name, f"{sum(bool(reasons(*pair)) for pair in pairs) / len(pairs):.1%}"

    table("Random wrong numbers", ["Number", "Gets any reason"], map(explained, guesses))
    figures = statistics.median(times), statistics.quantiles(times, n=100)[-1], max(times)
    table("One diagnosis, in ms of CPU", ["Median", "99%", "Most"], [figures])
