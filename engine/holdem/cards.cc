#include "engine/holdem/cards.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cctype>

#include "nearnash/error.h"

namespace nearnash::holdem {
namespace {

using Ranks = uint32_t;  // Bit r stands for rank r.

enum Category : uint32_t {
  kHighCard,
  kPair,
  kTwoPair,
  kTrips,
  kStraight,
  kFlush,
  kFullHouse,
  kQuads,
  kStraightFlush,
};

// Two sets of as many ranks compare as numbers just as they do at the table.
uint32_t Made(Category category, Ranks ranks, Ranks kickers = 0) {
  return category << (2 * kRanks) | ranks << kRanks | kickers;
}

Ranks Highest(Ranks ranks, int count) {
  while (std::popcount(ranks) > count) ranks &= ranks - 1;
  return ranks;
}

// A bit that rises with the best straight, or 0 if there is none.
Ranks BestStraight(Ranks ranks) {
  const Ranks run = ranks << 1 | ranks >> (kRanks - 1);  // The ace is also below the deuce.
  return std::bit_floor(run & run >> 1 & run >> 2 & run >> 3 & run >> 4);
}

}  // namespace

uint32_t Strength(CardSet cards) {
  std::array<Ranks, kSuits> suits{};
  for (; cards != 0; cards &= cards - 1) {
    const auto card = static_cast<Card>(std::countr_zero(cards));
    suits[SuitOf(card)] |= 1U << RankOf(card);
  }
  Ranks once = 0, twice = 0, thrice = 0, all_four = 0;  // Held at least so many times.
  for (const Ranks suit : suits) {
    // Seven cards with a flush leave too few for a full house or quads.
    if (std::popcount(suit) >= 5) {
      const Ranks straight = BestStraight(suit);
      return straight != 0 ? Made(kStraightFlush, straight) : Made(kFlush, Highest(suit, 5));
    }
    all_four |= thrice & suit;
    thrice |= twice & suit;
    twice |= once & suit;
    once |= suit;
  }
  if (all_four != 0) return Made(kQuads, all_four, Highest(once ^ all_four, 1));
  const Ranks trips = Highest(thrice, 1);
  if (trips != 0 && twice != trips) return Made(kFullHouse, trips, Highest(twice ^ trips, 1));
  if (const Ranks straight = BestStraight(once); straight != 0) return Made(kStraight, straight);
  if (trips != 0) return Made(kTrips, trips, Highest(once ^ trips, 2));
  const Ranks pairs = Highest(twice, 2);
  if (std::popcount(pairs) == 2) return Made(kTwoPair, pairs, Highest(once ^ pairs, 1));
  if (pairs != 0) return Made(kPair, pairs, Highest(once ^ pairs, 3));
  return Made(kHighCard, Highest(once, 5));
}

std::string CardName(Card card) { return {kRankLetters[RankOf(card)], kSuitLetters[SuitOf(card)]}; }

std::string CardNames(std::span<const Card> cards) {
  std::string names;
  for (const Card card : cards) names += CardName(card);
  return names;
}

std::string HandName(Hand hand) { return CardName(hand.high) + CardName(hand.low); }

std::string ClassName(Hand hand) {
  std::string name = {kRankLetters[RankOf(hand.high)], kRankLetters[RankOf(hand.low)]};
  if (name[0] != name[1]) name += SuitOf(hand.high) == SuitOf(hand.low) ? 's' : 'o';
  return name;
}

std::optional<int> TakeRank(std::string_view& text) {
  if (text.empty()) return {};
  const bool ten = text.starts_with("10");
  const int letter = ten ? 'T' : std::toupper(static_cast<unsigned char>(text[0]));
  const size_t rank = kRankLetters.find(static_cast<char>(letter));
  if (rank == text.npos) return {};
  text.remove_prefix(ten ? 2 : 1);
  return static_cast<int>(rank);
}

std::optional<Card> TakeCard(std::string_view& text) {
  std::string_view rest = text;
  const std::optional<int> rank = TakeRank(rest);
  if (!rank || rest.empty()) return {};
  const size_t suit =
      kSuitLetters.find(static_cast<char>(std::tolower(static_cast<unsigned char>(rest[0]))));
  if (suit == rest.npos) return {};
  text = rest.substr(1);
  return MakeCard(*rank, static_cast<int>(suit));
}

std::vector<Card> ParseCards(std::string_view text) {
  constexpr std::string_view kBetween = " ,\t\r\n\u00a0";  // Web pages have no-break spaces.
  std::vector<Card> cards;
  for (size_t next = 0; (next = text.find_first_not_of(kBetween)) != text.npos;) {
    text.remove_prefix(next);
    const std::optional<Card> card = TakeCard(text);
    if (!card) {
      throw InputError(fmt::format(
          "'{}' is not a card: write a rank (2 to 9, T, J, Q, K, A) and a suit (c, d, h, s)",
          text.substr(0, text.find_first_of(kBetween))));
    }
    if ((SetOf(cards) & SetOf(*card)) != 0) {
      throw InputError(fmt::format("the card {} is there twice", CardName(*card)));
    }
    cards.push_back(*card);
  }
  return cards;
}

}  // namespace nearnash::holdem
