#include "bench/structured_games.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "engine/base/hash.h"
#include "nearnash/game_builder.h"

namespace nearnash {
namespace {

using TwoChoices = std::array<int, 2>;
using TwoPayoffs = std::array<double, 2>;

// Each of two players learns its own type, and both choose at once.
Game SealedGame(TwoChoices types, TwoChoices actions,
                const std::function<TwoPayoffs(TwoChoices type, TwoChoices action)>& pay) {
  GameBuilder builder("", {"", ""});
  const auto decide = [&](size_t i, int type) {
    if (static_cast<size_t>(type) == builder.game().players[i].infosets.size()) {
      builder.AddInfoset(i, "", std::vector<std::string_view>(actions[i]));
    }
    builder.Decision(i, type);
  };
  const int deals = types[0] * types[1];
  if (deals > 1) {
    builder.Chance(builder.AddChanceInfoset("", std::vector<std::string_view>(deals),
                                            std::vector<double>(deals, 1.0 / deals)));
  }
  for (int deal = 0; deal < deals; ++deal) {
    const TwoChoices type = {deal / types[1], deal % types[1]};
    decide(0, type[0]);
    for (int a = 0; a < actions[0]; ++a) {
      decide(1, type[1]);
      for (int b = 0; b < actions[1]; ++b) builder.Terminal(pay(type, {a, b}));
    }
  }
  return std::move(builder).Finish();
}

// A fixed draw from [1, 2).
double Worth(int kind, int place) {
  return 1 + static_cast<double>(Mix(Mix(1, kind), place) >> 11) * 0x1p-53;
}

double WinShare(int own, int other) { return own > other ? 1 : own == other ? 0.5 : 0; }

// Both pay their bids, and the higher wins its private value.
Game AllPayAuction() {
  return SealedGame({20, 20}, {30, 30}, [](TwoChoices value, TwoChoices bid) {
    const auto payoff = [&](int i) {
      return (value[i] + 1) / 20.0 * WinShare(bid[i], bid[1 - i]) - bid[i] / 30.0;
    };
    return TwoPayoffs{payoff(0), payoff(1)};
  });
}

// A buyer and a seller with private values trade at the mean of their offers, if these cross.
Game DoubleAuction() {
  return SealedGame({20, 20}, {25, 25}, [](TwoChoices value, TwoChoices offer) {
    if (offer[0] < offer[1]) return TwoPayoffs{0, 0};
    const double price = (offer[0] + offer[1] + 1) / 50.0;
    return TwoPayoffs{(value[0] + 0.5) / 20 - price, price - (value[1] + 0.5) / 20};
  });
}

// Armies of 14 and 13 are spread over four fields of unequal worth.
Game Blotto() {
  std::array<std::vector<std::array<int, 4>>, 2> plans;
  for (int i = 0; i < 2; ++i) {
    const int army = 14 - i;
    for (int code = 0; code < 15 * 15 * 15; ++code) {
      const int a = code % 15, b = code / 15 % 15, c = code / 225;
      if (a + b + c <= army) plans[i].push_back({a, b, c, army - a - b - c});
    }
  }
  const TwoChoices counts = {static_cast<int>(plans[0].size()), static_cast<int>(plans[1].size())};
  return SealedGame({1, 1}, counts, [&](TwoChoices, TwoChoices plan) {
    double won = 0;
    for (int f = 0; f < 4; ++f)
      won += (f + 2) * WinShare(plans[0][plan[0]][f], plans[1][plan[1]][f]);
    return TwoPayoffs{won, -won};
  });
}

// A defender guards two of 30 targets against an attacker with one of 20 lists of priorities.
Game SecurityGame() {
  std::vector<TwoChoices> guards;
  for (int a = 0; a < 30; ++a) {
    for (int b = 0; b < a; ++b) guards.push_back({a, b});
  }
  return SealedGame({1, 20}, {static_cast<int>(guards.size()), 30},
                    [&](TwoChoices type, TwoChoices choice) {
                      const int target = choice[1];
                      if (std::ranges::count(guards[choice[0]], target) > 0)
                        return TwoPayoffs{1, -1};
                      return TwoPayoffs{-Worth(-1, target), Worth(type[1], target)};
                    });
}

// A guard walks seven steps either way round a ring of 12 sites. An intruder, who knows whether
// it needs one, two or three turns, picks a site and a turn, and is caught if the guard comes by.
Game PatrolGame() {
  constexpr int kSites = 12;
  constexpr int kSteps = 7;
  constexpr int kStarts = 6;
  return SealedGame({1, 3}, {kSites << kSteps, kSites * kStarts},
                    [](TwoChoices type, TwoChoices choice) {
                      const int target = choice[1] % kSites;
                      const int start = choice[1] / kSites;
                      int site = choice[0] >> kSteps;
                      for (int turn = 0; turn <= start + type[1]; ++turn) {
                        if (turn >= start && site == target) return TwoPayoffs{0, 0};
                        site = (site + (((choice[0] >> turn) & 1) == 1 ? 1 : kSites - 1)) % kSites;
                      }
                      return TwoPayoffs{-Worth(0, target), Worth(0, target)};
                    });
}

}  // namespace

std::vector<std::pair<std::string, std::function<Game()>>> StructuredGames() {
  return {{"all_pay", AllPayAuction},
          {"double_auction", DoubleAuction},
          {"blotto", Blotto},
          {"security", SecurityGame},
          {"patrol", PatrolGame}};
}

}  // namespace nearnash
