#include <fmt/format.h>

#include <iostream>

#include "io/report/spot_view.h"
#include "io/text/output_file.h"
#include "tools/report_options.h"

namespace nearnash::cli {
namespace {

int RunShow(const Arguments& arguments) {
  ReportOptions chosen;
  std::optional<size_t> player;
  std::string output;
  std::string cards;
  bool force = false;
  po::options_description options(
      "Shows a hold'em answer after a LINE such as: check, bet 90, call, 7d");
  auto add = options.add_options();
  add("player", po::value<int>()->value_name("N")->notifier([&](int n) { player = n; }),
      "whose hands to show, from 1 (default: the one who acts)");
  AddFormatOptions(options);
  add("output,o", po::value(&output)->value_name("FILE"),
      "write the hands as .csv, everything as .json, or a page to click through as .html");
  add("cards", po::value(&cards)->value_name("CARDS"),
      "the turn and river cards that a page holds (default: as many as fit)");
  add("force", po::bool_switch(&force), "replace the output file if it exists");
  add("game", po::value(&chosen.game)->value_name("SPOT"), "in a grid's results: which spot");
  add("solvers", po::value(&chosen.solvers)->value_name("LIST"),
      "in a grid's results: the best answer among these solvers");
  const auto parsed = Parse(arguments, "show FILE.h5 [LINE] [options]", options, 1, SIZE_MAX);
  if (!parsed) return kDone;
  const Arguments& operands = parsed->operands;
  const std::string line = fmt::to_string(fmt::join(operands.begin() + 1, operands.end(), " "));
  const TableFormat format = FormatOf(parsed->options);

  if (output.empty()) {
    WritePlaceTables(std::cout, PlaceTables(OpenView(operands[0], chosen), line, player), format);
  } else {
    CheckNotInput(output, operands[0]);
    CheckOutputPath(output, force);
    WriteView(output, force, OpenView(operands[0], chosen), line, player, cards);
  }
  return kDone;
}

const Command kShow("show", "read the answer to a hold'em spot, hand by hand", RunShow);

}  // namespace
}  // namespace nearnash::cli
