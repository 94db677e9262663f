// The centipede game (Rosenthal, 1981). Each pass makes both richer, but whoever takes gets 2 more
// than the other, so the only subgame-perfect equilibrium takes at once.
#include <array>

#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

constexpr std::array<std::string_view, 2> kActions{"take", "pass"};

std::array<double, 2> Take(size_t passes) {
  std::array<double, 2> payoffs{};
  payoffs.fill(static_cast<double>(passes));
  payoffs[passes % 2] += 2;
  return payoffs;
}

Game Build(const Settings& settings) {
  const size_t length = settings.Integer("length");
  Tree tree(settings, NumberedPlayers(2));
  for (size_t passes = 0; passes < length; ++passes) {
    tree.Decide(passes % 2, "step " + std::to_string(passes + 1), kActions);
    tree.Pay(Take(passes));
  }
  tree.Pay(Take(length));
  return std::move(tree).Finish();
}

}  // namespace

Definition Centipede() {
  return {.family = {.name = "centipede",
                     .description = "Two players in turn take a growing pot or pass it on",
                     .parameters = {{"length", Kind::kInteger, "decisions", "10", 1, 1e7}}},
          .build = Build};
}

}  // namespace nearnash::games
