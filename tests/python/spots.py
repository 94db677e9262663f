"""Small hold'em spots for the tests."""

from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[1] / "data" / "holdem"

RIVER = """[holdem]
board = "Kd 9c 5h 5s 2d"
pot = 100
stacks = [300, 300]
chip = 1
ranges = ["AA,QJs,87s:0.5", "KQs,TT:0.6"]
rake = { rate = 0.05, cap = 12 }
turn = { bets = ["50%"] }
flop = { bets = ["50%"] }
river = { bets = ["50%", "allin"], raises = ["allin"] }
"""
TURN = "spot.toml:board=Kd9c5h5s"

# The nuts or nothing against a hand between them. With a bet of the pot, a third of the bets are
# bluffs, half of them are called, and the first player's value is 3/4 of the pot.
POLAR = """[holdem]
board = "Kd 9c 5h 4s 2d"
pot = 100
stacks = [100, 100]
ranges = ["AcAh,7c6c", "QcQh"]
river = { bets = [["100%"], []] }
"""
