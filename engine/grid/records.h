// What a grid has recorded of some consecutive instances, as it is read back.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/grid/sink.h"
#include "engine/learn/measures.h"
#include "nearnash/profile.h"

namespace nearnash {

struct RunRecord {
  bool assigned = true;  // False for a pair that belongs to another shard.
  bool finished = false;
  size_t checkpoints = 0;  // The leading ones that are recorded.
  Cost cost;
  Score verified;                         // Of the run's best average, once finished.
  std::string target;                     // The SIMD target.
  std::optional<size_t> best_checkpoint;  // Of the best average that is stored.
};

struct Records {
  std::vector<RunRecord> runs;  // [instance][solver]
  // [instance][solver][checkpoint], then [player] for a per-player column; NaN if not recorded.
  std::map<Column, std::vector<double>> columns;
  // [instance][solver][checkpoint]: the run's CPU time so far. Empty if the file has none.
  std::vector<double> seconds;
};

// A copy of `count` instances from `first`, out of the `total` that `whole` holds.
template <class Whole>
Records CutRecords(const Whole& whole, size_t total, size_t first, size_t count) {
  const auto cut = [&]<class T>(const std::vector<T>& all) {
    const size_t each = all.size() / total;
    return std::vector<T>(all.data() + first * each, all.data() + (first + count) * each);
  };
  Records part{.runs = cut(whole.runs), .seconds = cut(whole.seconds)};
  for (const auto& [column, values] : whole.columns) part.columns[column] = cut(values);
  return part;
}

}  // namespace nearnash
