// Writes games in Gambit's formats. nearnash/load.h reads them.
#pragma once

#include <filesystem>
#include <iosfwd>

#include "nearnash/game.h"

namespace nearnash {

// Both write ExactNumbersOf(game), so load a file with LoadOptions::exact to keep its own numbers.
// A profile for the game is a profile for what is written.
void WriteEfg(std::ostream& out, const Game& game);
// Throws InputError unless the game IsOneShot.
void WriteNfg(std::ostream& out, const Game& game);

// Throws InputError unless WriteGame could write there. Call it before long work.
void CheckGamePath(const std::filesystem::path& path, bool force);
// As .efg or .nfg, by the path's extension.
void WriteGame(const std::filesystem::path& path, bool force, const Game& game);

}  // namespace nearnash
