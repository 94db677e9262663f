#include "io/formats/endgame_file.h"

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "engine/base/parse.h"
#include "io/text/source.h"
#include "io/text/table.h"

namespace nearnash::formats {
namespace {

double EndgameNumber(std::string_view word) {
  const std::optional<double> number = ParseNumber<double>(word);
  if (!number || *number < 0 || *number > holdem::kMaxChips) {
    throw InputError(
        fmt::format("{} is not a number from 0 to {:g}", Quoted(word), holdem::kMaxChips));
  }
  return *number;
}

// The file's cards run 2s, 2h, 2d, 2c, 3s, ..., and its hands are their pairs in that order.
void ReadEndgameReach(std::string_view text, Endgame& endgame) {
  std::vector<double> numbers;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) numbers.push_back(EndgameNumber(word));
  if (numbers.size() != 2 * holdem::kHands) {
    throw InputError(
        fmt::format("-reach needs {} weights for each of two players, but has {} in all",
                    holdem::kHands, numbers.size()));
  }
  const auto card = [](int k) {
    return holdem::MakeCard(k / holdem::kSuits, holdem::kSuits - 1 - k % holdem::kSuits);
  };
  auto next = numbers.begin();
  for (holdem::HandWeights& weights : endgame.weights) {
    for (int a = 0; a < holdem::kCards; ++a) {
      for (int b = a + 1; b < holdem::kCards; ++b) {
        weights[holdem::MakeHand(card(a), card(b)).index()] = *next++;
      }
    }
  }
}

}  // namespace

Endgame ReadEndgame(const std::string& name, std::string_view text) {
  const Source source(name, text);
  Endgame endgame;
  double round = 0;
  std::set<std::string_view> missing = {"-round", "-board", "-pot", "-reach"};
  size_t number = 1;
  for (std::string_view rest = source.text(); !rest.empty(); ++number) {
    const std::string_view line = Trimmed(TakeLine(rest));
    if (line.empty()) continue;
    const std::string_view key = line.substr(0, line.find_first_of(" \t"));
    const std::string_view value = Trimmed(line.substr(key.size()));
    try {
      if (missing.erase(key) == 0) {
        throw InputError(fmt::format(
            "found {}, but the lines are -round, -board, -pot and -reach, once each", Quoted(key)));
      }
      if (key == "-round") round = EndgameNumber(value);
      if (key == "-board") endgame.board = holdem::ParseCards(value);
      if (key == "-pot") endgame.pot = EndgameNumber(value);
      if (key == "-reach") ReadEndgameReach(value, endgame);
    } catch (const InputError& error) {
      source.Fail(number, Printable(error.what()));
    }
  }
  if (!missing.empty()) source.Fail(0, fmt::format("there is no line {}", *missing.begin()));
  if (endgame.pot == 0) source.Fail(0, "the pot is empty");
  // The first round is before the flop.
  if (round + 1 != static_cast<double>(endgame.board.size())) {
    source.Fail(0, fmt::format("round {} does not go with {} cards", round, endgame.board.size()));
  }
  return endgame;
}

}  // namespace nearnash::formats
