#include "io/csv/readings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "nearnash/error.h"

namespace nearnash::formats {
namespace {

// The reading, with the fewest words that tell it from each of the others.
std::string Offer(const TableReading& reading, const std::vector<TableReading>& all) {
  std::vector<std::string_view> words;
  for (const TableReading& other : all) {
    const auto word = std::ranges::mismatch(reading.words, other.words).in1;
    if (word != reading.words.end() && std::ranges::count(words, *word) == 0)
      words.push_back(*word);
  }
  std::ranges::sort(words);
  const bool commas = reading.mark == DecimalMark::kComma;
  return fmt::format("a {}{} (--layout {})", reading.description,
                     commas ? ", in decimal commas" : "", fmt::join(words, "+"));
}

}  // namespace

Rational TableReading::Number(size_t row, size_t column, std::string_view text) {
  progress_ = row * sheet_->columns() + column;
  // Semicolons separate cells where commas are decimal marks, and points separate thousands.
  const bool continental = sheet_->separator() == ';' || mark == DecimalMark::kComma;
  const bool grouped = continental && GroupsThousands(text, '.');
  std::optional<Rational> number = grouped ? std::nullopt : Rational::Parse(text);
  if (number) {
    plain_points_ = plain_points_ || (continental && text.find('.') != text.npos);
    return std::move(*number);
  }
  const bool comma = text.find(',') != text.npos;
  commas_ = commas_ || comma;
  marked_ = marked_ || comma || grouped;
  const bool groups_unasked = comma && continental && mark == DecimalMark::kPoint && !mark_given_;
  if (!groups_unasked) number = NumberWith(mark, text);
  if (!number) Fail(row, column, "a finite number", text);
  if (mark == DecimalMark::kComma && !mark_given_ && grouped && Rational::Parse(text)) {
    Doubt(row, fmt::format("{} is ambiguous among numbers with decimal commas: its point may "
                           "separate thousands (--layout decimal-comma) or be a decimal mark too "
                           "(then write a comma)",
                           Quoted(text)));
  }
  return std::move(*number);
}

void TableReading::Set(size_t profile, size_t player, const Rational& payoff) {
  // Not before, since most readings fail at their first cell.
  if (!std::exchange(allocated_, true)) matrix.Allocate(rounder);
  matrix.Set(rounder, profile, player, payoff);
}

void TableReading::Fail(size_t row, size_t column, std::string_view wanted,
                        std::string_view found) {
  progress_ = row * sheet_->columns() + column;
  std::string_view advice;
  if (found.starts_with('(') && AnyNumber(Unbracketed(found))) {
    advice = "; if it is negative, write it with a minus sign";
  } else if (AnyNumber(found) && !mark_given_ && sheet_->separator() != ';') {
    advice =
        "; if commas are part of the numbers, use --layout decimal-comma or --layout thousands";
  } else if ((row == 0 || column == 0) && (found.empty() || IsName(found))) {
    advice =
        "; if the first row or column holds labels, use --layout header, labels or header+labels";
  }
  throw InputError(found.empty()
                       ? fmt::format("the cell is empty{}", advice)
                       : fmt::format("expected {}, found {}{}", wanted, Quoted(found), advice));
}

void TableReadings::Try(const Sheet& sheet, const std::function<bool(TableReading&)>& read) {
  for (const DecimalMark mark : {DecimalMark::kPoint, DecimalMark::kComma}) {
    if (hints.mark.value_or(mark) != mark) continue;
    TableReading reading(sheet, mark, hints.mark.has_value(), exact_);
    bool fitted = false;
    try {
      fitted = read(reading);
      reading.allocated_ = false;
      if (fitted && reading.rounder.Centre()) read(reading);
    } catch (const InputError& error) {
      const size_t at = reading.progress_;
      Miss(at, source_.Message(
                   sheet.line(at / sheet.columns()),
                   fmt::format("column {}: {}", sheet.number(at % sheet.columns()), error.what())));
    }
    const bool marked = reading.marked_;
    // The mark's word says by itself that a cell such as 2,5 is one number.
    const char* const word = mark == DecimalMark::kPoint ? "thousands" : "decimal-comma";
    if (marked) std::ranges::replace(reading.words, "zero-sum", word);
    reading.words.emplace_back(word);
    const char separator = sheet.separator();
    reading.words.insert(reading.words.begin(), separator == ','   ? "comma"
                                                : separator == ';' ? "semicolon"
                                                                   : "tab");
    // Beside 2.5, and without any comma, 1.125 is no thousand.
    const bool only_points = reading.plain_points_ && !reading.commas_ && !hints.mark;
    if (fitted && !(mark == DecimalMark::kComma && only_points)) fits.push_back(std::move(reading));
    if (!marked) break;
  }
}

void TableReadings::Miss(size_t progress, std::string message) {
  if (!message_.empty() && progress <= most_progress_) return;
  most_progress_ = progress;
  message_ = std::move(message);
}

TableReading TableReadings::Choose() && {
  if (fits.empty() && message_.empty()) source_.Fail(1, "found no payoffs before the end of file");
  if (fits.empty()) throw InputError(message_);
  if (fits.size() > 1) {
    std::vector<std::string> offers;
    offers.reserve(fits.size());
    for (const TableReading& reading : fits) offers.push_back(Offer(reading, fits));
    source_.Fail(1,
                 fmt::format("the table is ambiguous: it may be {}", fmt::join(offers, ", or ")));
  }
  if (const auto& doubt = fits[0].doubt_) source_.Fail(doubt->first, doubt->second);
  fits[0].rounder.CheckRanges(source_);
  return std::move(fits[0]);
}

}  // namespace nearnash::formats
