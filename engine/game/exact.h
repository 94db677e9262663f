// A game's numbers as fractions.
#pragma once

#include <memory>
#include <vector>

#include "engine/base/rational.h"
#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash {

struct ExactNumbers {
  std::vector<Rational> probabilities;  // By chance's sequence; each move's sum to 1.
  std::vector<Rational> payoffs;        // [terminal][player], as given: no offset is taken out.
};

// As Profile. An infoset's entries count as weights.
using ExactProfile = std::vector<std::vector<Rational>>;

// The numbers that the game's file gave, if they were kept. Otherwise simple numbers that round to
// the game's doubles: the shortest decimals for payoffs, and fractions such as 1/6 for chance.
std::shared_ptr<const ExactNumbers> ExactNumbersOf(const Game& game);

ExactProfile ExactUniformProfile(const Game& game);
// Each probability as its shortest decimal, which is what a profile file would hold.
ExactProfile ToExact(const Profile& profile);

}  // namespace nearnash
