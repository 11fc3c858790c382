"""Which of some distinct sets hold which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator


def bit_set(places: Iterable[int], width: int) -> int:
    octets = bytearray(width // 8 + 1)
    for place in places:
        octets[place >> 3] |= 1 << (place & 7)
    return int.from_bytes(octets, "little")


def last_supersets(sets: list[list[int]]) -> Iterator[tuple[int, int]]:
    """The place of each set that has a superset, with that of its last one."""
    places: dict[int, list[int]] = defaultdict(list)
    for place, items in enumerate(sets):
        for item in items:
            places[item].append(place)
    holders = {item: bit_set(held, len(sets)) for item, held in places.items()}
    # In sorted order a set starts much like the one before, whose intersections it takes over.
    previous: list[int] = []
    intersections = [-1]
    for place in sorted(range(len(sets)), key=sets.__getitem__):
        items, shared = sets[place], 0
        for item, other in zip(items, previous, strict=False):
            if item != other:
                break
            shared += 1
        del intersections[shared + 1 :]
        for item in items[shared:]:
            intersections.append(intersections[-1] & holders[item])
        previous = items
        if others := intersections[-1] ^ 1 << place:
            yield place, others.bit_length() - 1
