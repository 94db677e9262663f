"""Games written as one play of them."""

import pickle
import random
from itertools import count

import numpy as np
import pytest

import nearnash as nn


def auction(game, bids=10, risk=0.0):
    values = [game.chance(range(1, 5), seen_by=[i]) for i in (0, 1)]
    offers = [game.choose(i, range(bids), seen_by=[]) for i in (0, 1)]
    gains = [(values[i] - offers[i]) * (offers[i] > offers[1 - i]) for i in (0, 1)]
    return [gain - risk * gain**2 for gain in gains]


def poker(game, suits="h", bets=(1,), most=1):
    deck = [rank + suit for rank in "JQK" for suit in suits]
    cards, stakes = [], [1, 1]
    for dealt in range(1 + len(bets)):
        cards.append(game.chance(deck, seen_by=[dealt] if dealt < 2 else None))
        deck.remove(cards[-1])
        if dealt == 0:
            continue
        raises = 0
        for turn in count():
            seat = turn % 2
            actions = ["fold"] * (raises > 0) + ["call"] + ["raise"] * (raises < most)
            action = game.choose(seat, actions)
            if action == "fold":
                return [stakes[seat] * (-1 if i == seat else 1) for i in (0, 1)]
            stakes[seat] = max(stakes) + bets[dealt - 1] * (action == "raise")
            raises += action == "raise"
            if action == "call" and turn > 0:
                break
    board = [card[0] for card in cards[2:]]
    first, second = ((card[0] in board, "JQK".index(card[0])) for card in cards[:2])
    won = stakes[0] * ((first > second) - (first < second))
    return won, -won


def sheriff(game, item_value, item_penalty, sheriff_penalty):
    items = game.choose(0, range(6), seen_by=[])
    for _ in range(2):
        bribe = game.choose(0, range(3))
        inspects = game.choose(1, [False, True])
    if not inspects:
        return item_value * items - bribe, bribe
    fine = item_penalty * items if items else -sheriff_penalty
    return -fine, fine


@pytest.mark.parametrize(
    ("name", "function", "params"),
    [
        ("kuhn", poker, {}),
        ("leduc", poker, {"suits": "hs", "bets": (2, 4), "most": 2}),
        (
            "sheriff:item_value=3,item_penalty=1.5,sheriff_penalty=1",
            sheriff,
            {"item_value": 3, "item_penalty": 1.5, "sheriff_penalty": 1},
        ),
    ],
)
def test_the_built_in_games_can_be_written(name, function, params, tmp_path):
    ours, theirs = nn.build(function, **params), nn.load(name)
    assert (ours.infosets, ours.sequences) == (theirs.infosets, theirs.sequences)
    assert ours.terminals == theirs.terminals
    draw = np.random.default_rng(0)
    profile = [draw.random(size - 1) for size in ours.sequences]
    assert nn.verify(ours, profile).gains == pytest.approx(nn.verify(theirs, profile).gains)
    done = nn.run(name, ours, solvers="pcfr+_alt_w2", iterations=20, output=tmp_path / "g.h5")
    gaps = nn.open(done)["gap"].values
    assert gaps[0] == pytest.approx(gaps[1])


@pytest.mark.parametrize("seen_by", [1, np.int64(1), np.array([1])])
def test_players_know_what_they_are_shown_and_no_more(seen_by):
    def guess(game, players):
        secret = game.chance({1: 1, 2: 2, 3: 1, 4: 0}, seen_by=[])
        game.show(secret % 2, seen_by=seen_by)
        return [game.choose(i, {3, 1, 2}, seen_by=[]) == secret for i in range(players)]

    game = nn.build(guess, players=3)
    assert game.infosets == [1, 2, 1]
    solution = nn.solve(game)
    assert solution.values == pytest.approx([0.5, 0.75, 0.5])
    assert list(solution.strategy.table()["action"][:3]) == ["1", "2", "3"]


