#include "engine/holdem/range.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <string>

#include "engine/base/parse.h"
#include "engine/base/text.h"

namespace nearnash::holdem {
namespace {

// A pair, or two ranks that are suited ('s'), offsuit ('o') or either (0).
struct HandClass {
  int high;
  int low;
  char suits = 0;

  std::string name() const {
    std::string text = {kRankLetters[high], kRankLetters[low]};
    return suits != 0 ? text + suits : text;
  }
};

std::optional<HandClass> TakeClass(std::string_view& text) {
  const std::optional<int> first = TakeRank(text);
  const std::optional<int> second = TakeRank(text);
  if (!first || !second) return {};
  HandClass hands{std::max(*first, *second), std::min(*first, *second)};
  if (first != second && !text.empty()) {
    const auto letter = static_cast<char>(std::tolower(static_cast<unsigned char>(text[0])));
    if (letter == 's' || letter == 'o') {
      hands.suits = letter;
      text.remove_prefix(1);
    }
  }
  return hands;
}

// Every class from one end to the other: either the kicker moves, or both ranks do.
std::vector<Hand> HandsBetween(HandClass from, HandClass to) {
  if (from.low > to.low) std::swap(from, to);
  const bool both_move = from.high - from.low == to.high - to.low;
  const bool kicker_moves = from.high == to.high && to.high != to.low;
  if (from.suits != to.suits || !(both_move || kicker_moves)) {
    throw InputError("has ends that do not match; spans are like 99-22, A5s-A2s or T9s-54s");
  }
  std::vector<Hand> hands;
  for (int low = from.low; low <= to.low; ++low) {
    const int high = both_move ? low + from.high - from.low : from.high;
    for (int a = 0; a < kSuits; ++a) {
      for (int b = 0; b < (high == low ? a : kSuits); ++b) {
        if (from.suits == (a == b ? 'o' : 's')) continue;
        hands.push_back({MakeCard(high, a), MakeCard(low, b)});
      }
    }
  }
  return hands;
}

std::vector<Hand> HandsFrom(HandClass from) {
  constexpr int kAce = kRanks - 1;
  if (from.high == from.low) return HandsBetween(from, {kAce, kAce});
  if (from.low == from.high - 1 && from.high != kAce) {
    const HandClass top{kAce, kAce - 1, from.suits};
    throw InputError(fmt::format(
        "means different hands to different programs: write {0} for that hand alone, or {1}-{0} "
        "for the higher connectors too",
        from.name(), top.name()));
  }
  return HandsBetween(from, {from.high, from.high - 1, from.suits});
}

// Throws the end of a sentence that begins with the item.
std::vector<Hand> HandsNamed(std::string_view name) {
  std::string_view rest = name;
  const std::optional<Card> first = TakeCard(rest);
  const std::optional<Card> second = TakeCard(rest);
  if (first && second && rest.empty()) {
    if (first == second) throw InputError("has one card twice");
    return {MakeHand(*first, *second)};
  }
  rest = name;
  if (const std::optional<HandClass> from = TakeClass(rest)) {
    if (rest.empty()) return HandsBetween(*from, *from);
    if (rest == "+") return HandsFrom(*from);
    if (rest[0] == '-') {
      rest.remove_prefix(1);
      const std::optional<HandClass> to = TakeClass(rest);
      if (to && rest.empty()) return HandsBetween(*from, *to);
    }
  }
  throw InputError(
      "is not an item like TT, AK, AKs, AKo, AhQd, 88+, A8s+ or A5s-A2s; commas go between items");
}

// The text with plain spaces and dashes, and commas for line ends. Offsets into it stay the same.
std::string Tidied(std::string_view text) {
  std::string tidy(text);
  for (size_t i = 0; i < tidy.size(); ++i) {
    // Web pages have no-break spaces and en dashes.
    if (text.substr(i).starts_with("\u00a0")) tidy.replace(i, 2, "  ");
    if (text.substr(i).starts_with("\u2013")) tidy.replace(i, 3, " - ");
    if (tidy[i] == '\n') tidy[i] = ',';
    if (std::isspace(static_cast<unsigned char>(tidy[i])) != 0) tidy[i] = ' ';
  }
  return tidy;
}

std::string WithoutSpaces(std::string_view text) {
  std::string joined(text);
  std::erase(joined, ' ');
  return joined;
}

double WeightOf(std::string_view item, size_t colon) {
  if (colon == item.npos) return 1;
  // Spaces inside a number stay, so that "AA:0.5 22" is not a weight of 0.522.
  std::string_view text = item.substr(colon + 1);
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  const std::optional<double> weight = ParseShare(text);
  if (!weight || *weight < 0 || *weight > 1) {
    throw InputError("needs a weight from 0 to 1, such as 0.5, or a percentage, such as 50%");
  }
  return *weight;
}

}  // namespace

std::optional<double> ParseShare(std::string_view text) {
  std::string digits(text);
  if (text.ends_with('%')) {
    // Scaling the text, not the number, makes 35% the very double that 0.35 is.
    digits.erase(digits.find_last_not_of(' ', digits.size() - 2) + 1);
    digits += "e-2";
  }
  return ParseNumber<double>(digits);
}

HandWeights ParseRange(std::string_view text, double unnamed) {
  if (text.size() > kMaxRangeBytes) {
    throw RangeError(fmt::format("a range may have at most {} characters", kMaxRangeBytes), 0);
  }
  HandWeights weights;
  weights.fill(unnamed);
  std::vector<std::string_view> named_by(kHands);
  const std::string tidy = Tidied(text);
  std::string_view previous;
  for (const std::string_view item : Split(tidy, ',')) {
    try {
      if (previous.ends_with(":0") && item.data() == previous.data() + previous.size() + 1 &&
          item.find_first_not_of("0123456789") == item.npos) {
        throw InputError(fmt::format(
            "follows '{0},' like the rest of a decimal: write {0}.{1} for a weight, or put a space "
            "after the comma for a hand",
            previous, item));
      }
      const size_t colon = item.find(':');
      const std::vector<Hand> hands = HandsNamed(WithoutSpaces(item.substr(0, colon)));
      const double weight = WeightOf(item, colon);
      for (const Hand hand : hands) {
        const int h = hand.index();
        if (!named_by[h].empty() && weights[h] != weight) {
          throw InputError(fmt::format(
              "and '{0}' give {1} different weights, and programs disagree on which wins: name it "
              "once, as {1}:{2} or as {1}:{3}, and leave it out of the other item",
              named_by[h], hands.size() == 1 ? HandName(hand) : ClassName(hand), weights[h],
              weight));
        }
        weights[h] = weight;
        named_by[h] = item;
      }
    } catch (const InputError& error) {
      constexpr size_t kShown = 40;
      throw RangeError(fmt::format("'{}' {}", item.substr(0, kShown), error.what()),
                       item.data() - tidy.data());
    }
    previous = item;
  }
  return weights;
}

Range MakeRange(const HandWeights& weights, CardSet board) {
  Range range;
  for (Card high = 1; high < kCards; ++high) {
    for (Card low = 0; low < high; ++low) {
      const Hand hand{high, low};
      if (weights[hand.index()] <= 0 || (hand.set() & board) != 0) continue;
      range.hands.push_back(hand);
      range.weights.push_back(weights[hand.index()]);
    }
  }
  return range;
}

}  // namespace nearnash::holdem
