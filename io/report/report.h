// Reports on a results file: selection, counts, the papers' tables and the data behind figures.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/store/results.h"
#include "io/text/table.h"

namespace nearnash {

inline constexpr double kDefaultThreshold = 1e-5;

// An empty string leaves the choice open.
struct ReportOptions {
  // In payoff units. By default it is 1e-5 for the papers' families, and 1e-5 of each player's
  // stakes for other games.
  std::optional<double> threshold;
  bool relative = false;  // The threshold is a share of each player's stakes in every game.
  std::string rule;       // How a profile is selected; "c1" by default.
  std::string solvers;    // Only these solvers and pools, separated by commas.
  std::string game;       // Only this family or file. "NAME:key=value,..." narrows a family.
  std::string seeds;      // Only these seeds: "0-63,70".
  // Named sets of seeds, each as "NAME=0-63". The experiment's own are the default.
  std::vector<std::string> sets;
  std::vector<std::string> versus;  // More sub-pools to test against, each as `solvers`.
  std::vector<std::string> labels;  // For solvers, rules and games, each as "NAME=TEXT".
  // Actions for the table `values`, each as "PLAYER:INFOSET:ACTION".
  std::vector<std::string> probabilities;
};

struct ReportTableInfo {
  std::string_view name;
  std::string_view description;
  bool figure = false;  // Long, and meant to be plotted.
};

std::vector<ReportTableInfo> ReportTables();

// A row for each instance or solver, and a column for each parameter. The grid must outlive them.
Table GameParameterTable(const Grid& grid);
Table SolverParameterTable(const Grid& grid);

namespace reports {
class Analysis;
}

// Never changes after construction, so any thread may call it.
class Report {
 public:
  // Reads the records once. `results` must outlive this and its tables. Throws InputError for
  // options that the file cannot meet.
  explicit Report(const Results& results, const ReportOptions& options = {});
  explicit Report(Results&& results, const ReportOptions& options = {}) = delete;

  // The headline: complete, instances, solved, certified, violations and more. Only finished
  // instances are counted as solved, certified or unsolved.
  std::vector<Field> Fields() const;
  // How much of the view is done, unless all of it is.
  std::optional<std::string> Unfinished() const;
  // The names of the tables for which the file holds what is needed.
  std::vector<std::string_view> Available(bool figures = true) const;
  // Throws InputError for an unknown name, or with what the file lacks for this table.
  Table Get(std::string_view name) const;
  // Names separated by commas. "all" is every available table but the figures' data, and an empty
  // list is a short overview.
  std::vector<Table> Tables(std::string_view names = {}) const;

 private:
  std::shared_ptr<const reports::Analysis> analysis_;
};

}  // namespace nearnash
