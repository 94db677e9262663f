// The readers of game files. Each throws InputError with the file, the line and the cause.
#pragma once

#include <string>

#include "io/text/source.h"
#include "nearnash/game.h"

namespace nearnash::formats {

struct Reading {
  Game game;
  std::string format;   // Such as "efg" or "csv, long table".
  std::string warning;  // Empty if there is none.
};

// With `exact`, the file's own numbers are kept in Game::exact.
Reading ReadEfg(const Source& source, bool exact);
Reading ReadNfg(Source source, bool exact);

}  // namespace nearnash::formats
