#include <iostream>

#include "io/formats/picture.h"
#include "io/formats/profile_file.h"
#include "tools/game_options.h"

namespace nearnash::cli {
namespace {

int RunDraw(const Arguments& arguments) {
  po::options_description options("Draws a small tree, with a profile on it, through Graphviz");
  options.add_options()("profile", po::value<std::string>()->value_name("FILE"),
                        "show this profile's probabilities");
  options.add_options()("output,o", po::value<std::string>()->value_name("FILE"),
                        ".svg, .pdf, .png or .dot (default: print the last)");
  options.add_options()("force", "replace the output if it exists");
  AddLayoutOption(options);
  const auto parsed = Parse(arguments, "draw GAME [OPTIONS]", options, 1, 1);
  if (!parsed) return kDone;

  const Game game = LoadGame(GameOperand(*parsed), {.warn = Warn, .describe = NoteLayout});
  std::vector<Profile> profiles;
  if (parsed->options.count("profile") != 0) {
    profiles = ReadProfiles(parsed->options["profile"].as<std::string>(), game);
    if (profiles.size() > 1) Warn("there are several profiles; drawing the first");
  }
  const std::string drawing = DrawTree(game, profiles.empty() ? nullptr : profiles.data());
  if (parsed->options.count("output") == 0) {
    std::cout << drawing;
  } else {
    const bool force = parsed->options.count("force") != 0;
    WritePicture(parsed->options["output"].as<std::string>(), force, drawing);
  }
  return kDone;
}

const Command kDraw("draw", "draw a small tree with a profile on it", RunDraw);

}  // namespace
}  // namespace nearnash::cli
