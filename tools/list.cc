#include <iostream>

#include "engine/learn/rule_language.h"
#include "io/experiment/experiment.h"
#include "io/report/catalog.h"
#include "tools/report_options.h"

namespace nearnash::cli {
namespace {

int RunList(const Arguments& arguments) {
  po::options_description options("options");
  AddFormatOptions(options);
  const auto parsed = Parse(
      arguments, "list [games|solvers|pools|measures|rules|tables|experiments|EXPERIMENT|RULE]",
      options, 0, 1);
  if (!parsed) return kDone;
  const TableFormat format = FormatOf(parsed->options);
  const std::string topic = parsed->operands.empty() ? "" : parsed->operands[0];
  for (const ShippedExperiment& shipped : ShippedExperiments()) {
    if (shipped.name != topic) continue;
    if (format != TableFormat::kText) throw InputError("an experiment is printed only as TOML");
    std::cout << shipped.toml;
    return kDone;
  }
  for (const ShippedRule& shipped : ShippedRules()) {
    if (shipped.name != topic) continue;
    if (format != TableFormat::kText) throw InputError("a rule file is printed only as text");
    std::cout << shipped.text;
    return kDone;
  }
  WriteTables(std::cout, Catalog(topic), format);
  return kDone;
}

const Command kList("list", "show the games, solvers, pools and experiments", RunList);

}  // namespace
}  // namespace nearnash::cli
