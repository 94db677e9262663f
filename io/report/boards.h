// What a grid kept of its hold'em spots.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/holdem/kept.h"
#include "io/formats/spot_file.h"
#include "io/report/analysis.h"
#include "io/report/export.h"

namespace nearnash::reports {

// The selected answer to one instance.
struct KeptAnswer {
  std::shared_ptr<const SpotFile> file;
  holdem::KeptStrategies strategies;
  Score score;
  double exploitability;  // As a share of the pot.
  std::string solver;
  std::optional<uint64_t> iteration;
  bool finished;
};

// Nothing for an instance that is no spot, or has no answer yet.
std::optional<KeptAnswer> ReadKeptAnswer(const Analysis& analysis, size_t instance);

// With StrategyTable's columns. Infosets have the labels of the explicit tree, but no numbers. The
// answer must outlive the table.
Table KeptStrategyTable(const KeptAnswer& kept);

// As a profile of the explicit tree. Throws InputError unless that is small and all of it was kept.
SelectedProfile ExpandKeptAnswer(const KeptAnswer& kept);

}  // namespace nearnash::reports
