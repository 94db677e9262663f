#include "engine/learn/measures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/base/suggest.h"
#include "engine/base/text.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

constexpr std::array<std::string_view, kMeasureCount> kNames = {
    "c1",      "gap",           "c0",          "c0_shifted",  "c_md",           "aligned",
    "pinsker", "recovered_gap", "current_gap", "regret_norm", "external_regret"};

// Each measure is described by the first column that it records.
const ColumnInfo& Headline(Measure measure) {
  return *std::ranges::find(Columns(), measure, &ColumnInfo::measure);
}

}  // namespace

Measures Measures::Parse(std::string_view list) {
  Measures measures;
  for (const std::string_view name : Split(list, ',')) {
    const auto* const known = std::ranges::find(kNames, name);
    if (name == "all") {
      measures.bits_.set();
    } else if (known != kNames.end()) {
      measures.bits_.set(known - kNames.begin());
    } else {
      throw InputError(fmt::format("unknown measure '{}'{}; the choices are all, {}", name,
                                   DidYouMean(name, kNames), fmt::join(kNames, ", ")));
    }
  }
  return measures;
}

std::string Measures::ToString() const {
  std::vector<std::string_view> names;
  for (size_t m = 0; m < kMeasureCount; ++m) {
    if (bits_[m]) names.push_back(kNames[m]);
  }
  return fmt::format("{}", fmt::join(names, ","));
}

const std::array<ColumnInfo, kColumnCount>& Columns() {
  using C = Column;
  using M = Measure;
  static const std::array<ColumnInfo, kColumnCount> columns = {{
      {C::kGap, "gap", M::kGap, false, "the exact NashGap: the largest gain of any player"},
      {C::kNashConv, "nashconv", M::kGap, false, "the sum of the players' gains"},
      {C::kC1, "c1", M::kC1, false, "the certificate with a best-response comparator term"},
      {C::kC0, "c0", M::kC0, false, "the certificate that needs no tree pass"},
      {C::kC0Shifted, "c0_shifted", M::kC0Shifted, false, "C0 with the best shift of the payoffs"},
      {C::kCMd, "c_md", M::kCMd, false,
       "the certificate with the largest payoff times the imbalance"},
      {C::kAligned, "aligned", M::kAligned, false,
       "C_MD with regrets taken at each round's full profile"},
      {C::kPinsker, "pinsker", M::kPinsker, false,
       "regret plus a KL term; a bound only for two players with simultaneous updates"},
      {C::kRecoveredGap, "recovered_gap", M::kRecoveredGap, false,
       "the exact NashGap, recovered from the logged sums"},
      {C::kRegretBound, "regret_bound", M::kC1, false,
       "the largest regret bound of any player; not a bound on the gap"},
      {C::kCurrentGap, "current_gap", M::kCurrentGap, false,
       "the NashGap of the profile that the learners play next"},
      {C::kCurrentNashConv, "current_nashconv", M::kCurrentGap, false,
       "the NashConv of the profile that the learners play next"},
      {C::kPlayerGain, "player_gain", M::kGap, true, "the player's gain from a best response"},
      {C::kPlayerRegret, "player_regret", M::kC1, true, "the player's regret bound"},
      {C::kPlayerCorrection, "player_correction", M::kC1, true,
       "the player's value correction, which may be negative"},
      {C::kPlayerC1Term, "player_c1_term", M::kC1, true, "the player's comparator term in C1"},
      {C::kPlayerC0Term, "player_c0_term", M::kC0, true, "the player's last term in C0"},
      {C::kPlayerC0ShiftedTerm, "player_c0_shifted_term", M::kC0Shifted, true,
       "the player's last term in shifted C0"},
      {C::kPlayerCMdTerm, "player_c_md_term", M::kCMd, true, "the player's coalition term in C_MD"},
      {C::kPlayerAligned, "player_aligned", M::kAligned, true, "the player's aligned bound"},
      {C::kPlayerPinsker, "player_pinsker", M::kPinsker, true,
       "the player's regret bound plus the KL term"},
      {C::kPlayerRegretNorm, "player_regret_norm", M::kRegretNorm, true,
       "the Euclidean norm of the positive part of the learner's own regret vectors"},
      {C::kPlayerExternalRegret, "player_external_regret", M::kExternalRegret, true,
       "the player's true external regret along the full profiles, with weights that average 1; "
       "not divided by the iterations"},
  }};
  return columns;
}

const ColumnInfo& Info(Column column) { return Columns()[static_cast<size_t>(column)]; }

std::string_view Name(Measure measure) { return kNames[static_cast<size_t>(measure)]; }

std::string_view Description(Measure measure) { return Headline(measure).description; }

bool IsBound(Column column, const Solver& solver, size_t players) {
  if (!solver.dynamics.rule) return column == Column::kC1;
  switch (column) {
    case Column::kC1:
    case Column::kC0:
    case Column::kC0Shifted:
    case Column::kCMd:
    case Column::kAligned:
      return true;
    case Column::kPinsker:
      return players == 2 && !solver.dynamics.alternating;
    default:
      return false;
  }
}

RowLayout::RowLayout(const Measures& measures, size_t players) {
  for (const ColumnInfo& info : Columns()) {
    if (!measures.Has(info.measure)) continue;
    const auto c = static_cast<size_t>(info.column);
    offset_[c] = size_;
    width_[c] = info.per_player ? players : 1;
    size_ += width_[c];
  }
}

}  // namespace nearnash
