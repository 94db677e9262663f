#include "io/store/format_1.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "engine/game/stakes.h"
#include "io/store/reader.h"
#include "nearnash/error.h"
#include "nearnash/load.h"

namespace nearnash::store {

namespace {

InstanceFacts FactsWithStakes(const Reader& reader, size_t i) {
  InstanceFacts facts = reader.header().facts[i];
  // The families of that time have no penalties, so their stakes are their payoff ranges.
  if (!IsFile(reader.header().grid.instances[i])) return facts;
  const Instance instance = reader.ReadInstance(i);
  try {
    const Game game = LoadGame(instance);
    if (Fingerprint(game) == facts.fingerprint) facts.stakes = Stakes(game);
  } catch (const InputError&) {
    return facts;  // A table that is now in doubt must not shut the whole file; it keeps its
                   // ranges.
  }
  return facts;
}

}  // namespace

FactsList WithStakes(const Reader& reader) {
  FactsList facts;
  for (size_t i = 0; i < reader.header().instances(); ++i) facts.Add(FactsWithStakes(reader, i));
  return facts;
}

void EstimateCosts(const Grid& grid, Records& records) {
  const size_t solvers = grid.solvers.size();
  std::vector<double> shared;
  for (const RunRecord& run : records.runs) shared.push_back(run.cost.cpu_seconds);
  for (const Trajectory& members : Trajectories(grid.solvers)) {
    const double share_alone = ShareAlone(grid.solvers[members[0]], members.size());
    for (size_t first = 0; first < records.runs.size(); first += solvers) {
      for (const size_t s : members) {
        // Those that ran together have the very same time. One that was added later does not.
        const auto together = std::ranges::count_if(
            members, [&](size_t other) { return shared[first + other] == shared[first + s]; });
        records.runs[first + s].cost.cpu_seconds *= static_cast<double>(together) * share_alone;
      }
    }
  }

  const std::vector<uint64_t>& checkpoints = grid.checkpoints;
  records.seconds.assign(records.runs.size() * checkpoints.size(), NAN);
  for (size_t r = 0; r < records.runs.size(); ++r) {
    const RunRecord& run = records.runs[r];
    for (size_t k = 0; k < run.checkpoints; ++k) {
      records.seconds[r * checkpoints.size() + k] =
          run.cost.cpu_seconds * static_cast<double>(checkpoints[k]) /
          static_cast<double>(checkpoints[run.checkpoints - 1]);
    }
  }
}

bool CouldBeRecorded(const Header& header, size_t instance, const Records& records, size_t run) {
  const RunRecord& record = records.runs[run];
  if (record.checkpoints == 0) return true;
  const auto own = [&](Column column) {
    return std::span(records.columns.at(column))
        .subspan(run * header.checkpoints(), record.checkpoints);
  };
  // The best average is the first with the smallest C1.
  const auto c1 = own(Column::kC1);
  const InstanceFacts facts = header.facts[instance];
  if (facts.packed_size > 0 && record.best_checkpoint != std::ranges::min_element(c1) - c1.begin())
    return false;
  if (record.finished && record.target.empty()) return false;
  // A regret bound includes an allowance for rounding, unless the payoffs hardly differ.
  const bool flat = !std::isnormal(std::ranges::max(facts.payoff_ranges) * DBL_EPSILON);
  return flat || std::ranges::count(own(Column::kRegretBound), 0.0) == 0;
}

bool CouldBeProfile(std::span<const double> packed) {
  // Each infoset's probabilities sum to 1, but for rounding far below this.
  constexpr double kTolerance = 1e-6;
  if (packed.empty()) return true;
  const long double sum = std::accumulate(packed.begin(), packed.end(), 0.0L);
  return sum > 1 - kTolerance && std::abs(sum - std::round(sum)) < kTolerance;
}

}  // namespace nearnash::store
