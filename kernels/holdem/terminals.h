// Folds and showdowns: what each of one player's hands wins against the others' whole ranges.
//
// A running sum over hands in order of strength is serial, so here a vector's lanes are different
// terms on the same board. Hands that share a card are taken out by inclusion and exclusion.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/holdem/rows.h"

namespace nearnash::holdem {

inline constexpr size_t kDeck = 52;

struct Holding {
  uint16_t slot;
  uint8_t high;
  uint8_t low;
};

// One player's hands on one board, weakest first. A tier is a run of equal strength, or of hands
// with no other player's between or beside them; all players have the same tiers. Before the river
// there is one. "Next" and "last" are the players one and two seats on.
struct Hands {
  size_t slots = 0;  // Padded.
  std::vector<Holding> members;
  std::vector<uint16_t> tier_ends;  // In `members`.

  // With two players. By slot, padding included: the cards of one member, and the slot in which the
  // opponent has that hand, or else the opponent's `slots`.
  std::vector<Holding> queries;
  std::vector<uint16_t> query_ends;  // By tier.

  // With three. By member: the same hand among the next and the last player's, or else their count.
  std::vector<std::array<uint16_t, 2>> twins;
  // The members that hold each card, with their other card.
  struct Neighbour {
    uint16_t member;
    uint16_t card;
  };
  std::vector<Neighbour> neighbours;
  std::vector<uint16_t> neighbour_starts;  // By card, and one more.
  // For each member ab, the members ac of the next player and bc of the last, and likewise bc, ac.
  std::vector<std::array<uint16_t, 2>> triangles;
  std::vector<uint32_t> triangle_starts;  // By member, and one more.
};

// By how an opponent's hand compares with the player's own: weaker, equal, stronger.
using ByOutcome = std::array<double, 3>;

// Adds to a row of values the sum, over the opponents' hands, of the product of their weights,
// reaches and factors. With two players only the first of each pair counts.
struct Term {
  uint32_t value = 0;
  std::array<uint32_t, 2> reach{};
  std::array<ByOutcome, 2> factors{};
  // With two players, folding to a bet meets the same reach as calling it, and so shares its sweep.
  uint32_t fold_value = 0;
  double fold_payoff = 0;

  bool ranks(size_t opponent) const {
    const ByOutcome& factor = factors[opponent];
    return factor[0] != factor[1] || factor[1] != factor[2];
  }
};

// With prizes it matters to a player which of two opponents beats the other, and no product of
// factors says that. These terms count the deals in which one opponent's hand lies strictly between
// the other's and the player's own. Their payoff is factors[0][0].
struct Ordering {
  bool ascending;  // The player's hand is the strongest, not the weakest.
  size_t middle;   // Which opponent.
};
inline constexpr std::array<Ordering, 4> kOrderings = {
    {{true, 0}, {true, 1}, {false, 0}, {false, 1}}};

struct Terms {
  std::vector<Term> products;  // Like terms side by side are quicker.
  std::array<std::vector<Term>, kOrderings.size()> ordered;
};

template <class T>
struct Meeting {
  struct Opponent {
    const Hands* hands = nullptr;  // Null if there is no such opponent.
    const T* weights = nullptr;    // By slot.
    Rows<T> reach;
  };
  const Hands* hands = nullptr;
  Rows<T> values;
  std::array<Opponent, 2> opponents;
};

void AddHeadsUp(const Meeting<float>& meeting, const Terms& terms);
void AddHeadsUp(const Meeting<double>& meeting, const Terms& terms);
void AddThreeWay(const Meeting<float>& meeting, const Terms& terms);
void AddThreeWay(const Meeting<double>& meeting, const Terms& terms);

}  // namespace nearnash::holdem
