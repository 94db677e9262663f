#include "engine/game/stakes.h"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "engine/base/hash.h"
#include "engine/families/builtin.h"
#include "engine/families/tree.h"
#include "nearnash/game_builder.h"
#include "tests/support/penalties.h"

namespace nearnash {
namespace {

using doctest::Approx;
using Cell = std::array<double, 2>;

Game Square(int actions, const std::function<Cell(int, int)>& cell) {
  std::vector<double> payoffs;
  for (int at = 0; at < actions * actions; ++at) {
    for (const double payoff : cell(at / actions, at % actions)) payoffs.push_back(payoff);
  }
  return MatrixGame("", {"", ""}, {2, std::vector<std::string>(actions)}, std::move(payoffs));
}

// In [0, 1).
double CellNoise(uint64_t seed, int row, int column) {
  return static_cast<double>(Mix(Mix(Mix(0, seed), row), column) >> 11) * 0x1p-53;
}

Cell ZeroSum(double payoff) { return {payoff, -payoff}; }

// The stakes are those of payoffs that lie within a range of 1. They are far smaller only where a
// few payoffs happen to lie close together, which makes the others look like penalties.
void CheckOrdinaryStakes(int actions, const std::function<Cell(uint64_t, int, int)>& cell) {
  int small = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    for (const double stakes : Stakes(Square(actions, std::bind_front(cell, seed)))) {
      CHECK(stakes <= 1);
      small += stakes < 0.1 ? 1 : 0;
    }
  }
  CHECK(small <= 8);
}

TEST_CASE("in ordinary games the stakes are the payoff range") {
  for (const std::string spec :
       {"kuhn", "kuhn:players=3", "leduc", "biased_leduc", "goofspiel:cards=4", "sheriff",
        "biased_shapley", "random_matrix:actions=50x50", "random_tree", "stacked_matrix"}) {
    CAPTURE(spec);
    const Game game = BuildBuiltin(ParseBuiltin(spec));
    const std::vector<double> stakes = Stakes(game);
    for (size_t i = 0; i < stakes.size(); ++i) CHECK(stakes[i] == game.players[i].payoff_range());
  }
}

TEST_CASE("dominated actions, scales and shifts do not loosen the stakes") {
  size_t players = 0;
  size_t unchanged = 0;
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    const auto [plain, penalised, ranges] = testing::RandomPenalisedGame(seed);
    const std::vector<double> stakes = Stakes(penalised);
    for (size_t i = 0; i < stakes.size(); ++i) {
      if (plain.players[i].payoff_range() == 0) continue;
      CHECK(stakes[i] <= 1.001 * ranges[i]);
      CHECK(stakes[i] > 0);
      ++players;
      unchanged += stakes[i] > 0.999 * ranges[i] ? 1 : 0;
    }
  }
  CHECK(unchanged > players * 97 / 100);
}

TEST_CASE("penalties of many sizes, on most terminals, that are the opponent's windfall") {
  CheckOrdinaryStakes(14, [](uint64_t seed, int row, int column) {
    const auto penalty = [&](int action, uint64_t side) {
      return action < 4 ? 0 : std::pow(10, action - 1) * (1 + CellNoise(side, row, column));
    };
    return ZeroSum(CellNoise(seed, row, column) - penalty(row, 1000) + penalty(column, 1001));
  });
}

TEST_CASE("a trap that is not dominated, and a crash that hurts both") {
  CheckOrdinaryStakes(10, [](uint64_t seed, int row, int column) {
    if (row > 0) return ZeroSum(CellNoise(seed, row, column));
    return ZeroSum(column == 3 ? -1e9 : 1);
  });
  CheckOrdinaryStakes(10, [](uint64_t seed, int row, int column) {
    if (row == column) return Cell{-1e9, -1e9};
    return Cell{CellNoise(seed, row, column), CellNoise(~seed, row, column)};
  });
}

TEST_CASE("a ladder of doubling penalties, and a cost that no choice avoids") {
  // In a zero-sum game without a saddle point, every response gains something.
  const auto cycle = [](uint64_t seed, int row, int column) {
    return (row + 4 - column) % 3 - 1 + CellNoise(seed, row, column) / 2;
  };
  for (uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const Game ladder = Square(33, [&](int row, int column) {
      const auto payoff = [&](int own, double sign) {
        return own < 3 ? sign * cycle(seed, row, column % 3) : -std::exp2(own - 2);
      };
      return Cell{payoff(row, 1), payoff(column, -1)};
    });
    const Game imposed = Square(3, [&](int row, int column) {
      const double payoff = cycle(seed, row, column);
      return Cell{payoff - 1e9 * column, -payoff - 1e9 * row};
    });
    const Game settled = Square(33, [&](int row, int column) {
      const auto payoff = [](int own) { return own < 3 ? -own / 2.0 : -std::exp2(own - 2); };
      return Cell{payoff(row), payoff(column)};
    });
    for (const Game* game : {&ladder, &imposed, &settled}) {
      for (const double stakes : Stakes(*game)) CHECK((stakes > 0.1 && stakes <= 20));
    }
  }
}

