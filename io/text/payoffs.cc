#include "io/text/payoffs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/huge_pages.h"
#include "engine/base/limits.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"

namespace nearnash::formats {
namespace {

void CheckRange(size_t player, double range) {
  constexpr double kLeastRange = 1e-290;
  if (range >= kLeastRange) return;
  throw InputError(
      fmt::format("the payoffs of player {} differ too little: a range that is not 0 "
                  "must be at least {}, so scale them up",
                  player + 1, kLeastRange));
}

}  // namespace

void CheckRanges(const Game& game) {
  for (size_t i = 0; i < game.players.size(); ++i) {
    if (const double range = game.players[i].payoff_range(); range > 0) CheckRange(i, range);
  }
}

void Rounder::Start(size_t players) {
  sides_.resize(players);
  long_bits_ = 0;
}

// Every terminal gets its own copy of an outcome, so a short file can ask for any amount of memory.
void Rounder::CountBits(const Rational& payoff) {
  constexpr size_t kFreeBits = 512;
  constexpr size_t kMostBits = 400'000'000;
  long_bits_ += std::max(payoff.bits(), kFreeBits) - kFreeBits;
  if (long_bits_ <= kMostBits) return;
  throw InputError(
      fmt::format("the payoffs are too long to keep exactly: the limit is {} bits over "
                  "all terminals, not counting the first {} of each payoff",
                  kMostBits, kFreeBits));
}

double Rounder::Round(size_t player, const Rational& payoff) {
  Side& side = sides_[player];
  if (exact_) CountBits(payoff);
  const double value = side.centred ? (payoff - side.first).ToDouble() : payoff.ToDouble();
  if (!side.centred && std::abs(value) > kMaxPayoff) {
    throw InputError(fmt::format("a payoff is too large: the limit is ±{}", kMaxPayoff));
  }
  if (!side.seen) side = {.seen = true, .lowest = value, .highest = value, .first = payoff};
  side.lowest = std::min(side.lowest, value);
  side.highest = std::max(side.highest, value);
  side.varies = side.varies || payoff != side.first;
  side.whole = side.whole && payoff.is_small_integer();
  return value;
}

bool Rounder::Centre() {
  const auto far = [](const Side& side) { return NeedsCentring(side.lowest, side.highest); };
  second_ = std::ranges::any_of(sides_, [&](const Side& side) { return far(side) && !side.whole; });
  for (Side& side : sides_) {
    side.centred = second_ && far(side);
    if (side.centred) side.lowest = side.highest = 0;
  }
  return second_;
}

void Rounder::CheckRanges(const Source& source) const {
  try {
    for (size_t i = 0; i < sides_.size(); ++i) {
      if (sides_[i].varies) CheckRange(i, sides_[i].highest - sides_[i].lowest);
    }
  } catch (const InputError& error) {
    source.Fail(1, error.what());
  }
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
  payoffs = HugeVector<double>(profiles() * players.size());
  if (rounder.keeps_exact()) exact_payoffs = HugeVector<Rational>(payoffs.size());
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
