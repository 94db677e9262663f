// Payoff tables as spreadsheets save them, and what a user can say of one that is in doubt.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/csv/cells.h"
#include "io/text/source.h"
#include "nearnash/game.h"

namespace nearnash::formats {

enum class TableShape { kGrid, kLong, kMatrices };

// Each hint that is set rules out the readings that differ from it.
struct TableHints {
  std::optional<TableShape> shape;
  std::optional<bool> pairs;   // Otherwise a grid's cell is one zero-sum payoff.
  std::optional<bool> header;  // The first row holds names.
  std::optional<bool> labels;  // A grid's first column holds names.
  std::optional<char> separator;
  std::optional<DecimalMark> mark;
  // A long table's columns by player, counted from 1 as in the file.
  std::optional<std::vector<size_t>> actions, payoffs;
};

// Reads words joined by '+', such as "grid+header". Throws InputError with the valid choices.
TableHints ParseLayout(std::string_view words);

// The game, and how it was read. Throws InputError unless exactly one reading fits the hints.
std::pair<Game, std::string> ReadPayoffTable(Source source, const TableHints& hints, bool exact);

}  // namespace nearnash::formats
