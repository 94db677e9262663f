// Monte Carlo CFR.
#include "engine/learn/sampler.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/families/builtin.h"
#include "tests/support/random_game.h"
#include "tests/support/slow_play.h"

namespace nearnash {
namespace {

Sampling SamplingOf(const std::string& name, uint64_t seed = 0) {
  return *ParseSolver(name + "_seed" + std::to_string(seed)).sampling;
}

TEST_CASE("C1 bounds the gap of a sampled run") {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Game game =
        testing::RandomGame(seed, {.players = 1 + seed % 4, .depth = 4, .ties = seed % 3 == 0});
    const SequenceForm form = Compile(game, Symmetries::kKeep);
    const RowLayout layout(Measures::Parse("all"), form.players());
    std::vector<double> row(layout.size());
    for (const char* name : {"mccfr-es", "mccfr-os", "mccfr-os_eps0.01"}) {
      Sampler sampler(game, form, SamplingOf(name, seed));
      for (const uint64_t t : {1, 3, 30, 500}) {
        INFO(std::string(name), ", seed ", seed, ", iteration ", t);
        sampler.AdvanceTo(t);
        const RunMeans means = sampler.Read();
        Certify(form, means, layout, row);
        const long double gap = std::ranges::max(
            testing::SlowPlay(game, false).Gains(Expand(game, form, means.average)));
        CHECK(gap <= layout.Of(row, Column::kC1)[0]);
        CHECK(std::abs(gap - layout.Of(row, Column::kGap)[0]) < 1e-14);
        CHECK(std::isnan(layout.Of(row, Column::kC0)[0]));
      }
    }
  }
}

TEST_CASE("the first player's first samples estimate its regrets without bias") {
  constexpr int kSeeds = 20'000;
  const Game game = BuildBuiltin({"kuhn", "players=3"});
  const SequenceForm form = Compile(game, Symmetries::kKeep);
  const Profile uniform = Expand(game, form, Sampler(game, form, {}).Read().current);
  const auto values = testing::SlowPlay(game, false).CounterfactualValues(0, uniform);
  for (const char* name : {"mccfr-es", "mccfr-os"}) {
    std::vector<double> sums(values.size());
    std::vector<double> squares(values.size());
    Sampling sampling = SamplingOf(name);
    for (; sampling.seed < kSeeds; ++sampling.seed) {
      Sampler sampler(game, form, sampling);
      sampler.AdvanceTo(1);
      const std::vector<double> regrets = sampler.Read().regrets[0];
      for (size_t s = 0; s < sums.size(); ++s) {
        sums[s] += regrets[form.sides[0].class_of[s]];
        squares[s] += std::pow(regrets[form.sides[0].class_of[s]], 2);
      }
    }
    for (const auto [parent, s, actions] : game.players[0].infosets) {
      const long double regret = (values[s] - values[s + 1]) / 2;
      CHECK(std::abs(sums[s] - kSeeds * regret) <= 4 * std::sqrt(squares[s]));
    }
  }
}

TEST_CASE("the gap and C1 fall together on Kuhn poker") {
  const Game game = BuildBuiltin({"kuhn", ""});
  const SequenceForm form = Compile(game, Symmetries::kKeep);
  const RowLayout layout({Measure::kGap}, 2);
  std::vector<double> row(layout.size());
  for (const char* name : {"mccfr-es", "mccfr-os"}) {
    // Single runs differ threefold, so these are sums over seeds.
    std::map<Column, std::map<uint64_t, double>> sums;
    for (uint64_t seed = 0; seed < 8; ++seed) {
      Sampler sampler(game, form, SamplingOf(name, seed));
      for (const uint64_t t : {1000, 100'000}) {
        sampler.AdvanceTo(t);
        Certify(form, sampler.Read(), layout, row);
        for (const Column column : {Column::kGap, Column::kC1})
          sums[column][t] += layout.Of(row, column)[0];
      }
    }
    // The rate 1 / sqrt(t) would give a tenth.
    for (const Column column : {Column::kGap, Column::kC1})
      CHECK(sums[column][100'000] < sums[column][1000] / 5);
  }
}

TEST_CASE("a sampled run depends on its seed, and not on where it was stopped") {
  const Game game = testing::RandomGame(4, {.players = 3});
  const SequenceForm form = Compile(game, Symmetries::kKeep);
  const auto saved = [](const Sampler& sampler) {
    std::vector<double> state;
    sampler.Save(state);
    return state;
  };
  for (const char* name : {"mccfr-es", "mccfr-os"}) {
    Sampler whole(game, form, SamplingOf(name));
    Sampler stopped(game, form, SamplingOf(name));
    Sampler resumed(game, form, SamplingOf(name));
    Sampler other(game, form, SamplingOf(name, 1));
    CHECK_FALSE(stopped.AdvanceTo(30'000, [] { return true; }));
    CHECK_FALSE(resumed.Restore(1, std::vector<double>(3)));
    REQUIRE(resumed.Restore(stopped.iteration(), saved(stopped)));
    for (Sampler* sampler : {&whole, &resumed, &other}) sampler->AdvanceTo(30'000);
    CHECK(saved(resumed) == saved(whole));
    CHECK(saved(other) != saved(whole));
  }
}

TEST_CASE("a very deep tree is sampled without recursion") {
  constexpr int kDepth = 300'000;
  Game game{.players = {{.highest = 1}}};
  Player& player = game.players[0];
  for (Index k = 0; k < kDepth; ++k) {
    player.infosets.push_back({player.sequences - 1, player.sequences, 2});
    player.sequences += 2;
    game.nodes.insert(game.nodes.end(), {{0, k}, {Node::kTerminal, 0}});
    game.payoffs.push_back(k == 0 ? 1 : 0);
  }
  game.nodes.push_back({Node::kTerminal, 0});
  game.payoffs.push_back(0);
  const SequenceForm form = Compile(game, Symmetries::kKeep);
  Sampler sampler(game, form, SamplingOf("mccfr-es"));
  sampler.AdvanceTo(2);
  CHECK(sampler.Read().current[0][1] == 1);
  CHECK(sampler.gradients() == 2);
}

}  // namespace
}  // namespace nearnash
