// What defines a hold'em spot: the board, the chips, the ranges and the bets that are allowed.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/holdem/cards.h"
#include "engine/holdem/range.h"

namespace nearnash::holdem {

inline constexpr size_t kMaxSeats = 3;
inline constexpr size_t kMaxSizes = 12;     // In one list of bets or raises.
inline constexpr size_t kMaxEntrants = 12;  // Left in a tournament: ICM visits every subset.
inline constexpr double kMaxChips = 1e10;

// A street is known by the number of cards on the board.
inline constexpr int kFlop = 3;
inline constexpr int kTurn = 4;
inline constexpr int kRiver = 5;
inline constexpr std::array<std::string_view, 3> kStreetNames = {"flop", "turn", "river"};

struct Size {
  enum Kind : uint8_t {
    kPercent,  // Of the pot, after calling.
    kTimes,    // The bet faced. Raises only.
    kAllIn,
  };
  Kind kind = kAllIn;
  double amount = 0;
};

// Reads "52%", "2.5x" or "allin". Throws InputError.
Size ParseSize(std::string_view text);

struct Sizes {
  std::vector<Size> bets;
  std::vector<Size> raises;
};

struct Street {
  std::array<Sizes, kMaxSeats> sizes;  // By player.
  std::optional<int> max_raises;       // After the street's first bet.
};

struct Rake {
  double rate = 0;
  double cap = std::numeric_limits<double>::infinity();
};

struct Setup {
  std::vector<Card> board;
  double pot = 0;
  std::vector<double> stacks;  // Still to bet, by player, in order of play.
  std::vector<Range> ranges;   // By player.
  double chip = 0;             // Bets are rounded to this, halves upward; 0 leaves them alone.
  Rake rake;
  std::array<Street, 3> streets;  // Flop, turn and river.

  // All-in is offered beside a player's other sizes if it is at most this percentage of the pot.
  std::optional<double> add_allin;
  // A size becomes all-in if, once called, it leaves at most this percentage of the pot to bet.
  std::optional<double> force_allin;

  std::vector<double> prizes;        // From first place down. If any, payoffs are ICM values.
  std::vector<double> other_stacks;  // Of the tournament's players who are not in the hand.

  size_t players() const { return stacks.size(); }
  int first_street() const { return static_cast<int>(board.size()); }
  // Out of position, and in position.
  std::string_view name(size_t player) const {
    return player == 0 ? "OOP" : player + 1 == players() ? "IP" : "middle";
  }
  const Street& street(int cards) const { return streets[cards - kFlop]; }
};

}  // namespace nearnash::holdem
