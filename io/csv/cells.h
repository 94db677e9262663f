// What a spreadsheet's cell holds: a number, a pair of numbers or a name.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "engine/base/rational.h"

namespace nearnash::formats {

enum class DecimalMark { kPoint, kComma };

// Without the round or square brackets that enclose it, if any do.
std::string_view Unbracketed(std::string_view text);

// Whether `mark` stands where thousands separators would, as in 1,000 or -12,345.6.
bool GroupsThousands(std::string_view text, char mark);

// Whether the text is a word, and not a number in some form, NaN or a spreadsheet's error.
bool IsName(std::string_view text);

// With either decimal mark, the point first. A number past the limits is none.
std::optional<Rational> AnyNumber(std::string_view text);

// The halves of "a;b", "a, b", "a b" or "a,b", with or without brackets.
std::optional<std::pair<std::string_view, std::string_view>> Halves(std::string_view text);
bool IsPair(std::string_view text);

// The number, or nothing if the text is none with that decimal mark. Spaces may separate thousands,
// and so may the other mark. Throws InputError past the limits.
std::optional<Rational> NumberWith(DecimalMark mark, std::string_view text);

}  // namespace nearnash::formats
