"""An actor's best response, over all its ties at once."""

from stratnet.core.arrays import Floats
from stratnet.formation.choice import Choice, features
from stratnet.formation.diagram import AHEAD, FIRST_ROOM, MOST_ROOM, TOLERANCE, best_row, build


def best_of(choice: Choice, weights: Floats) -> tuple[Floats, float, bool]:
    """Return the best row found, its gain over the present one, and whether none can be better.

    ``weights`` multiply the four features.
    """
    gain, present = choice.alone @ weights, float(features(choice, choice.held) @ weights)
    row, value, room = choice.held, present, FIRST_ROOM
    while room <= MOST_ROOM:
        diagram = build(choice, gain, weights[2], value + TOLERANCE, 2, room, True)
        if diagram.nodes[0, AHEAD] > value + TOLERANCE:
            row, value = best_row(diagram, len(gain)), diagram.nodes[0, AHEAD]
        if diagram.complete:
            break
        room *= 4
    return row, float(value - present), diagram.complete
