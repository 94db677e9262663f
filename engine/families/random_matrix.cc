// A one-shot game whose payoffs are default_rng(seed).uniform(-1, 1, (players, *actions)).
#include "engine/base/huge_pages.h"
#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

Size Measure(const Settings& settings) {
  Size size{settings.Shape("actions").size(), 1, 1};
  for (const size_t actions : settings.Shape("actions")) {
    size.nodes += size.terminals *= static_cast<double>(actions);
  }
  return size;
}

Game Build(const Settings& settings) {
  const Size size = Measure(settings);
  const size_t players = size.players;
  const bool zero_sum = settings.Flag("zero_sum");
  auto payoffs = HugeVector<double>(static_cast<size_t>(size.terminals) * players);
  NumpyRandom random(settings.seed);
  for (size_t i = 0; i < (zero_sum ? players - 1 : players); ++i) {
    for (size_t at = i; at < payoffs.size(); at += players) payoffs[at] = random.Uniform(-1, 1);
  }
  for (size_t at = 0; zero_sum && at < payoffs.size(); at += players) {
    BalanceLast(std::span(payoffs).subspan(at, players));
  }
  std::vector<std::vector<std::string>> actions;
  for (const size_t count : settings.Shape("actions")) {
    const NumberedActions names(count, 1);
    actions.emplace_back(names.all().begin(), names.all().end());
  }
  return MatrixGame(settings.title, NumberedPlayers(players), actions, std::move(payoffs));
}

}  // namespace

Definition RandomMatrix() {
  return {
      .family = {.name = "random_matrix",
                 .description = "A one-shot game with payoffs uniform in [-1, 1]",
                 .parameters = {{"actions", Kind::kShape, "actions of each player", "3x3", 1, 1e7},
                                {"zero_sum", Kind::kFlag, "the last player pays the others",
                                 "false", 0, 0, true}},
                 .from_papers = true,
                 .seeded = true},
      .build = Build,
      .size = Measure};
}

}  // namespace nearnash::games
