#include <iostream>

#include "io/formats/game_file.h"
#include "io/formats/other_readers.h"
#include "io/report/describe.h"
#include "tools/game_options.h"

namespace nearnash::cli {
namespace {

int Convert(const Arguments& arguments) {
  po::options_description options("Writes a game as .efg or, if it is one-shot, as .nfg");
  AddLayoutOption(options);
  options.add_options()("gambit-labels", "change the labels that Gambit would refuse");
  options.add_options()("openspiel", "change the quotes and fractions that OpenSpiel would refuse");
  options.add_options()("force", "replace FILE if it exists");
  options.add_options()("json", "describe the game in one JSON object, as check does");
  const auto parsed = Parse(arguments, "convert GAME FILE [OPTIONS]", options, 2, 2);
  if (!parsed) return kDone;

  const std::string& path = parsed->operands[1];
  const bool force = parsed->options.count("force") != 0;
  CheckGamePath(path, force);
  std::string format;
  bool rescaled = false;
  const auto warn = [&](std::string_view message) {
    rescaled = true;
    Warn(message);
  };
  Game game =
      LoadGame(GameOperand(*parsed),
               {.exact = true, .warn = warn, .describe = [&](auto read_as) { format = read_as; }});
  // Rescaling rounded decimals gives long fractions, which were never the file's own.
  if (rescaled) FitChanceToOpenSpiel(game);
  NoteLayout(format);
  if (parsed->options.count("gambit-labels") != 0) {
    FitLabelsToGambit(game);
  } else if (!GambitAcceptsLabels(game)) {
    Warn(
        "Gambit 16.7 wants plain ASCII labels, and distinct ones for infosets; these are kept as "
        "they are, unless you pass --gambit-labels");
  }
  if (parsed->options.count("openspiel") != 0) {
    FitToOpenSpiel(game);
  } else if (!OpenSpielAccepts(game)) {
    Warn(
        "OpenSpiel reads no quote within a label and no fraction beyond 32 bits; these are kept as "
        "they are, unless you pass --openspiel");
  }
  WriteGame(path, force, game);
  if (parsed->options.count("json") != 0) std::cout << GameJson({std::move(game)}, format);
  return kDone;
}

const Command kConvert("convert", "write a game as .efg or .nfg", Convert);

}  // namespace
}  // namespace nearnash::cli
