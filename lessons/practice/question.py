"""A practice question, how it is marked, and the dice that make it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np

from engine.costs import Cost
from engine.runs.scenario import Scenario

T = TypeVar("T")


class Replay(NamedTuple):
    scenario: Scenario
    step: int


class Verdict(NamedTuple):
    is_right: bool
    sentence: str
    diagnosis: list[str]


@dataclass(frozen=True)
class Question:
    given: list[str]  # the facts, a sentence or two each
    asked: str
    answer: int  # a number, or an index into `choices`
    working: list[str]
    source: Cost | Replay  # the formula or the run that gave the answer
    diagnose: Callable[[int], list[str]] = field(compare=False)  # why a wrong answer came about
    hint: str
    choices: tuple[str, ...] = ()

    @property
    def answer_text(self) -> str:
        return self.written(self.answer)

    @property
    def basis(self) -> str:
        if isinstance(self.source, Cost):
            return f"By the rules of {self.source.sheet.book.title}"
        return "Measured in a run"

    def written(self, answer: int) -> str:
        return self.choices[answer] if self.choices else f"{answer:,}"

    def mark(self, got: int) -> Verdict:
        if got == self.answer:
            return Verdict(True, f"Right: {self.answer_text}.", [])
        sentence = f"You said: {self.written(got)}. The answer: {self.answer_text}."
        unexplained = ["None of the usual slips gives that. Compare your steps with the working."]
        return Verdict(False, sentence, self.diagnose(got) or unexplained)


def matching(got: int, slips: Iterable[tuple[str, int]]) -> list[str]:
    """The slips that lead to `got`, as sentences. There may be more than one way to get there."""
    first, *others = list(dict.fromkeys(text for text, value in slips if value == got)) or [""]
    return [first, *(f"Or: {text}" for text in others[:2])] if first else []


class Dice:
    def __init__(self, topic: str, seed: int) -> None:
        # numpy promises that this generator's numbers never change, so a seed keeps its question.
        self._random = np.random.RandomState([crc32(topic.encode()), seed])

    def between(self, low: int, high: int, step: int = 1) -> int:
        """Both ends can come up."""
        return low + step * int(self._random.randint((high - low) // step + 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return [items[index] for index in self._random.permutation(len(items))]

    def keys(self, count: int, largest: int) -> list[int]:
        """Distinct keys from 1 to `largest`."""
        return self.shuffled(range(1, largest + 1))[:count]
