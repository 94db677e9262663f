"""Models from economics, each as one play of it. A name such as "auction 2 30 30" has its sizes.

A payoff is one division of whole numbers, so that equal payoffs are equal to the last bit.
"""

import random
from collections.abc import Callable
from itertools import product
from typing import Any

import nearnash

Model = Callable[[Any], list[float]]


def _deal(game: Any, deals: list[tuple[int, ...]]) -> tuple[int, ...]:
    """Each player learns its own part."""
    deal: tuple[int, ...] = game.chance(deals, seen_by=[])
    for player, own in enumerate(deal):
        game.show(own, seen_by=player)
    return deal


def auction(bidders: int, values: int, bids: int) -> Model:
    """First price, with private values in (0, 1] and bids in [0, 1). Ties share the prize."""
    deals = list(product(range(1, values + 1), repeat=bidders))

    def play(game: Any) -> list[float]:
        worth = _deal(game, deals)
        offers = [game.choose(player, range(bids), seen_by=[]) for player in range(bidders)]
        price = max(offers)
        scale = values * bids * offers.count(price)
        return [
            (own * bids - price * values) / scale if offer == price else 0
            for own, offer in zip(worth, offers, strict=True)
        ]

    return play


def bargaining(values: int, prices: int, rounds: int) -> Model:
    """A seller and then a buyer name prices in turn. Each refusal loses a tenth of the surplus."""
    deals = list(product(range(values), repeat=2))

    def play(game: Any) -> list[float]:
        buyers, sellers = _deal(game, deals)
        steps = prices + 1
        for refusals in range(rounds):
            responder = refusals % 2
            price = game.choose(1 - responder, range(1, steps))
            if game.choose(responder, ["accept", "refuse"]) == "accept":
                gains = (buyers + 1) * steps - price * values, price * values - sellers * steps
                return [gain * 9**refusals / (values * steps * 10**refusals) for gain in gains]
        return [0, 0]

    return play


def signalling(games: int, types: int, messages: int, replies: int) -> Model:
    """Chance picks one of several games in the open. Payoffs are random, and largely opposed."""
    payoffs = {}
    for which in range(games):
        draw = random.Random(games - 1 - which)
        for cell in product([which], range(types), range(messages), range(replies)):
            senders = draw.randint(0, 999)
            payoffs[cell] = [float(senders), float(draw.randint(0, 500) - senders)]

    def play(game: Any) -> list[float]:
        which, kind = game.chance(range(games)), game.chance(range(types), seen_by=0)
        return payoffs[which, kind, game.choose(0, range(messages)), game.choose(1, range(replies))]

    return play


MODELS: dict[str, Callable[..., Model]] = {
    "auction": auction,
    "bargaining": bargaining,
    "signalling": signalling,
}


def build(model: str) -> nearnash.Game:
    name, *sizes = model.split()
    players = int(sizes[0]) if name == "auction" else 2
    return nearnash.build(MODELS[name](*map(int, sizes)), players=players)


def write(model: str, output: str) -> None:
    build(model).save(output)
