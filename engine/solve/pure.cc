#include "engine/solve/pure.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "engine/game/treeplex.h"

namespace nearnash::solve {
namespace {

using Side = SequenceForm::Side;

constexpr size_t kResponseRounds = 6;
constexpr double kLowest = std::numeric_limits<double>::lowest();

// Returns whether the strategy changed. An action that is still among the best is kept, so that an
// infoset which play has left keeps its answer to the play that reached it.
bool Respond(const Side& side, std::vector<double> values, std::vector<double>& strategy,
             Random* ties) {
  BestResponse(side.infosets, values, side.copies);
  bool changed = false;
  for (const Infoset& infoset : side.infosets) {
    const auto own = std::span(values).subspan(infoset.first, infoset.actions);
    const auto played = std::span(strategy).subspan(infoset.first, infoset.actions);
    const auto pure = std::ranges::find(played, 1);
    if (pure != played.end() && own[pure - played.begin()] == std::ranges::max(own)) continue;
    PlayBest(infoset, values, strategy, ties);
    changed = true;
  }
  return changed;
}

// The players take turns to best-respond, from uniform play, until none of them changes.
std::optional<Profile> SettledResponses(const SequenceForm& form, Random* ties, Monitor& monitor) {
  Profile profile = StrategiesOf(form.sides, Ones(form));
  RealizationPlans plans = PlansOf(form.sides, profile);
  size_t content = 0;  // The players in a row whose strategies are best responses.
  for (size_t turn = 0; turn < kResponseRounds * form.players(); ++turn) {
    const size_t i = turn % form.players();
    const Side& side = form.sides[i];
    if (!side.infosets.empty() && Respond(side, Gradient(form, i, plans), profile[i], ties)) {
      plans[i] = RealizationPlan<double>(side.infosets, profile[i]);
      content = 0;
    }
    if (++content == form.players()) return profile;
    if (monitor.Stopped()) break;
  }
  return std::nullopt;
}

// Strikes out the terminals at which the player could do better.
void StrikeImprovable(const SequenceForm& form, const Side& side, std::vector<uint8_t>& struck) {
  std::vector<Index> line(form.terminals(), 0);  // Numbers the others' combinations of actions.
  for (const Side& other : form.sides) {
    if (&other == &side || other.infosets.empty()) continue;
    const Index actions = other.infosets[0].actions;
    for (size_t z = 0; z < line.size(); ++z) line[z] = line[z] * actions + other.last[z] - 1;
  }
  std::vector<double> best(line.size() / side.infosets[0].actions, kLowest);
  for (size_t z = 0; z < line.size(); ++z) best[line[z]] = std::max(best[line[z]], side.payoffs[z]);
  for (size_t z = 0; z < line.size(); ++z) struck[z] |= side.payoffs[z] < best[line[z]] ? 1 : 0;
}

double Welfare(const SequenceForm& form, size_t z) {
  double welfare = 0;
  for (const Side& side : form.sides) {
    if (side.span.width() > 0) welfare += (side.payoffs[z] - side.span.low) / side.span.width();
  }
  return welfare;
}

std::optional<Profile> BestStableCell(const SequenceForm& form, Random* ties) {
  std::vector<uint8_t> struck(form.terminals());
  for (const Side& side : form.sides) {
    if (!side.infosets.empty()) StrikeImprovable(form, side, struck);
  }
  std::optional<size_t> chosen;
  double highest = kLowest;
  for (size_t z = 0; z < struck.size(); ++z) {
    if (struck[z] != 0) continue;
    const double merit = ties != nullptr ? ties->Uniform(0, 1) : Welfare(form, z);
    if (merit > highest) chosen = z;
    highest = std::max(highest, merit);
  }
  if (!chosen) return std::nullopt;
  Profile profile = Ones(form);
  for (size_t i = 0; i < profile.size(); ++i) {
    std::fill(profile[i].begin() + 1, profile[i].end(), 0);
    profile[i][form.sides[i].last[*chosen]] = 1;
  }
  return profile;
}

}  // namespace

void PlayBest(const Infoset& infoset, std::span<const double> merits, std::span<double> strategy,
              Random* ties) {
  Index best = infoset.first;
  int equals = 1;
  for (Index s = best + 1; s < infoset.first + infoset.actions; ++s) {
    if (merits[s] > merits[best]) {
      best = s;
      equals = 1;
    } else if (ties != nullptr && merits[s] == merits[best] && ties->Uniform(0, ++equals) < 1) {
      best = s;
    }
  }
  std::ranges::fill(strategy.subspan(infoset.first, infoset.actions), 0);
  strategy[best] = 1;
}

SequenceWeights Ones(const SequenceForm& form) {
  Profile profile(form.players());
  for (size_t i = 0; i < profile.size(); ++i) profile[i].assign(form.sides[i].sequences(), 1);
  return profile;
}

// Every cell has a terminal, so if they are as many, each has exactly one.
bool IsMatrix(const SequenceForm& form) {
  double cells = 1;
  for (const Side& side : form.sides) {
    if (side.infosets.size() > 1) return false;
    if (side.infosets.empty()) continue;
    if (side.copies[0] != 1 || std::ranges::count(side.last, 0) > 0) return false;
    cells *= side.infosets[0].actions;
  }
  return cells == static_cast<double>(form.terminals());
}

double ShareOfRange(const Side& side, size_t terminal) {
  const double range = side.highest - side.lowest;
  return range > 0 ? (side.payoffs[terminal] - side.lowest) / range : 0;
}

bool IsConstantSum(const SequenceForm& form) {
  constexpr double kSlack = 1e-9;  // Payoffs that are typed with ten digits pass.
  if (Movers(form) != 2) return false;
  for (size_t z = 0; z < form.terminals(); ++z) {
    double sum = 0;
    for (const Side& side : form.sides) sum += side.infosets.empty() ? 0 : ShareOfRange(side, z);
    if (std::abs(sum - 1) > kSlack) return false;
  }
  return true;
}

std::optional<Profile> PureEquilibrium(const SequenceForm& form, Random* ties, Monitor& monitor) {
  return IsMatrix(form) ? BestStableCell(form, ties) : SettledResponses(form, ties, monitor);
}

}  // namespace nearnash::solve
