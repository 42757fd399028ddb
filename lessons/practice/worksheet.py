"""Which questions go on a worksheet."""

from itertools import cycle, islice

from engine.common.options import CommaList, Options, option
from engine.costs.books import BOOKS, BookName
from lessons.practice import TOPICS, Exercise, TopicName

MOST_QUESTIONS = 100
LARGEST_SEED = 9_999_999


class Worksheet(Options):
    seed: int = option(1, "the same seed gives the same sheet", 0, LARGEST_SEED)
    questions: int = option(10, f"how many, up to {MOST_QUESTIONS}", 1, MOST_QUESTIONS)
    topics: CommaList[TopicName] = option((), f"some of {', '.join(TOPICS)} [all]")
    book: BookName = option("ramakrishnan", f"one of {', '.join(BOOKS)}")

    def exercises(self) -> list[Exercise]:
        """From rows to costs. Where the topics do not come out even, the later ones get more."""
        order = list(TOPICS)
        turns = cycle(sorted(self.topics or order, key=order.index, reverse=True))
        topics = sorted(islice(turns, self.questions), key=order.index)
        first = self.seed * MOST_QUESTIONS
        return [
            Exercise(topic=topic, seed=first + nth, book=self.book)
            for nth, topic in enumerate(topics)
        ]
