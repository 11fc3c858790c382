"""The states of a net, and the rule by which it moves between them."""

from collections import defaultdict

from infixdb.models.net import Net, Places
from infixdb.trees.tree import Leaf


class Markings:
    """A marking is one integer, with a field per place that `max_steps` steps cannot overflow.

    Each field has a spare top bit, which a subtraction clears exactly where tokens are lacking.
    """

    def __init__(self, net: Net, max_steps: int) -> None:
        arcs = [net.initial, net.final, *(side for _, *sides in net.transitions for side in sides)]
        self.places = net.places
        self._width = ((max_steps + 1) * max(map(len, arcs))).bit_length() + 1
        self._offsets = {place: self._width * index for index, place in enumerate(self.places)}
        self._one_each = self._packed(tuple(self.places))
        self._spare = self._one_each << (self._width - 1)
        self.initial, self.final = self._packed(net.initial), self._packed(net.final)
        # Per transition: its label, what it takes, and what it changes.
        self.transitions = [
            (t.label, self._packed(t.takes), self._packed(t.gives) - self._packed(t.takes))
            for t in net.transitions
        ]
        # Each transition under one place that it needs, or under None.
        self._needing: dict[int | None, list[int]] = defaultdict(list)
        for number, transition in enumerate(net.transitions):
            self._needing[max(transition.takes, default=None)].append(number)

    def steps(self, marking: int) -> list[tuple[Leaf | None, int]]:
        """The label of each enabled transition, with the marking that it leads to."""
        spare = self._spare
        guarded, places = marking | spare, (None, *self.marked(marking))
        tried = sorted([number for place in places for number in self._needing[place]])
        return [
            (label, marking + change)
            for label, takes, change in map(self.transitions.__getitem__, tried)
            if (guarded - takes) & spare == spare
        ]

    def silent_at_once(self, marking: int) -> int:
        """How many silent transitions can fire side by side, at least."""
        count = 0
        for label, takes, change in self.transitions:
            if label is None and change and self.lacking(marking, takes) is None:
                count, marking = count + 1, marking - takes
        return count

    def lacking(self, marking: int, wanted: int) -> int | None:
        """A place in which the marking has fewer tokens than are wanted."""
        cleared = ~((marking | self._spare) - wanted) & self._spare
        return self.places[cleared.bit_length() // self._width - 1] if cleared else None

    def marked(self, marking: int) -> list[int]:
        """The places that have a token."""
        found, places, width = [], self.places, self._width
        while marking:
            index = (marking.bit_length() - 1) // width
            found.append(places[index])
            marking &= (1 << index * width) - 1
        return found

    def crowded(self, marking: int) -> list[int]:
        """The places that have several."""
        return self.marked(marking & ~self._one_each)

    def _packed(self, places: Places) -> int:
        return sum(1 << self._offsets[place] for place in places)
