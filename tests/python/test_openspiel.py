"""Against the real OpenSpiel: its sizes, its evaluator and its CFR+."""

import pickle

import numpy as np
import pytest

import nearnash as nn

pyspiel = pytest.importorskip("pyspiel")
from open_spiel.python import policy as policies  # noqa: E402
from open_spiel.python.algorithms import exploitability  # noqa: E402


def their_gains(policy):
    """By their C++ evaluator or, for simultaneous moves, by their far slower Python one."""
    game = policy.game
    if game.get_type().dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
        return list(exploitability.nash_conv(game, policy, False).player_improvements)
    table = policies.python_policy_to_pyspiel_policy(policy)
    root = game.new_initial_state()
    values = pyspiel.expected_returns(root, table, -1, True)
    return [
        pyspiel.TabularBestResponse(game, player, table).value_from_state(root) - value
        for player, value in enumerate(values)
    ]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("kuhn", "kuhn_poker"),
        ("kuhn:players=3", "kuhn_poker(players=3)"),
        ("biased_leduc:beta=1", "leduc_poker"),
        pytest.param("leduc:players=3", "leduc_poker(players=3)", marks=pytest.mark.slow),
    ],
)
def test_our_poker_has_their_sizes_and_gains(ours, theirs, tmp_path):
    game, twin = nn.load(ours), nn.load(pyspiel.load_game(theirs))
    assert (game.infosets, game.sequences) == (twin.infosets, twin.sequences)
    assert game.terminals == twin.terminals
    done = nn.run(ours, solvers="pcfr+_alt_w2", iterations=64, output=tmp_path / "g.h5")
    policy = nn.read_strategy(done).to_openspiel(twin)
    assert [len(states) for states in policy.states_per_player] == game.infosets
    recorded = nn.open(done)["verified_gain"][0, 0].values
    assert their_gains(policy) == pytest.approx(recorded, rel=1e-9)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("leduc", "leduc_poker"), ("kuhn:players=3", "kuhn_poker(players=3)")]
)
def test_our_cfr_plus_follows_theirs(ours, theirs, tmp_path):
    """Both weight round t by t and average each player's strategy from before its update."""
    rounds = 12
    options = {"iterations": rounds, "checkpoints": rounds, "output": tmp_path / "g.h5"}
    results = nn.open(nn.run(ours, solvers="rm+_alt_w1", **options))
    game = pyspiel.load_game(theirs)
    solver = pyspiel.CFRPlusSolver(game)
    for nashconv in results["nashconv"][0, 0].values:
        solver.evaluate_and_update_policy()
        assert pyspiel.nash_conv(game, solver.average_policy()) == pytest.approx(nashconv, rel=1e-9)
    gains = nn.verify(game, solver.average_policy()).gains
    assert gains == pytest.approx(results["player_gain"][0, 0, -1].values, rel=1e-9)


@pytest.mark.parametrize(
    "name",
    [
        "sheriff",
        "sheriff(max_items=2,max_bribe=2,num_rounds=2)",
        "liars_dice",
        "tiny_hanabi",
        "first_sealed_auction(max_value=5)",
        "goofspiel(num_cards=3)",
        "goofspiel(num_cards=4,imp_info=True,points_order=descending)",
        "matrix_rps",
    ],
)
def test_their_games_are_solved_to_their_evaluators_satisfaction(name):
    solution = nn.solve(pyspiel.load_game(name))
    assert solution.reached
    policy = solution.strategy.to_openspiel()
    assert their_gains(policy) == pytest.approx(solution.gains, abs=1e-12)
    assert nn.verify(solution.strategy.game, policy).gap == pytest.approx(solution.gap, abs=1e-12)


@pytest.mark.parametrize("name", ["kuhn_poker(players=3)", "goofspiel(num_cards=3)"])
def test_their_policies_are_verified(name):
    game = pyspiel.load_game(name)
    policy = policies.TabularPolicy(game).copy_with_noise(
        alpha=0.7, random_state=np.random.RandomState(0)
    )
    assert nn.verify(game, policy).gains == pytest.approx(their_gains(policy), rel=1e-10)
    uniform = nn.verify(game)
    assert nn.verify(game, policies.UniformRandomPolicy(game)).gains == pytest.approx(uniform.gains)


def network(seed):
    def policy(tensors, masks):
        weights = np.random.default_rng(seed).normal(size=(tensors.shape[1], masks.shape[1]))
        odds = np.exp(tensors @ weights) * masks
        tensors[:] = 0
        return odds / odds.sum(axis=1, keepdims=True)

    return policy


@pytest.mark.parametrize("name", ["leduc_poker", "kuhn_poker(players=3)"])
def test_a_batched_function_is_scored_as_its_table_is(name):
    theirs = pyspiel.load_game(name)
    table = policies.TabularPolicy(theirs)
    table.action_probability_array = network(0)(table.state_in.copy(), table.legal_actions_mask)
    game = nn.load(theirs)
    expected = their_gains(table)
    for policy in (network(0), [network(0)] * theirs.num_players()):
        assert nn.verify(game, policy).gains == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda tensors, masks: masks[:, :2], r"shape \(936, 3\), not \(936, 2\)"),
        (lambda tensors, masks: masks - 2.0, "negative"),
        (lambda tensors, masks: masks * np.nan, "positive number"),
        (lambda tensors, masks: np.ones(masks.shape), r"illegal action, at '\[Observer: 0"),
        ([lambda tensors, masks: masks] * 3, "one function, or 2"),
    ],
)
def test_a_flawed_function_is_refused(policy, message):
    with pytest.raises(nn.InputError, match=message):
        nn.verify(pyspiel.load_game("leduc_poker"), policy)


