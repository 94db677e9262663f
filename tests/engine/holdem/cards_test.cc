#include "engine/holdem/cards.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "engine/holdem/flops.h"
#include "engine/holdem/range.h"

namespace nearnash::holdem {
namespace {

uint32_t StrengthOf(std::string_view cards) { return Strength(SetOf(ParseCards(cards))); }

size_t CountHands(std::string_view range) { return MakeRange(ParseRange(range), 0).size(); }

std::string RangeRefusal(std::string_view range) {
  try {
    ParseRange(range);
  } catch (const RangeError& error) {
    return error.what();
  }
  return "accepted";
}

TEST_CASE("five cards fall into the 7,462 classes, as many of each kind as is known") {
  // From high card up to straight flush: the weakest hand of each kind, and how many there are.
  const std::vector<std::pair<std::string_view, int>> kinds = {
      {"7c5d4c3c2c", 1302540}, {"2c2d5c4c3c", 1098240}, {"3c3d2c2d4c", 123552},
      {"2c2d2h4c3c", 54912},   {"5c4d3c2cAc", 10200},   {"7c5c4c3c2c", 5108},
      {"2c2d2h3c3d", 3744},    {"2c2d2h2s3c", 624},     {"5c4c3c2cAc", 40}};
  std::vector<uint32_t> weakest;
  weakest.reserve(kinds.size());
  for (const auto& kind : kinds) weakest.push_back(StrengthOf(kind.first));
  std::vector<int> counts(kinds.size() + 1);
  std::set<uint32_t> classes;
  const auto choose = [&](const auto& self, CardSet cards, Card below, int left) -> void {
    for (Card card = 0; card < below && left > 0; ++card) {
      self(self, cards | SetOf(card), card, left - 1);
    }
    if (left > 0) return;
    classes.insert(Strength(cards));
    ++counts[std::ranges::upper_bound(weakest, Strength(cards)) - weakest.begin()];
  };
  choose(choose, 0, kCards, 5);
  CHECK(classes.size() == 7462);
  for (size_t k = 0; k < kinds.size(); ++k) CHECK(counts[k + 1] == kinds[k].second);
}

TEST_CASE("seven cards are as strong as their best five") {
  std::mt19937 random(1);
  std::vector<Card> deck(kCards);
  std::iota(deck.begin(), deck.end(), 0);
  for (int deal = 0; deal < 20'000; ++deal) {
    // Half of the deals come from five ranks, so that the rare hands are common.
    if (deal == 10'000) std::ranges::sort(deck);
    std::shuffle(deck.begin(), deal < 10'000 ? deck.end() : deck.begin() + 20, random);
    const CardSet seven = SetOf(std::span(deck).first(7));
    uint32_t best = 0;
    for (int a = 0; a < 7; ++a) {
      for (int b = 0; b < a; ++b)
        best = std::max(best, Strength(seven ^ SetOf(deck[a]) ^ SetOf(deck[b])));
    }
    REQUIRE(Strength(seven) == best);
  }
}

TEST_CASE("kickers count only among the best five") {
  CHECK(StrengthOf("AcAd KcKd QcQd 2h") == StrengthOf("AcAd KcKd Qc 3d 2h"));
  CHECK(StrengthOf("AcAd KcKd 3c3d 4h") > StrengthOf("AcAd KcKd 3c3d 2h"));
  CHECK(StrengthOf("6c5d4c3c2h") > StrengthOf("5d4c3c2hAs"));
  CHECK(StrengthOf("3c3d3h2c2d") > StrengthOf("2c2d2hAcAd"));
  CHECK(StrengthOf("Qc Kd Ac 2c 3h") < StrengthOf("2c 2d 3c 4c 5h"));
}

TEST_CASE("ranges name the hands that players expect") {
  CHECK(CountHands("TT") == 6);
  CHECK(CountHands("AK") == 16);
  CHECK(CountHands("AKs+,AQo") == 16);
  CHECK(ParseRange("JJ+") == ParseRange("AA,KK,QQ,JJ"));
  CHECK(ParseRange("44-22") == ParseRange("22,33,44"));
  CHECK(ParseRange("KTs+") == ParseRange("KQs,KJs,KTs"));
  CHECK(ParseRange("A2s-A4s") == ParseRange("A4s,A3s,A2s"));
  CHECK(ParseRange("T8o-86o") == ParseRange("T8o,97o,86o"));
  CHECK(ParseRange("AQ+") == ParseRange("AKs,AKo,AQs,AQo"));
  CHECK(ParseRange(" a5S - a2s : 35 % ,\r\n qd AH,, 1010\n99\t,") ==
        ParseRange("A5s-A2s:0.35,AhQd,TT,99"));
  CHECK(ParseRange("88+,TT:1") == ParseRange("88+"));
  CHECK(MakeRange(ParseRange("AA,KK:0"), SetOf(ParseCards("As"))).size() == 3);
}

TEST_CASE("a range in doubt is refused with the spellings that settle it") {
  CHECK(RangeRefusal("T9s+").find("T9s for that hand alone, or AKs-T9s") != std::string::npos);
  CHECK(RangeRefusal("88+,TT:0.5").find("as TT:1 or as TT:0.5") != std::string::npos);
  CHECK(RangeRefusal("AA:0,75").find("AA:0.75") != std::string::npos);
  for (const char* range : {"AA:50", "AA:-1", "AA:nan", "AA:", "AA:%", "AhAh", "AAs", "A5s-K2s",
                            "A5s-A2o", "AA-A2", "AA KK", "AA:0.5 22", "A", "Ah", "AK++", ":1"}) {
    CAPTURE(range);
    CHECK(RangeRefusal(range) != "accepted");
  }
}

TEST_CASE("any sample of flops stands for all 22,100") {
  for (const size_t count : {size_t{1}, size_t{25}, size_t{1754}, kDistinctFlops}) {
    std::set<CardSet> flops;
    int total = 0, monotone = 0;
    for (const Flop& flop : SampleFlops(count)) {
      flops.insert(SetOf(flop.cards));
      total += flop.weight;
      const auto [a, b, c] = flop.cards;
      if (SuitOf(a) == SuitOf(b) && SuitOf(b) == SuitOf(c)) monotone += flop.weight;
    }
    CHECK(flops.size() == count);
    CHECK(total == 22'100);
    if (count == kDistinctFlops) CHECK(monotone == 4 * 286);
  }
}

}  // namespace
}  // namespace nearnash::holdem
