// For the commands that read one game.
#pragma once

#include <cstdio>
#include <string>

#include "nearnash/load.h"
#include "tools/cli.h"

namespace nearnash::cli {

inline void AddLayoutOption(po::options_description& options) {
  options.add_options()("layout",
                        po::value<std::string>()->value_name("WORDS")->default_value("", ""),
                        "how to read a CSV table that is in doubt, such as long or grid+header");
}

// The game that the first operand names.
inline Instance GameOperand(const Parsed& parsed) {
  return ParseInstance(parsed.operands[0], parsed.options["layout"].as<std::string>());
}

// Tells the user how a CSV table was read, since its layout is inferred.
inline void NoteLayout(std::string_view format) {
  if (format.starts_with("csv")) std::fprintf(stderr, "read as %s\n", std::string(format).c_str());
}

}  // namespace nearnash::cli
