#include "io/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "tools/report_options.h"

namespace nearnash::cli {
namespace {

void PrintOtherTables(const Report& report, const std::vector<Table>& shown) {
  std::vector<std::string_view> names = report.Available();
  std::erase_if(names, [&](std::string_view name) {
    return name == "violations" || std::ranges::count(shown, name, &Table::name) > 0;
  });
  std::cout << fmt::format("\nMore with --table: all, {}.\n", fmt::join(names, ", "));
}

int RunReport(const Arguments& arguments) {
  ReportOptions chosen;
  Arguments names;
  po::options_description options("options");
  options.add_options()("table", po::value(&names)->value_name("NAMES"),
                        "tables to print, or all (default: an overview; see `list tables`)");
  AddFormatOptions(options);
  AddSelectionOptions(options, chosen);
  auto add = options.add_options();
  add("set", po::value(&chosen.sets)->value_name("NAME=SEEDS"),
      "name a set of seeds, as held-out=64-127; may be repeated");
  add("versus", po::value(&chosen.versus)->value_name("LIST"),
      "solvers to test the pool against, in the table comparisons; may be repeated");
  add("label", po::value(&chosen.labels)->value_name("NAME=TEXT"),
      "what to call a solver, a rule or a game; may be repeated");
  add("probability", po::value(&chosen.probabilities)->value_name("PLAYER:INFOSET:ACTION"),
      "an action for the table values; may be repeated");
  const auto parsed = Parse(arguments, "report FILE.h5... [options]", options, 1, SIZE_MAX);
  if (!parsed) return kDone;
  const TableFormat format = FormatOf(parsed->options);

  const std::vector<std::filesystem::path> files(parsed->operands.begin(), parsed->operands.end());
  const Results results = OpenResults(files);
  const Report report(results, chosen);
  const std::vector<Table> tables = report.Tables(fmt::to_string(fmt::join(names, ",")));
  const std::vector<Field> fields = report.Fields();
  WriteTables(std::cout, tables, format, fields);
  if (names.empty() && format == TableFormat::kText) PrintOtherTables(report, tables);

  // A single table has no summary to say either of these.
  if (const auto unfinished = report.Unfinished()) Warn(*unfinished);
  if (std::ranges::count(fields, Field("violations", 0)) == 0) {
    Warn("a certificate lies below the exact gap; see --table violations");
  }
  return kDone;
}

const Command kReport("report", "print solvers by games, solved counts and the papers' tables",
                      RunReport);

}  // namespace
}  // namespace nearnash::cli
