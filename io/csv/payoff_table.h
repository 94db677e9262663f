// The two layouts of a CSV payoff table. The sheet has no title rows, and is not empty.
#pragma once

#include <optional>
#include <string>

#include "io/csv/cells.h"
#include "io/csv/layout.h"
#include "io/formats/payoffs.h"

namespace nearnash::formats {

struct PayoffTable {
  Matrix matrix;
  std::string description;  // Of how it was read.
};

// Returns nothing for a table that is a grid. Throws InputError if it could be either.
std::optional<PayoffTable> ReadLongTable(CellReader& cells, const Layout& layout, Rounder& rounder);

PayoffTable ReadGrid(CellReader& cells, const Layout& layout, Rounder& rounder);

// Matrix::Allocate and Matrix::Set, with a place in their errors.
void Allocate(const Sheet& sheet, Matrix& matrix, Rounder& rounder);
void SetPayoff(const Sheet& sheet, size_t row, Matrix& matrix, Rounder& rounder, size_t profile,
               size_t player, const Rational& payoff);

}  // namespace nearnash::formats
