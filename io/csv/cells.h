// What a spreadsheet's cell holds: a number, a pair of numbers or a name.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "engine/base/rational.h"
#include "io/csv/layout.h"
#include "io/csv/sheet.h"

namespace nearnash::formats {

// Without the round brackets that enclose it, if any do.
std::string_view Unbracketed(std::string_view text);

// Whether `mark` stands where thousands separators would, as in 1,000 or -12,345.6.
bool GroupsThousands(std::string_view text, char mark);

// Whether the text is a word, and not a number in some form, NaN or a spreadsheet's error.
bool IsName(std::string_view text);

// Reads the numbers of one sheet, which has one meaning for a comma throughout.
class CellReader {
 public:
  using Pair = std::pair<std::string_view, std::string_view>;

  CellReader(const Sheet& sheet, const Layout& layout);

  const Sheet& sheet() const { return sheet_; }
  Comma comma() const { return comma_; }

  // In the likelier reading, if there are two.
  std::optional<Rational> Peek(std::string_view text) const;
  // The halves of "a,b", "a;b" or "(a, b)", if it is not one number by this sheet's commas.
  std::optional<Pair> Split(std::string_view text) const;
  bool IsPair(std::string_view text) const;

  // `text` is the cell or half of it. Throws InputError, which ends in `advice` if the text is no
  // number at all, and also if it could be either of two numbers.
  Rational Read(size_t row, size_t column, std::string_view text, std::string_view advice = {});
  // After the last Read. Throws InputError if every point in a semicolon file may group thousands.
  void CheckPoints() const;

 private:
  void CheckMarks(size_t row, size_t column, std::string_view text);

  const Sheet& sheet_;
  Comma comma_;
  bool comma_given_;
  bool pairs_given_;
  bool saw_decimal_comma_ = false;
  bool saw_decimal_point_ = false;
  std::optional<std::pair<size_t, size_t>> dotted_;  // A cell such as 1.000.
};

}  // namespace nearnash::formats
