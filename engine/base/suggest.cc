#include "engine/base/suggest.h"

#include <algorithm>
#include <cctype>

namespace nearnash {
namespace {

// Any short name is a few edits from any other, so a longer one may have more slips.
constexpr size_t kLettersPerSlip = 3;

bool SameLetter(char a, char b) {
  const auto folded = [](char c) {
    return c == '-' ? '_' : std::tolower(static_cast<unsigned char>(c));
  };
  return folded(a) == folded(b);
}

// The fewest insertions, deletions, changes and swaps of neighbours that turn one into the other.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> edits(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        edits[i][j] = i + j;
        continue;
      }
      const size_t change = SameLetter(a[i - 1], b[j - 1]) ? 0 : 1;
      edits[i][j] =
          std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && SameLetter(a[i - 1], b[j - 2]) && SameLetter(a[i - 2], b[j - 1])) {
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits[a.size()][b.size()];
}

}  // namespace

std::string DidYouMean(std::string_view unknown, const std::vector<std::string>& known) {
  std::string suggestion;
  size_t fewest = unknown.size() / kLettersPerSlip + 1;
  for (const std::string& name : known) {
    // The lengths alone rule out most names, and any text too long to compare quickly.
    if (unknown.size() >= name.size() + fewest) continue;
    if (const size_t edits = EditDistance(unknown, name); edits < fewest) {
      fewest = edits;
      suggestion = " (did you mean '" + name + "'?)";
    }
  }
  return suggestion;
}

}  // namespace nearnash
