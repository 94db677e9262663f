// What a user can say about a payoff table whose reading is in doubt.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nearnash::formats {

// What a comma within a number means.
enum class Comma { kUnknown, kDecimal, kThousands };

// Whatever is unset is inferred from the table.
struct Layout {
  std::optional<bool> grid;    // Otherwise a long table.
  std::optional<bool> pairs;   // Otherwise a grid's cell is one zero-sum payoff.
  std::optional<bool> header;  // The first row holds names.
  std::optional<bool> labels;  // A grid's first column holds names.
  std::optional<char> separator;
  std::optional<Comma> comma;
};

// Reads words joined by '+', such as "grid+header". Throws InputError with the valid choices.
Layout ParseLayout(std::string_view words);

}  // namespace nearnash::formats
