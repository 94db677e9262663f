// The readers of profile files.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/game/exact.h"
#include "io/text/source.h"
#include "nearnash/game.h"

namespace nearnash::formats {

// A table of locks or of counts may leave actions out, whose entries are then negative. Counts may
// be in a column of that name, repeated rows add up, and a row with no count is one observation.
enum class TableOf { kProfiles, kLocks, kCounts };

// NE lines or a strategy table, whichever the text holds. The entries are as written.
std::vector<ExactProfile> ReadProfileText(const Source& source, const Game& game,
                                          TableOf kind = TableOf::kProfiles);

// The functions below throw InputError with the cause alone.

// A decimal (with a point or a comma), a fraction or a percentage.
Rational ParseProbability(std::string_view text);

// Refuses negative entries, and an infoset of zeros that its player's own moves can lead to.
void CheckWeights(const Game& game, const ExactProfile& profile);

// A strategy table's row, from CSV or JSON. What its table has no column for is unset.
struct StrategyRow {
  std::optional<std::string> player, infoset, action;
  std::optional<std::string> player_number, infoset_number, action_number, infoset_order;
  std::optional<std::string> probability, count;
  std::optional<std::string> profile;  // Tells the profiles of one table apart.

  using Field = std::optional<std::string> StrategyRow::*;
  // Null for a column that we do not read.
  static Field FieldFor(std::string_view column);
};

// Gathers profiles from rows in any order, but one profile after another. Numbers identify a row;
// without them, labels do so if they are unique.
class StrategyRows {
 public:
  StrategyRows(const Game& game, TableOf kind);
  ~StrategyRows();

  void Add(const StrategyRow& row);
  std::vector<ExactProfile> Finish() &&;

 private:
  struct Finder;

  void AddPartial(const StrategyRow& row, Rational& entry) const;
  void StartProfile();
  void CheckProfile() const;

  const Game& game_;
  TableOf kind_;
  std::unique_ptr<Finder> finder_;
  std::vector<ExactProfile> profiles_;
  std::optional<std::string> name_;       // Of the last profile.
  std::vector<std::vector<bool>> given_;  // Likewise.
};

// Throws with the file and the line.
std::vector<ExactProfile> ReadJsonStrategies(const Source& source, const Game& game, TableOf kind);

}  // namespace nearnash::formats
