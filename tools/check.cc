#include <iostream>
#include <optional>

#include "engine/form/sequence_form.h"
#include "io/report/describe.h"
#include "tools/game_options.h"
#include "tools/spots.h"

namespace nearnash::cli {
namespace {

int Check(const Arguments& arguments) {
  po::options_description options("Validates a game and describes it");
  AddLayoutOption(options);
  options.add_options()("reduce", "also give the sizes that are left once symmetries are merged");
  options.add_options()("json", "print one JSON object");
  const auto parsed = Parse(arguments, "check GAME [OPTIONS]", options, 1, 1);
  if (!parsed) return kDone;
  if (const auto status = CheckIfSpot(GameOperand(*parsed), *parsed)) return *status;

  std::string format;
  const LoadedGame loaded = LoadWithSpans(
      GameOperand(*parsed), {.warn = Warn, .describe = [&](auto read_as) { format = read_as; }});
  std::optional<SequenceForm> reduced;
  if (parsed->options.count("reduce") != 0) reduced = Compile(loaded.game);
  const auto describe = parsed->options.count("json") != 0 ? GameJson : GameText;
  std::cout << describe(loaded, format, reduced ? &*reduced : nullptr);
  return kDone;
}

const Command kCheck("check", "validate and describe a game", Check);

}  // namespace
}  // namespace nearnash::cli
