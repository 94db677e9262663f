// What is at stake for each player: the yardstick for gains in `solve`, selection and the reports.
#pragma once

#include <span>
#include <vector>

#include "nearnash/game.h"

namespace nearnash {

// The part of a player's payoff range that matters, in stored payoffs.
//
// The players take turns to best-respond, so that the outcomes of their play leave out whatever is
// never worth playing, however much it costs and whoever it pays. The span holds those of the
// player's payoffs that are on the scale of these outcomes. In most games that is all of them.
struct PayoffSpan {
  double low = 0;
  double high = 0;

  double width() const { return high - low; }
};

// By player. Takes 4n - 1 walks of the tree for n players, and a few passes over the payoffs.
std::vector<PayoffSpan> PayoffSpans(const Game& game);

// By player: the width of its span. It follows the player's scale, ignores its shift, is at most
// its payoff range, and is 0 only if that is.
std::vector<double> Stakes(const Game& game);

// Whether some player's span lies so far from 0 that its gains would lose digits. A penalty can
// hide such a shift from GameBuilder, which judges by the payoff range.
bool NeedsRecentring(std::span<const PayoffSpan> spans);
// Moves those shifts into the players' offsets, exactly if the game has kept its exact numbers.
void Recentre(Game& game, std::span<PayoffSpan> spans);

}  // namespace nearnash
