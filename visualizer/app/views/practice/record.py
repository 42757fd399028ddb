"""What the browser keeps for practice: a score for each topic, and the topic last tried."""

from typing import NamedTuple

from lessons.practice import TOPICS, Exercise
from visualizer.app import progress

SECTION = "practice"
REMEMBERED = 50  # questions of a topic, so that answering one again does not count twice


class Score(NamedTuple):
    right: int
    tried: int


def has_loaded() -> bool:
    return progress.load(SECTION) is not None


def score(topic: str) -> Score:
    return _stored(topic)[0]


def last_topic() -> str:
    stored = (progress.load(SECTION) or {}).get("topic")
    return next((name for name in TOPICS if name == stored), next(iter(TOPICS)))


def count(exercise: Exercise, *, is_right: bool) -> None:
    (right, tried), seen = _stored(exercise.topic)
    if exercise.seed not in seen:
        seen = [*seen, exercise.seed][-REMEMBERED:]
        entry = {"right": right + is_right, "tried": tried + 1, "seen": seen}
        progress.save(SECTION, {exercise.topic: entry, "topic": exercise.topic})


def clear() -> None:
    progress.save(SECTION, dict.fromkeys(TOPICS))


def _stored(topic: str) -> tuple[Score, list[object]]:
    match (progress.load(SECTION) or {}).get(topic):
        case {"right": int(right), "tried": int(tried), "seen": list(seen)}:
            return Score(right, tried), seen
    return Score(0, 0), []
