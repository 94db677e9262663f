#include "engine/families/builtin.h"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <fstream>
#include <numeric>
#include <set>
#include <sstream>

#include "engine/base/threads.h"
#include "engine/families/definition.h"
#include "engine/families/settings.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"

namespace nearnash {
namespace {

using Row = std::vector<std::string>;

// With its header.
std::vector<Row> Reference(const std::string& name) {
  std::ifstream file(NEARNASH_TEST_DATA "/reference/" + name + ".csv");
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells(line.substr(0, line.find('\r')));
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(cell);
  }
  REQUIRE(rows.size() > 1);
  return rows;
}

Game Build(std::string_view spec) { return BuildBuiltin(ParseBuiltin(spec)); }

std::string Refusal(std::string_view spec, const std::vector<uint64_t>& seeds = {}) {
  try {
    seeds.empty() ? void(ParseBuiltin(spec)) : void(ParseBuiltin(spec, seeds));
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST_CASE("every family builds a sound game with distinct labels") {
  for (const Family& family : Families()) {
    CAPTURE(family.name);
    const Instance instance = ParseBuiltin(family.name);
    CHECK(ParseBuiltin(instance.game + ":" + instance.params).params == instance.params);
    const Game game = BuildBuiltin(instance);  // The builder checks for perfect recall.
    CHECK(Fingerprint(game) == Fingerprint(Build(game.title)));
    if (family.seeded) CHECK(Fingerprint(game) != Fingerprint(Build(family.name + ":seed=1")));
    for (const Infoset& move : game.chance.infosets) {
      const auto first = game.probabilities.begin() + move.first;
      CHECK(std::accumulate(first, first + move.actions, 0.0) == doctest::Approx(1).epsilon(1e-14));
    }
    for (const Player& player : game.players) {
      std::set<std::pair<std::string_view, std::string_view>> labels;
      for (size_t i = 0; i < player.infosets.size(); ++i) {
        for (Index a = 0; a < player.infosets[i].actions; ++a) {
          labels.emplace(player.infoset_labels[i],
                         player.action_labels[player.infosets[i].first + a]);
        }
      }
      CHECK(labels.size() == player.sequences - 1);
    }
  }
}

TEST_CASE("sizes are the published ones") {
  const std::vector<Row> rows = Reference("sizes");
  for (const Row& row : std::span(rows).subspan(1)) {
    CAPTURE(row[0]);
    const Game game = Build(row[1] == "2" ? row[0] : row[0] + ":players=" + row[1]);
    std::vector<size_t> infosets;
    std::vector<size_t> sequences;
    for (const Player& player : game.players) {
      infosets.push_back(player.infosets.size());
      sequences.push_back(player.sequences);
    }
    CHECK(fmt::format("{}", fmt::join(infosets, ";")) == row[2]);
    CHECK(fmt::format("{}", fmt::join(sequences, ";")) == row[3]);
    CHECK(std::to_string(game.terminals()) == row[4]);
  }
}

TEST_CASE("a computed size is the size that is built") {
  const std::vector<std::pair<games::Definition, std::string>> cases{
      {games::Kuhn(), "players=4"},
      {games::Leduc(), "players=2,ranks=4,raises=3"},
      {games::Leduc(), "players=3,ranks=2"},
      {games::LiarsDice(), "sides=3"},
      {games::Battleship(), "width=2,height=2"},
      {games::Battleship(), "width=1,height=2"},
      {games::Battleship(), "width=5,height=1"},
      {games::RandomMatrix(), "actions=2x5x3"},
      {games::RandomTree(), "players=3,depth=7,actions=2,signals=3"}};
  for (const auto& [definition, params] : cases) {
    games::Settings settings;
    auto given = games::SplitParams(params);
    for (const Parameter& parameter : definition.family.parameters) {
      given.emplace(parameter.name, parameter.default_value);
      settings.values[parameter.name] = games::ParseValue(parameter, given[parameter.name]);
    }
    const Game game = definition.build(settings);
    CHECK(definition.size(settings).nodes == game.nodes.size());
    CHECK(definition.size(settings).terminals == game.terminals());
  }
}

TEST_CASE("a seed draws the paper's values, which can also be given by name") {
  for (const std::string family : {"biased_leduc", "sheriff", "goofspiel"}) {
    const std::vector<Row> rows = Reference(family);
    for (const Row& row : std::span(rows).subspan(1)) {
      const std::string seeded = fmt::format("{}:seed={}", family, row[0]);
      const std::vector<NamedValue> drawn = DrawnValues(ParseBuiltin(seeded));
      REQUIRE(drawn.size() == row.size() - 1);
      std::string named = family + ":";
      for (size_t i = 1; i < row.size(); ++i) {
        CHECK(drawn[i - 1].name == rows[0][i]);
        CHECK(drawn[i - 1].value == std::stod(row[i]));
        named += fmt::format("{}={},", rows[0][i], row[i]);
      }
      if (row[0] == "3") CHECK(Fingerprint(Build(named)) == Fingerprint(Build(seeded)));
    }
  }
}

TEST_CASE("params are canonical") {
  CHECK(ParseBuiltin("kuhn").params == "players=2");
  CHECK(ParseBuiltin("leduc:ranks=4,players=3,raises=2").params == "players=3");
  CHECK(ParseBuiltin("leduc:ranks=4").params == "players=2;ranks=4");
  CHECK(ParseBuiltin("biased_shapley:eta=+.250").params == "eta=0.25");
  CHECK(ParseBuiltin("goofspiel:cards=5").params == "seed=0");
  CHECK(ParseBuiltin("biased_leduc:seed=4,beta=1.0").params == "beta=1");
  CHECK(ParseBuiltin("sheriff:seed=4;item_value=2").params == "item_value=2;seed=4");
  CHECK(ParseBuiltin("random_matrix: seed = 01, zero_sum=True;actions=4X2,").params ==
        "actions=4x2;zero_sum=true;seed=1");
  CHECK(ParseBuiltin("goofspiel:cards=3", std::vector<uint64_t>{7, 9})[1].params ==
        "cards=3;seed=9");
}

TEST_CASE("bad names and values are refused with the choices") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"ledux", "kuhn, leduc, biased_leduc"},
      {"kuhn:seed=1", "unknown parameter 'seed'; choose from players"},
      {"kuhn:players=1", "an integer from 2 to 12"},
      {"kuhn:players=2.5", "not '2.5'"},
      {"kuhn:3", "expected key=value"},
      {"kuhn:players=2,players=3", "given twice"},
      {"biased_leduc:beta=nan", "a number from 0"},
      {"biased_leduc:seed=-1", "seed must be"},
      {"goofspiel:prize6=1", "has no prize6"},
      {"random_matrix:actions=3x", "such as 3x3"},
      {"random_matrix:zero_sum=maybe", "true or false"},
      {"random_matrix:actions=100000x100000", "too large"},
      {"random_tree:depth=24", "too large"},
      {"leduc:players=4,ranks=2", "deck is too small"},
      {"battleship:width=1,height=1", "no room"},
      {"battleship:width=4,height=4", "too large"},
      {"liars_dice:sides=10", "too large"},
      {"leduc:players=9", "too large"}};
  for (const auto& [spec, cause] : cases) {
    const std::string message = Refusal(spec);
    CHECK_MESSAGE(message.find(cause) != std::string::npos, message);
  }
  CHECK(Refusal("kuhn", {1}).ends_with("takes no seeds"));
  CHECK(Refusal("biased_leduc:beta=0.3", {1}).ends_with("takes no seeds"));
  CHECK(Refusal("sheriff:seed=1", {1}).ends_with("not both"));
}

