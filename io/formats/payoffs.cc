#include "io/formats/payoffs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/error.h"
#include "engine/game_builder.h"
#include "engine/limits.h"

namespace nearnash::formats {

double Rounder::Round(size_t player, const Rational& payoff) {
  Side& side = sides_[player];
  if (side.centred) return (payoff - side.first).ToDouble();
  const double value = payoff.ToDouble();
  if (std::abs(value) > kMaxPayoff) {
    throw InputError(fmt::format("a payoff is too large: the limit is ±{}", kMaxPayoff));
  }
  if (!side.seen) side = {.seen = true, .lowest = value, .highest = value, .first = payoff};
  side.lowest = std::min(side.lowest, value);
  side.highest = std::max(side.highest, value);
  side.whole = side.whole && payoff.is_small_integer();
  return value;
}

bool Rounder::Centre() {
  const auto far = [](const Side& side) { return NeedsCentring(side.lowest, side.highest); };
  second_ = std::ranges::any_of(sides_, [&](const Side& side) { return far(side) && !side.whole; });
  for (Side& side : sides_) side.centred = second_ && far(side);
  return second_;
}

std::vector<double> Rounder::offsets() const {
  std::vector<double> offsets;
  if (!second_) return offsets;
  for (const Side& side : sides_) offsets.push_back(side.centred ? side.first.ToDouble() : 0);
  return offsets;
}

void Rounder::Complete(Game& game, ExactNumbers numbers) const {
  for (size_t i = 0; i < sides_.size(); ++i) {
    if (!sides_[i].centred) continue;
    Player& player = game.players[i];
    player.offset_rest = (sides_[i].first - Rational::Binary(player.offset)).ToDouble();
  }
  if (exact_) game.exact = std::make_shared<const ExactNumbers>(std::move(numbers));
}

size_t Matrix::profiles() const {
  std::vector<size_t> counts(actions.size());
  std::ranges::transform(actions, counts.begin(), [](const auto& own) { return own.size(); });
  return CountProfiles(counts);
}

void Matrix::Allocate(Rounder& rounder) {
  rounder.Start(players.size());
  payoffs.resize(profiles() * players.size());
  if (rounder.keeps_exact()) exact_payoffs.resize(payoffs.size());
}

void Matrix::Set(Rounder& rounder, size_t profile, size_t player, const Rational& payoff) {
  const size_t at = profile * players.size() + player;
  payoffs[at] = rounder.Round(player, payoff);
  if (rounder.keeps_exact()) exact_payoffs[at] = payoff;
}

Game Matrix::Finish(const Rounder& rounder) && {
  Game game = MatrixGame(std::move(title), players, actions, std::move(payoffs), rounder.offsets());
  game.comment = std::move(comment);
  rounder.Complete(game, {.probabilities = {1}, .payoffs = std::move(exact_payoffs)});
  return game;
}

std::vector<std::string> NumberedLabels(size_t count) {
  std::vector<std::string> labels(count);
  for (size_t a = 0; a < count; ++a) labels[a] = fmt::to_string(a + 1);
  return labels;
}

}  // namespace nearnash::formats