// Two bidders with private values in [0, 1), and as many bids as values. The winner pays its bid.
Game FirstPriceAuction(size_t grades) {
  const games::NumberedActions names(grades, 0);
  games::Tree tree({}, games::NumberedPlayers(2));
  tree.Chance("", names.all());
  for (size_t first = 0; first < grades; ++first) {
    tree.Chance("", names.all());
    for (size_t second = 0; second < grades; ++second) {
      tree.Decide(0, names[first], names.all());
      for (size_t bid = 0; bid < grades; ++bid) {
        tree.Decide(1, names[second], names.all());
        for (size_t reply = 0; reply < grades; ++reply) {
          const double share = bid == reply ? 0.5 : bid > reply ? 1 : 0;
          const auto profit = [&](double value, double paid) { return (value - paid) / grades; };
          tree.Pay(Cell{share * profit(first, bid), (1 - share) * profit(second, reply)});
        }
      }
    }
  }
  return std::move(tree).Finish();
}

TEST_CASE("an auction keeps much of its range though its responses nearly settle") {
  for (const size_t grades : {15, 18}) {
    CAPTURE(grades);
    const Game game = FirstPriceAuction(grades);
    for (const double stakes : Stakes(game)) CHECK(stakes > game.players[0].payoff_range() / 16);
  }
}

TEST_CASE("a forbidden move beside an imposed cost does not pass for an auction") {
  for (const double cost : {2e4, 1e9}) {
    const games::NumberedActions two(2, 0), three(3, 0);
    games::Tree tree({}, games::NumberedPlayers(2));
    tree.Decide(0, "", three.all());
    for (int row = 0; row < 3; ++row) {
      tree.Decide(1, "", three.all());
      for (int column = 0; column < 3; ++column) {
        const Cell cell = {row == 2 ? -cost : (row == column) * (2.0 - row),
                           column == 2 ? -cost : 1.0 * (row + column == 1)};
        tree.Chance("", two.all());
        tree.Pay(cell);
        tree.Pay(Cell{cell[0] - cost, cell[1] - cost});
      }
    }
    for (const double stakes : Stakes(std::move(tree).Finish()))
      CHECK(stakes <= std::max(2048.0, 1e-5 * cost));
  }
}

TEST_CASE("responses that differ only after an unlikely event leave the target above rounding") {
  // Chance pays 1 or -1. Once in 1e12 plays, a game of matching pennies follows instead.
  const games::NumberedActions two(2, 0), three(3, 0);
  games::Tree tree({}, games::NumberedPlayers(2));
  for (const size_t player : {0, 1}) {  // Each can first throw the game away.
    tree.Decide(player, "start", two.all());
    tree.Pay(player == 0 ? Cell{-4, 0} : Cell{0, -4});
  }
  tree.Chance("", three.all(), std::vector{1.0, 1.0, 2e-12});
  tree.Pay(Cell{1, -1});
  tree.Pay(Cell{-1, 1});
  tree.Decide(0, "", two.all());
  for (const Cell row : {Cell{1, -1}, Cell{-1, 0.5}}) {
    tree.Decide(1, "", two.all());
    for (const double payoff : row) tree.Pay(Cell{payoff, -payoff});
  }
  for (const double stakes : Stakes(std::move(tree).Finish())) CHECK(stakes > 1e-6);
}

TEST_CASE("large payoffs that are fought over count in full") {
  const Game pennies =
      Square(2, [](int row, int column) { return ZeroSum((row == column ? 1e9 : -1e9) + row); });
  CHECK(Stakes(pennies) == std::vector{2e9 + 1, 2e9 + 1});
}

TEST_CASE("players with two payoffs, or one") {
  CHECK(Stakes(Square(3, [](int row, int) {
          return Cell{row == 0 ? 1e12 : 0, 7};
        })) == std::vector{1e12, 0.0});
}

TEST_CASE("payoffs that differ by rounding alone set no scale") {
  const Game game = Square(3, [](int row, int) {
    return Cell{std::array{0.0, -5e-17, -2.0}[row]};
  });
  CHECK(Stakes(game)[0] == 2);
}

TEST_CASE("a huge payoff counts as far as chance lets it happen") {
  for (const double prize : {1e12, -1e12}) {
    GameBuilder builder("", {""});
    const std::array<std::string_view, 2> two{"a", "b"};
    builder.Decision(0, builder.AddInfoset(0, "", two));
    builder.Terminal(std::array{0.0});
    builder.Chance(builder.AddChanceInfoset("", two, std::array{1e-12, 1 - 1e-12}));
    builder.Terminal(std::array{prize});
    builder.Terminal(std::array{0.0});
    CHECK(Stakes(std::move(builder).Finish())[0] == Approx(2).epsilon(0.6));
  }
}

}  // namespace
}  // namespace nearnash
