// Shapley's (1964) 3x3 game, on which learning cycles, with one cell raised for both players.
#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

Game Build(const Settings& settings) {
  std::vector<double> payoffs;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const double bias = row == 0 && column == 2 ? settings.Real("eta") : 0;
      payoffs.push_back((column == row ? 1 : 0) + bias);
      payoffs.push_back((column == (row + 1) % 3 ? 1 : 0) + bias);
    }
  }
  return MatrixGame(settings.title, {"Row", "Column"},
                    {{"top", "middle", "bottom"}, {"left", "centre", "right"}}, std::move(payoffs));
}

}  // namespace

Definition BiasedShapley() {
  return {.family = {.name = "biased_shapley",
                     .description = "Shapley's cycling 3x3 game, with one cell raised",
                     .parameters = {{"eta", Kind::kReal, "added to both payoffs at (top, right)",
                                     "0.25", -kLargestStake, kLargestStake}},
                     .from_papers = true},
          .build = Build};
}

}  // namespace nearnash::games