def test_a_simultaneous_games_strategy_serves_its_turn_based_twin():
    game = pyspiel.load_game("goofspiel(num_cards=3)")
    policy = nn.solve(game).strategy.to_openspiel(pyspiel.convert_to_turn_based(game))
    assert max(their_gains(policy)) < 1e-8


def test_a_policy_goes_only_to_the_same_game():
    policy = policies.TabularPolicy(pyspiel.load_game("kuhn_poker"))
    assert nn.verify("kuhn", policy) == nn.verify("kuhn")
    with pytest.raises(nn.InputError, match="differs"):
        nn.verify("leduc", policy)
    with pytest.raises(nn.InputError, match="did not come from OpenSpiel"):
        nn.solve("kuhn").strategy.to_openspiel()
    with pytest.raises(nn.InputError, match="lacks"):
        nn.verify(pyspiel.load_game("tiny_hanabi"), policy)


def test_their_game_runs_in_a_grid(tmp_path):
    game = pyspiel.load_game("kuhn_poker")
    done = nn.run("kuhn", game, solvers="rm+_alt_w1", iterations=100, output=tmp_path / "g.h5")
    gaps = nn.open(done)["gap"]
    assert gaps[0].values == pytest.approx(gaps[1].values)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("chess", r"too large: it has over 1e\+100 nodes"),
        ("goofspiel", r"too large: it has some \de\+2[89] nodes"),  # 13!^3 plays.
        ("leduc_poker(players=5)", "too large"),
        ("crossword", "fails to play it"),
        ("liars_dice_ir", "imperfect recall"),
        ("goofspiel(num_cards=4)", "imperfect recall"),  # Its strings forget the order of bids.
        ("dark_hex_ir(board_size=2)", "imperfect recall"),
        ("negotiation", "samples its chance moves"),
        ("mfg_crowd_modelling", "mean-field"),
    ],
)
def test_what_cannot_be_imported_is_refused_with_the_reason(name, reason):
    with pytest.raises(nn.InputError, match=reason):
        nn.load(pyspiel.load_game(name))


def test_a_game_whose_own_code_fails_is_refused():
    from open_spiel.python.games import kuhn_poker

    class Unready(kuhn_poker.KuhnPokerGame):
        def new_initial_state(self):
            raise AttributeError("it was never set up")

    with pytest.raises(nn.InputError, match="never set up"):
        nn.load(Unready())


def test_it_reads_what_is_converted_for_it(nearnash, tmp_path):
    source, copy = tmp_path / "a.efg", tmp_path / "b.efg"
    tree = 'c "" 1 "" { "h" 0.1234567891 "t" 0.8765432101 } 0 t "" 1 { %s } t "" 2 { 1 }'

    def first_payoff(*options):
        said = nearnash("convert", source, copy, "--force", *options).stderr
        assert "--openspiel" not in said
        return pyspiel.load_efg_game(copy.read_text()).new_initial_state().child(0).returns()[0]

    source.write_text('EFG 2 R "a\\b" { "A" } ' + tree % "1/3")
    assert first_payoff() == 1 / 3
    source.write_text('EFG 2 R "the \\"big\\" one" { "A" } ' + tree % "1/4294967297")
    assert "--openspiel" in nearnash("convert", source, copy, "--force").stderr
    assert first_payoff("--openspiel") == 1 / 4294967297


def test_the_limit_on_nodes_is_exact():
    game = pyspiel.load_game("kuhn_poker")
    assert nn.load(game, max_nodes=58).terminals == 30
    with pytest.raises(nn.InputError, match="more than 57 nodes"):
        nn.load(game, max_nodes=57)


def test_games_cross_to_another_process_even_if_made_in_memory():
    payoffs = [[1, 2], [3, 4]]
    for game in (
        pyspiel.create_matrix_game(payoffs, payoffs),
        pyspiel.create_matrix_game("matrix_pd", "", ["a", "b"], ["a", "b"], payoffs, payoffs),
        pyspiel.load_efg_game(pyspiel.get_kuhn_poker_efg_data()),
        pyspiel.load_game("kuhn_poker"),
    ):
        solution = nn.solve(game)
        copy = pickle.loads(pickle.dumps(solution))
        assert nn.verify(copy.strategy.game, copy).values == pytest.approx(solution.values)
    assert exploitability.nash_conv(game, copy.strategy.to_openspiel()) < 1e-8


def test_a_policy_without_a_table_or_a_game():
    game = pyspiel.load_game("matrix_pd")
    assert nn.verify(game, pyspiel.UniformPolicy()) == nn.verify(game)
    with pytest.raises(nn.InputError, match="pass the OpenSpiel game as the game"):
        nn.verify("kuhn", pyspiel.UniformPolicy())
