"""What else hashing can do: operators on one, two or three inputs. None is ranked with a join."""

from engine.algorithms.operators import grouping, three_way

OPERATORS = {
    operator.name: operator
    for operator in (
        three_way.THREE_WAY,
        grouping.DISTINCT,
        grouping.GROUP_BY,
        grouping.UNION,
        grouping.INTERSECTION,
        grouping.DIFFERENCE,
    )
}