def test_a_sweep_is_a_family_that_can_be_resumed(tmp_path):
    options = {"solvers": "pcfr+_alt_w2", "iterations": 8, "output": tmp_path / "g.h5"}
    game = nn.build(auction, bids=3)
    assert pickle.loads(pickle.dumps(game)).params == {"bids": 3, "risk": 0.0}
    results = nn.open(nn.run(game, sweep={"risk": np.array([0, 0.25]), "bids": [2, 3]}, **options))
    assert set(results["game"].values) == {"auction.efg"}
    assert list(results["params"].values) == [
        f"bids={bids};risk={risk}" for risk in (0, 0.25) for bids in (2, 3)
    ]
    again = [nn.build(auction, bids=bids, risk=risk) for risk in (0, 0.25) for bids in (2, 3)]
    assert nn.run(again, **options).reused == 4
    with pytest.raises(nn.InputError, match="can be swept"):
        nn.run("kuhn", sweep={"players": [2, 3]}, **options)


def test_a_swept_value_names_its_instance(tmp_path):
    game = nn.build(lambda game, kind=None: [game.choose(0, [0, 1]), 0])
    kinds = ["Zürich's 5%", "a=b;c", np.array([0.5, 1]), {"high": 2}, np.True_]
    options = {"solvers": "rm", "iterations": 1, "output": tmp_path / "g.h5"}
    results = nn.open(nn.run(game, sweep={"kind": kinds}, **options))
    spelt = ["Zürich's 5%", "a%3Db%3Bc", "(0.5 1)", "((high 2))", "true"]
    assert list(results["params"].values) == [f"kind={text}" for text in spelt]
    assert results["kind"].values[0] == kinds[0]


def after_heads(rest):
    def flawed(game):
        game.chance(["heads", "tails"], seen_by=[0])
        return rest(game)

    return flawed


def endless(game):
    while game.choose(0, ["stop", "again"]) == "again":
        pass
    return 0, 0


def recursive(game):
    return recursive(game)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (lambda g: [random.random(), 0], "not deterministic.*other payoffs"),
        (lambda g: [g.choose(0, [random.random()]), 0], "not deterministic.*once player 0 chooses"),
        (lambda g, n=count(): [g.choose(0, [1]), 0] if next(n) else [0, 0], "it went on"),  # noqa: B008
        (lambda g, n=count(): [0, 0] if next(n) else [g.choose(0, [1]), 0], "it ended"),  # noqa: B008
        (lambda g: [g.chance([1, 2], [1, random.random()]), 0], "other weights"),
        (endless, "never ends.*more moves …, player 0 chooses 'again'"),
        (recursive, "never ends"),
        (lambda g: [1], "must return 2 finite payoffs"),
        (lambda g: [0, float("nan")], "must return 2 finite payoffs"),
        (lambda g: g.choose(2, [1]), "2 is no player"),
        (lambda g: g.choose(0, []), "from 0 options"),
        (lambda g: g.choose(0, [[1], [2]]), "hashable"),
        (lambda g: g.chance([1, 2], [1, -1]), "none negative"),
    ],
)
def test_a_flawed_function_is_shown_its_play(rest, message):
    with pytest.raises(nn.InputError, match=message) as caught:
        nn.build(after_heads(rest), max_moves=100)
    assert "The play so far: chance draws 'heads'" in str(caught.value)


def test_the_same_knowledge_needs_the_same_actions():
    def leaky(game):
        wealth = game.chance([2, 3], seen_by=[0])
        return [0, game.choose(1, range(wealth))]

    with pytest.raises(
        nn.InputError, match=r"player 1 .*range\(0, 3\) here.*range\(0, 2\).*draws 3"
    ):
        nn.build(leaky)


def test_the_functions_own_error_says_where_it_arose():
    with pytest.raises(ZeroDivisionError) as caught:
        nn.build(lambda game: [1 / game.choose(0, [1, 0]), 0])
    assert caught.value.__notes__ == ["The play so far: player 0 chooses 0"]
