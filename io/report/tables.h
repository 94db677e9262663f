// The tables of a report. Each leaves its name to the registry in io/report/report.cc.
#pragma once

#include <vector>

#include "io/report/analysis.h"
#include "io/text/table.h"

namespace nearnash::reports::tables {

// summary.cc
std::vector<Field> Fields(const Analysis& analysis);
Table Summary(const Analysis& analysis);
Table Violations(const Analysis& analysis);

// exploitability.cc
Table Exploitability(const Analysis& analysis);

// values.cc
Table Values(const Analysis& analysis);

// labels.cc
Table LabelList(const Analysis& analysis);

// boards.cc
Table Boards(const Analysis& analysis);
Table BoardMeans(const Analysis& analysis);
Table Frequencies(const Analysis& analysis);

// counts.cc
Table ByPool(const Analysis& analysis);
Table CountsByGame(const Analysis& analysis);
Table BySet(const Analysis& analysis);
Table BySolver(const Analysis& analysis);
Table BySolverAndThreshold(const Analysis& analysis);
Table Ablation(const Analysis& analysis);

// criteria.cc
Table ByCriterion(const Analysis& analysis);
Table BySolverAndCriterion(const Analysis& analysis);
Table Loss(const Analysis& analysis);
Table Comparisons(const Analysis& analysis);

// certificates.cc
Table Certificates(const Analysis& analysis);
Table LoosenessOfPool(const Analysis& analysis);
Table LoosenessBySolver(const Analysis& analysis);
Table Ratios(const Analysis& analysis);

// runs.cc
Table Selected(const Analysis& analysis);
Table Runs(const Analysis& analysis);
Table Costs(const Analysis& analysis);
Table Parameters(const Analysis& analysis);

// curves.cc
Table Curves(const Analysis& analysis);
Table Compute(const Analysis& analysis);

// rates.cc
Table Rates(const Analysis& analysis);
Table Claims(const Analysis& analysis);

inline Heading Short(const char* name) { return {name, Digits::kThree}; }
inline Heading Percent(const char* name) { return {name, Digits::kPercent}; }

// Empty if the count is not known or the total is 0.
inline Cell Fraction(std::optional<double> count, size_t total) {
  return count && total > 0 ? Cell(*count / static_cast<double>(total)) : Cell();
}

using RowSink = std::function<void(std::vector<Cell>)>;

// Has `make(analysis, visit)` give the rows whenever they are written. A short row ends in empty
// cells.
template <class Make>
Table WithLateRows(Table table, const Analysis& analysis, Make make) {
  table.more_rows = [shared = analysis.shared_from_this(), make,
                     width = table.columns.size()](const RowVisitor& visit) {
    make(*shared, [&](std::vector<Cell> row) {
      row.resize(width);
      visit(row);
    });
  };
  return table;
}

inline void Append(std::vector<Cell>& row, const std::vector<Cell>& more) {
  row.insert(row.end(), more.begin(), more.end());
}

}  // namespace nearnash::reports::tables
