// Cards, hands of two cards, and the strength of a hand at showdown.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nearnash::holdem {

inline constexpr int kRanks = 13;
inline constexpr int kSuits = 4;
inline constexpr int kCards = 52;
inline constexpr int kHands = 1326;
inline constexpr std::string_view kRankLetters = "23456789TJQKA";
inline constexpr std::string_view kSuitLetters = "cdhs";

using Card = uint8_t;      // 4 * rank + suit, so 2c is 0 and As is 51.
using CardSet = uint64_t;  // Bit c stands for card c.

constexpr Card MakeCard(int rank, int suit) { return static_cast<Card>(kSuits * rank + suit); }
constexpr int RankOf(Card card) { return card / kSuits; }
constexpr int SuitOf(Card card) { return card % kSuits; }
constexpr CardSet SetOf(Card card) { return CardSet{1} << card; }
constexpr CardSet SetOf(std::span<const Card> cards) {
  CardSet set = 0;
  for (const Card card : cards) set |= SetOf(card);
  return set;
}

struct Hand {
  Card high;
  Card low;  // Less than `high`.

  constexpr CardSet set() const { return SetOf(high) | SetOf(low); }
  // Below kHands, and in the order in which hands compare.
  constexpr int index() const { return high * (high - 1) / 2 + low; }
  auto operator<=>(const Hand&) const = default;  // NOLINT(modernize-use-nullptr)
};

constexpr Hand MakeHand(Card a, Card b) { return a > b ? Hand{a, b} : Hand{b, a}; }

// Of the best five among five to seven cards. The greater wins, and equal ones tie. Below 2^30.
uint32_t Strength(CardSet cards);

std::string CardName(Card card);                     // "Ah"
std::string CardNames(std::span<const Card> cards);  // "Ah7d2c"
std::string HandName(Hand hand);                     // "AhQd"
std::string ClassName(Hand hand);                    // "AQo", "AQs" or "AA"

// Each takes what it names from the front of `text`, if it is there.
std::optional<int> TakeRank(std::string_view& text);
std::optional<Card> TakeCard(std::string_view& text);

// Reads cards in either letter case, side by side or with spaces or commas between them. A ten is
// T or 10. Throws InputError for anything else, and for a card that is there twice.
std::vector<Card> ParseCards(std::string_view text);

}  // namespace nearnash::holdem
