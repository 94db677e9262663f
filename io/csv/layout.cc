#include "io/csv/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/base/error.h"
#include "io/text/source.h"

namespace nearnash::formats {
namespace {

struct Word {
  std::string_view name;
  Layout says;
};

constexpr std::array<Word, 13> kWords = {{
    {"grid", {.grid = true}},
    {"long", {.grid = false}},
    {"pairs", {.grid = true, .pairs = true}},
    {"zero-sum", {.grid = true, .pairs = false}},
    {"header", {.header = true}},
    {"no-header", {.header = false}},
    {"labels", {.grid = true, .labels = true}},
    {"no-labels", {.grid = true, .labels = false}},
    {"comma", {.separator = ','}},
    {"semicolon", {.separator = ';'}},
    {"tab", {.separator = '\t'}},
    {"decimal-comma", {.comma = Comma::kDecimal}},
    {"thousands", {.comma = Comma::kThousands}},
}};

const Layout& Meaning(std::string_view name) {
  const auto word = std::ranges::find(kWords, LowerCase(name), &Word::name);
  if (word != kWords.end()) return word->says;
  std::string choices;
  for (const Word& known : kWords) choices += fmt::format(" {},", known.name);
  throw InputError(
      fmt::format("unknown layout {}; choose from{} joined by '+'", Quoted(name), choices));
}

}  // namespace

Layout ParseLayout(std::string_view words) {
  Layout layout;
  const auto merge = [&](auto& setting, const auto& said) {
    if (!said) return;
    if (setting && setting != said) {
      throw InputError(fmt::format("the layout {} contradicts itself", Quoted(words)));
    }
    setting = said;
  };
  for (std::string_view rest = words; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find_first_of("+,"));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
    const Layout& says = Meaning(Trimmed(name));
    merge(layout.grid, says.grid);
    merge(layout.pairs, says.pairs);
    merge(layout.header, says.header);
    merge(layout.labels, says.labels);
    merge(layout.separator, says.separator);
    merge(layout.comma, says.comma);
  }
  return layout;
}

}  // namespace nearnash::formats
