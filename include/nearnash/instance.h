#pragma once

#include <memory>
#include <string>

#include "nearnash/game.h"

namespace nearnash {

// Names one game without holding it.
struct Instance {
  std::string game;    // A built-in family's name, or a file's path as the user gave it.
  std::string params;  // key=value pairs joined by ';', such as "seed=5" or "layout=long".
  // A file's contents, when they come from a results file or from memory and not from the path.
  std::shared_ptr<const std::string> text;
};

}  // namespace nearnash
