"""Twin vacancies are one card."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from claims.records.card import HERS, OPEN_TO_HER, Card
from claims.swaps.models import Posting


def fold_twins(cards: Mapping[Posting, Card], on_screen: Collection[int]) -> list[Card]:
    """A group's card keeps the number that her screen has, since any of them acts on them all."""
    groups: dict[object, list[Card]] = defaultdict(list)
    for posting, card in cards.items():
        groups[posting.likeness].append(card)
    return [card for group in groups.values() for card in _of_one_group(group, on_screen)]


def _of_one_group(group: list[Card], on_screen: Collection[int]) -> list[Card]:
    if len(group) == 1:
        return group
    numbers = [card.posting.number for card in group]
    # One that is first come stays apart from one that is being bid for.
    alike: dict[object, list[Card]] = defaultdict(list)
    for card in group:
        if card.state in OPEN_TO_HER:
            alike[card.state, card.bids_close_at].append(card)
    hers = [card for card in group if card.state in HERS]
    shown = hers or [_counted(its) for its in alike.values()]
    if not shown:
        return [card for card in group if card.posting.number in on_screen] or group[:1]
    others = {card.posting.number for card in shown[1:]}
    kept = next((one for one in numbers if one in on_screen and one not in others), None)
    first = shown[0]
    return [
        replace(first, posting=first.posting._replace(number=kept or first.posting.number)),
        *shown[1:],
    ]


def _counted(twins: list[Card]) -> Card:
    notes = " ".join(dict.fromkeys(filter(None, (card.posting.note for card in twins))))
    return replace(twins[0], posting=twins[0].posting._replace(note=notes), count=len(twins))
