// What is recorded at a checkpoint, and how a checkpoint's row is laid out.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/learn/solver.h"

namespace nearnash {

// What a run can be asked to record. C1 is always recorded, because it selects.
enum class Measure {
  kC1,
  kGap,
  kC0,
  kC0Shifted,
  kCMd,
  kAligned,
  kPinsker,
  kRecoveredGap,
  kCurrentGap,
  kRegretNorm,
  kExternalRegret,
};
inline constexpr size_t kMeasureCount = 11;

class Measures {
 public:
  Measures(std::initializer_list<Measure> measures = {}) {
    Add(Measure::kC1);
    for (const Measure measure : measures) Add(measure);
  }
  static Measures Default() { return {Measure::kGap, Measure::kC0}; }
  // Names separated by commas, or "all". Throws InputError with the valid choices.
  static Measures Parse(std::string_view list);
  std::string ToString() const;

  void Add(Measure measure) { bits_.set(static_cast<size_t>(measure)); }
  bool Has(Measure measure) const { return bits_[static_cast<size_t>(measure)]; }
  bool operator==(const Measures&) const = default;

 private:
  std::bitset<kMeasureCount> bits_;
};

// All are in payoff units and concern the average profile, unless their description says otherwise.
enum class Column {
  kGap,
  kNashConv,
  kC1,
  kC0,
  kC0Shifted,
  kCMd,
  kAligned,
  kPinsker,
  kRecoveredGap,
  kRegretBound,
  kCurrentGap,
  kCurrentNashConv,
  // One value for each player. A certificate is the largest of the players' own bounds. For C1, C0,
  // shifted C0 and C_MD, that is regret + value correction + the certificate's own term.
  kPlayerGain,
  kPlayerRegret,
  kPlayerCorrection,
  kPlayerC1Term,
  kPlayerC0Term,
  kPlayerC0ShiftedTerm,
  kPlayerCMdTerm,
  kPlayerAligned,
  kPlayerPinsker,
  kPlayerRegretNorm,
  kPlayerExternalRegret,
};
inline constexpr size_t kColumnCount = 23;

struct ColumnInfo {
  Column column;
  std::string_view name;  // In files, exports and Python.
  Measure measure;        // The one that records it.
  bool per_player;
  std::string_view description;
};

const std::array<ColumnInfo, kColumnCount>& Columns();
const ColumnInfo& Info(Column column);
std::string_view Name(Measure measure);
std::string_view Description(Measure measure);

// Whether the column is an upper bound on the gap in a run of this solver on this many players.
bool IsBound(Column column, const Solver& solver, size_t players);

// A row holds the recorded columns in the order of Columns(), with `players` values for a
// per-player one. What does not exist in a run, such as a further player, is NaN.
class RowLayout {
 public:
  RowLayout(const Measures& measures, size_t players);

  size_t size() const { return size_; }
  bool Has(Column column) const { return width_[static_cast<size_t>(column)] > 0; }
  // Empty for a column that is not recorded.
  template <class Row>
  auto Of(Row& row, Column column) const {
    const auto c = static_cast<size_t>(column);
    return std::span(row).subspan(offset_[c], width_[c]);
  }

 private:
  std::array<size_t, kColumnCount> offset_{};
  std::array<size_t, kColumnCount> width_{};
  size_t size_ = 0;
};

}  // namespace nearnash
