#include "engine/holdem/setup.h"

#include <fmt/core.h>

#include <cctype>

#include "nearnash/error.h"

namespace nearnash::holdem {

Size ParseSize(std::string_view text) {
  std::string word;
  for (const unsigned char letter : text) {
    if (std::isspace(letter) == 0) word += static_cast<char>(std::tolower(letter));
  }
  if (word == "allin" || word == "all-in") return {Size::kAllIn};
  if (word.ends_with('%') || word.ends_with('x')) {
    const Size::Kind kind = word.back() == '%' ? Size::kPercent : Size::kTimes;
    word.pop_back();
    const std::optional<double> amount = word.ends_with('%') ? std::nullopt : ParseShare(word);
    if (amount && *amount > (kind == Size::kTimes ? 1 : 0)) return {kind, *amount};
  }
  throw InputError(fmt::format(
      "'{}' is not a size: write a share of the pot above 0%, such as \"52%\", a multiple above 1 "
      "of the bet faced, such as \"2.5x\", or \"allin\"",
      text));
}

}  // namespace nearnash::holdem
