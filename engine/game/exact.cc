#include "engine/game/exact.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "engine/base/huge_pages.h"

namespace nearnash {
namespace {

// The first convergent of the continued fraction that rounds to p, else p's shortest decimal.
Rational SimpleFraction(double p) {
  constexpr double kLargestDenominator = 1e9;
  double top = 1, bottom = 0, earlier_top = 0, earlier_bottom = 1;
  for (double rest = p; std::isfinite(rest); rest = 1 / (rest - std::floor(rest))) {
    earlier_top = std::exchange(top, std::floor(rest) * top + earlier_top);
    earlier_bottom = std::exchange(bottom, std::floor(rest) * bottom + earlier_bottom);
    if (bottom > kLargestDenominator) break;
    if (top / bottom == p) return {static_cast<int64_t>(top), static_cast<int64_t>(bottom)};
  }
  return Rational(p);
}

// Takes the doubles at their exact values, and shares what their sum lacks of 1 in proportion to
// their last places. If any distribution rounds to these doubles, this one does.
void SpreadShortfall(std::span<const double> given, std::span<Rational> exact) {
  std::vector<Rational> places(given.size());
  Rational shortfall = 1;
  Rational all_places;
  for (size_t a = 0; a < given.size(); ++a) {
    if (given[a] > 0) places[a] = Rational::Binary(given[a] - std::nextafter(given[a], 0.0));
    exact[a] = Rational::Binary(given[a]);
    shortfall -= exact[a];
    all_places += places[a];
  }
  // Each is cut to a decimal of some 34 digits, and the largest makes up for that.
  Rational left = 1;
  for (size_t a = 0; a < given.size(); ++a) {
    const Rational leading(given[a]);
    const Rational trailing = exact[a] + shortfall * places[a] / all_places - leading;
    left -= exact[a] = leading + Rational(trailing.ToDouble());
  }
  exact[std::ranges::max_element(given) - given.begin()] += left;
}

std::vector<Rational> ExactProbabilities(const Game& game) {
  std::vector<Rational> exact(game.probabilities.size(), 1);
  for (const Infoset& move : game.chance.infosets) {
    const auto given = std::span(game.probabilities).subspan(move.first, move.actions);
    const auto own = std::span(exact).subspan(move.first, move.actions);
    Rational total;
    // A long sum shows that the denominators are unrelated, so that it will not come to 1.
    for (size_t a = 0; a < own.size() && total.bits() < 256; ++a) {
      total += own[a] = SimpleFraction(given[a]);
    }
    if (total != 1) SpreadShortfall(given, own);
  }
  return exact;
}

}  // namespace

std::shared_ptr<const ExactNumbers> ExactNumbersOf(const Game& game) {
  if (game.exact) return game.exact;
  auto numbers = std::make_shared<ExactNumbers>();
  numbers->probabilities = ExactProbabilities(game);
  numbers->payoffs = HugeVector<Rational>(game.payoffs.size());
  const size_t n = game.players.size();
  for (size_t i = 0; i < n; ++i) {
    const Rational offset(game.players[i].offset);
    for (size_t at = i; at < game.payoffs.size(); at += n) {
      numbers->payoffs[at] = Rational(game.payoffs[at]) + offset;
    }
  }
  return numbers;
}

ExactProfile ExactUniformProfile(const Game& game) {
  ExactProfile profile;
  for (const Player& player : game.players) profile.emplace_back(player.sequences, 1);
  return profile;
}

ExactProfile ToExact(const Profile& profile) {
  ExactProfile exact;
  for (const auto& strategy : profile) exact.emplace_back(strategy.begin(), strategy.end());
  return exact;
}

}  // namespace nearnash
