// Solves whole sets of games as the command does. Each row times one pass over its set, and counts
// how many games reached the target. Building the games is not timed.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/structured_games.h"
#include "engine/base/hash.h"
#include "engine/equilibria/equilibria.h"
#include "engine/families/builtin.h"
#include "nearnash/game_builder.h"

namespace nearnash {
namespace {

using Maker = std::function<Game(uint64_t k)>;

struct Set {
  std::string name;
  uint64_t size;
  Maker make;
  SolveOptions options = {.threads = 1};
};

Game Build(const std::string& spec) { return BuildBuiltin(ParseBuiltin(spec)); }

// `pattern` has a place for the seed.
Maker Seeded(const char* pattern) {
  return [=](uint64_t k) { return Build(fmt::format(fmt::runtime(pattern), k)); };
}

Game MixedMatrix(uint64_t draw, size_t players, bool ties) {
  const uint64_t most_actions = players == 2 ? 30 : players == 3 ? 10 : 6;
  std::vector<std::vector<std::string>> actions;
  size_t cells = 1;
  for (size_t i = 0; i < players; ++i) {
    cells *= actions.emplace_back(2 + Mix(draw, i) % (most_actions - 1)).size();
  }
  std::vector<double> payoffs(cells * players);
  for (size_t at = 0; at < payoffs.size(); ++at) {
    const uint64_t bits = Mix(~draw, at);
    payoffs[at] = ties ? static_cast<double>(bits % 3) : static_cast<double>(bits >> 11) * 0x1p-53;
  }
  return MatrixGame("", std::vector<std::string>(players), actions, std::move(payoffs));
}

// Two to four players, half trees and half matrices, a third with only three different payoffs.
Game MixedGame(uint64_t k) {
  const size_t players = 2 + k % 3;
  const bool ties = k / 3 % 3 == 0;
  const uint64_t draw = Mix(0, k);
  if (k / 9 % 2 == 0) return MixedMatrix(draw, players, ties);
  return Build(fmt::format("random_tree:players={},depth={},actions={},signals={},ties={},seed={}",
                           players, players + Mix(draw, 1) % (players == 2 ? 3 : 2),
                           2 + Mix(draw, 2) % 2, 1 + Mix(draw, 3) % (players == 2 ? 3 : 2), ties,
                           k));
}

std::vector<Set> Sets() {
  const SolveOptions absolute{.target = 1e-9, .threads = 1};
  const SolveOptions path{.method = SolveMethod::kPath, .threads = 1};
  const Maker betas = [](uint64_t k) {
    return Build(fmt::format("biased_leduc:beta={}", static_cast<double>(k) / 199));
  };
  std::vector<Set> sets = {
      {"biased_leduc", 192, Seeded("biased_leduc:seed={}"), absolute},
      {"betas", 200, betas, absolute},
      {"sheriff", 64, Seeded("sheriff:seed={}"), absolute},
      {"goofspiel", 64, Seeded("goofspiel:seed={}"), absolute},
      {"leduc3", 1, Seeded("leduc:players=3"), {.target = 1e-9}},
      {"random", 10'000, MixedGame, {.time_limit = 10, .threads = 1}},
      {"small_trees", 1001, Seeded("random_tree:depth=3,actions=2,signals=2,seed={}")},
      {"centipede", 1, Seeded("centipede:length=1000000")},
  };
  // The default method first looks for a pure equilibrium, which most random matrices have.
  for (const auto& [shape, size] :
       {std::pair("3x3", 1001), {"10x10x10", 201}, {"100x100", 51}, {"200x200", 21}}) {
    const Maker make = [actions = shape](uint64_t k) {
      return Build(fmt::format("random_matrix:actions={},seed={}", actions, k));
    };
    sets.push_back({fmt::format("matrix_{}", shape), static_cast<uint64_t>(size), make});
    sets.push_back({fmt::format("matrix_{}_path", shape), static_cast<uint64_t>(size), make, path});
  }
  const SolveOptions large{.time_limit = 20, .threads = 1};
  for (const char* spec :
       {"leduc:ranks=13", "leduc:ranks=12,raises=6", "liars_dice:sides=6",
        "blind_goofspiel:cards=5", "battleship:width=2,height=3",
        "random_tree:depth=8,zero_sum=true", "random_matrix:actions=1000x1000,zero_sum=true",
        "random_matrix:actions=2000x2000,zero_sum=true"}) {
    sets.push_back({fmt::format("large/{}", spec), 1, Seeded(spec), large});
  }
  for (const auto& [name, make] : StructuredGames()) {
    sets.push_back({"structured/" + name, 1, [build = make](uint64_t) { return build(); }, large});
  }
  return sets;
}

void SolveSet(benchmark::State& state, const Set& set) {
  std::vector<double> seconds;
  double total = 0;
  double reached = 0;
  double terminals = 0;
  double factorisations = 0;
  double worst_gap = 0;
  uint64_t signature = 0;
  while (state.KeepRunning()) {
    for (uint64_t k = 0; k < set.size; ++k) {
      const Game game = set.make(k);
      terminals += static_cast<double>(game.terminals());
      const EquilibriumResult result = FindEquilibria(game, {set.options});
      total += seconds.emplace_back(result.seconds);
      reached += result.reached ? 1 : 0;
      factorisations += static_cast<double>(result.work.factorisations);
      worst_gap = std::max(worst_gap, result.solutions[0].score.gap());
      for (const auto& strategy : result.solutions[0].profile) {
        for (const double probability : strategy) signature = MixReal(signature, probability);
      }
    }
    state.SetIterationTime(total);
  }
  std::ranges::sort(seconds);
  state.counters["missed"] = static_cast<double>(set.size) - reached;
  state.counters["terminals"] = terminals;
  state.counters["median_s"] = seconds[seconds.size() / 2];
  state.counters["longest_s"] = seconds.back();
  state.counters["worst_gap"] = worst_gap;
  state.counters["mean_factorisations"] = factorisations / static_cast<double>(set.size);
  state.SetLabel(fmt::format("{} games, signature {:016x}", set.size, signature));
}

[[maybe_unused]] const bool kSetsRegistered = [] {
  for (const Set& set : Sets()) {
    benchmark::RegisterBenchmark(("solve/" + set.name).c_str(), SolveSet, set)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

}  // namespace
}  // namespace nearnash