TEST_CASE("zero-sum games sum to zero, and biased Leduc at beta = 1 is Leduc") {
  for (const char* spec :
       {"kuhn:players=3", "leduc", "stacked_matrix", "random_matrix:actions=2x3x4,zero_sum=true",
        "random_tree:players=3,zero_sum=true,ties=true"}) {
    const Game game = Build(spec);
    double worst = 0;
    for (auto at = game.payoffs.begin(); at != game.payoffs.end(); at += std::ssize(game.players)) {
      worst = std::max(worst, std::abs(std::accumulate(at, at + std::ssize(game.players), 0.0)));
    }
    CHECK(worst == 0);
  }
  CHECK(Fingerprint(Build("biased_leduc:beta=1")) == Fingerprint(Build("leduc")));
}

TEST_CASE("a random tree has far fewer sequences than terminals") {
  const Game game = Build("random_tree:depth=8,signals=4");
  CHECK(game.terminals() == 16 * 6561);
  for (const Player& player : game.players) CHECK(player.sequences * 25 < game.terminals());
}

TEST_CASE("a game whose payoffs another thread works out is the same game") {
  const uint64_t alone = Fingerprint(Build("leduc:ranks=7"));
  WithThreads(0, [&] { CHECK(Fingerprint(Build("leduc:ranks=7")) == alone); });
}

TEST_CASE("payoffs that come later must be all the payoffs, and valid") {
  const auto build = [](bool first_is_paid, std::vector<double> payoffs) {
    GameBuilder builder("", {"one"});
    builder.Decision(0, builder.AddInfoset(0, "", std::vector<std::string_view>{"a", "b"}));
    first_is_paid ? builder.Terminal(std::vector{1.0}) : builder.UnpaidTerminal();
    builder.UnpaidTerminal();
    builder.Pay(std::move(payoffs));
    return std::move(builder).Finish();
  };
  CHECK(build(false, {-1, 2}).players[0].payoff_range() == 3);
  CHECK_THROWS_AS(build(false, {1}), InputError);
  CHECK_THROWS_AS(build(false, {1, std::nan("")}), InputError);
  CHECK_THROWS_AS(build(true, {1, 2}), InputError);
}

TEST_CASE("a long centipede needs no deep stack") {
  CHECK(Build("centipede:length=200000").terminals() == 200001);
}

}  // namespace
}  // namespace nearnash
