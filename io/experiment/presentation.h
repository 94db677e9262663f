// How an experiment asks to be reported: the [report] table of its file.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nearnash {

// What is empty is left to the report.
struct Presentation {
  // The game that the rest is about. A shipped experiment lends it to any grid of that game.
  std::string game;
  std::string pool;                 // The published pool that the tables of one pool are about.
  std::string overview;             // "exploitability" or "certificates".
  std::vector<std::string> sets;    // Of seeds, each as "NAME=0-63".
  std::vector<std::string> labels;  // Of solvers and games, each as "NAME=TEXT".
  std::string text;                 // The table alone as TOML, which is what a results file keeps.
};

// From a TOML text, of which it reads only [report]. Throws InputError with the line.
Presentation ReadPresentation(std::string_view text, const std::string& source);

// "NAME=0-63" as its two parts. Throws InputError.
std::pair<std::string, std::string> SplitSet(const std::string& set);

}  // namespace nearnash
