// The options that `report`, `export` and `list` share.
#pragma once

#include "io/report/report.h"
#include "io/text/table.h"
#include "nearnash/error.h"
#include "tools/cli.h"

namespace nearnash::cli {

// Parsing then fills `chosen`.
inline void AddSelectionOptions(po::options_description& options, ReportOptions& chosen) {
  auto add = options.add_options();
  add("threshold",
      po::value<double>()->value_name("GAP")->notifier([&](double gap) { chosen.threshold = gap; }),
      "the gap that counts as solved, in payoff units (default: 1e-5 for the papers' families, "
      "else 1e-5 of each player's stakes, or 1e-3 of them in a grid of hold'em spots)");
  add("relative", po::bool_switch(&chosen.relative),
      "take the threshold as a share of each player's stakes");
  add("rule", po::value(&chosen.rule)->value_name("NAME"),
      "how a profile is selected (default: c1; see `list rules`)");
  add("solvers", po::value(&chosen.solvers)->value_name("LIST"), "only these solvers or pools");
  add("game", po::value(&chosen.game)->value_name("GAME"), "only this family, instance or file");
  add("seeds", po::value(&chosen.seeds)->value_name("LIST"), "only these seeds, as 0-63,70");
}

inline void AddFormatOptions(po::options_description& options) {
  auto add = options.add_options();
  add("format", po::value<std::string>()->value_name("NAME"),
      "text (the default), markdown, csv or json");
  add("json", "the same as --format json");
}

inline TableFormat FormatOf(const po::variables_map& options) {
  const bool json = options.count("json") != 0;
  if (options.count("format") == 0) return json ? TableFormat::kJson : TableFormat::kText;
  const TableFormat format = ParseTableFormat(options["format"].as<std::string>());
  if (json && format != TableFormat::kJson) throw InputError("--json and --format disagree");
  return format;
}

}  // namespace nearnash::cli
