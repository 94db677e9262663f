#include <iostream>

#include "io/describe.h"
#include "io/game_file.h"
#include "tools/game_options.h"

namespace nearnash::cli {
namespace {

int Convert(const Arguments& arguments) {
  po::options_description options("Writes a game as .efg or, if it is one-shot, as .nfg");
  AddLayoutOption(options);
  options.add_options()("force", "replace FILE if it exists");
  options.add_options()("json", "describe the game in one JSON object, as check does");
  const auto parsed = Parse(arguments, "convert GAME FILE [OPTIONS]", options, 2, 2);
  if (!parsed) return kDone;

  const std::string& path = parsed->operands[1];
  const bool force = parsed->options.count("force") != 0;
  CheckGamePath(path, force);
  std::string format;
  const Game game =
      LoadGame(GameOperand(*parsed),
               {.exact = true, .warn = Warn, .describe = [&](auto read_as) { format = read_as; }});
  NoteLayout(format);
  WriteGame(path, force, game);
  if (parsed->options.count("json") != 0) std::cout << GameJson(game, format);
  return kDone;
}

const Command command("convert", "write a game as .efg or .nfg", Convert);

}  // namespace
}  // namespace nearnash::cli
