#include "io/formats/partial_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "io/formats/profiles.h"

namespace nearnash::formats {
namespace {

// Probabilities that are rounded to two places, such as thirds, may miss 1 by this much.
constexpr double kRoundedRest = 0.011;

ExactProfile ReadOneTable(const Source& source, const Game& game, TableOf kind) {
  std::vector<ExactProfile> tables = ReadProfileText(source, game, kind);
  if (tables.size() > 1)
    source.Fail(0, fmt::format("expected one profile, found {}", tables.size()));
  return std::move(tables[0]);
}

}  // namespace

Locks ReadLocks(const Source& source, const Game& game) {
  Locks locks = ReadOneTable(source, game, TableOf::kLocks);
  bool any = false;
  for (size_t i = 0; i < locks.size(); ++i) {
    const Player& player = game.players[i];
    for (size_t k = 0; k < player.infosets.size(); ++k) {
      const auto own =
          std::span(locks[i]).subspan(player.infosets[k].first, player.infosets[k].actions);
      size_t missing = 0;
      Rational total;
      for (const Rational& entry : own) {
        missing += entry < 0 ? 1 : 0;
        (total += std::max(entry, Rational(0))).CheckSize();
      }
      if (missing == own.size()) {
        std::ranges::fill(own, 0);
        continue;
      }
      const Rational rest = missing == 1 && total < 1 ? 1 - total : Rational(0);
      total += rest;
      if (total == 0 || (missing > 0 && std::abs(total.ToDouble() - 1) > kRoundedRest)) {
        source.Fail(
            0, fmt::format("the probabilities of player {} ({}) at infoset {} sum to {:g}; a lock "
                           "fixes a whole infoset, so give each of its {} actions a probability",
                           i + 1, player.name, player.infoset_numbers[k], total.ToDouble(),
                           own.size()));
      }
      for (Rational& entry : own) entry = (entry < 0 ? rest : entry) / total;
      any = true;
    }
  }
  if (!any) source.Fail(0, "no action has a probability, so nothing would be locked");
  return locks;
}

Profile ReadCounts(const Source& source, const Game& game) {
  Profile counts;
  const ExactProfile table = ReadOneTable(source, game, TableOf::kCounts);
  // An NE line leaves nothing out, so there a negative count is a mistake, which Qre refuses.
  const bool partial = table[0][0] < 0;
  for (const std::vector<Rational>& entries : table) {
    std::vector<double>& own = counts.emplace_back();
    for (const Rational& entry : entries)
      own.push_back(partial && entry < 0 ? 0 : entry.ToDouble());
  }
  return counts;
}

}  // namespace nearnash::formats
