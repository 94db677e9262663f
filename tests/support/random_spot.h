// Small hold'em spots, and the same profile on their explicit trees.
#pragma once

#include <cstdint>
#include <string>

#include "engine/holdem/answer.h"
#include "engine/holdem/expand.h"
#include "nearnash/profile.h"

namespace nearnash::testing {

struct SpotKind {
  size_t players = 2;
  int street = holdem::kRiver;
  bool symmetric = false;  // Some suits can be merged.
  bool locked = false;
};

// Its hands come from few ranks, so that they often block each other and tie. Seeds take turns at
// plain chips, rake and prizes, and stacks are unequal.
holdem::Spot RandomSpot(SpotKind kind, uint64_t seed);

// Every weight is random, and some are 0.
holdem::Answer RandomAnswer(const holdem::Spot& spot, holdem::AnswerFormat format, uint64_t seed);

Profile ExplicitProfile(const holdem::Spot& spot, const holdem::Answer& answer,
                        const holdem::Expansion& expansion);

}  // namespace nearnash::testing
