// Two-player Leduc in which the house keeps part of a tied pot, so that it is not zero-sum.
#include "engine/families/poker.h"

namespace nearnash::games {
namespace {

Game Build(const Settings& settings) {
  Poker poker = LeducPoker(2);
  poker.tie_refund = settings.Real("beta");
  return poker.Build(settings);
}

std::vector<NamedValue> Draw(const Settings& /*settings*/, NumpyRandom& random) {
  return {{"beta", random.Uniform(0, 0.5)}};
}

}  // namespace

Definition BiasedLeduc() {
  return {.family = {.name = "biased_leduc",
                     .description = "Two-player Leduc in which a tie returns part of each stake",
                     .parameters = {{"beta", Kind::kDrawn, "the share that a tie returns", "", 0,
                                     kLargestStake}},
                     .from_papers = true,
                     .seeded = true},
          .build = Build,
          .draw = Draw};
}

}  // namespace nearnash::games
