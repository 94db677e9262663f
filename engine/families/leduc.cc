// Leduc hold'em (Southey et al., 2005), for any number of players, ranks and raises.
#include "engine/families/poker.h"
#include "nearnash/error.h"

namespace nearnash::games {
namespace {

// Far more than any study uses. It keeps the recursion over one round shallow.
constexpr int kMostRaises = 100;

size_t UsualRanks(const Settings& settings) { return settings.Integer("players") + 1; }

Poker ConfiguredLeduc(const Settings& settings) {
  Poker poker = LeducPoker(settings.Integer("players"));
  poker.ranks = settings.Integer("ranks");
  poker.most_bets = static_cast<int>(settings.Integer("raises"));
  if (poker.ranks * poker.suits <= poker.players) {
    throw InputError("the deck is too small to deal each player a card and one to the board");
  }
  return poker;
}

}  // namespace

Poker LeducPoker(size_t players) {
  return {.players = players, .ranks = players + 1, .suits = 2, .bets = {2, 4}, .most_bets = 2};
}

Definition Leduc() {
  return {
      .family = {.name = "leduc",
                 .description = "Leduc poker: two rounds of betting around one board card",
                 .parameters = {{"players", Kind::kInteger, "players", "2", 2, Poker::kMostPlayers},
                                {"ranks", Kind::kInteger, "ranks, each in two suits", "players + 1",
                                 2, Poker::kMostRanks, true, UsualRanks},
                                {"raises", Kind::kInteger, "the most bets and raises in a round",
                                 "2", 1, kMostRaises, true}},
                 .from_papers = true},
      .build = [](const Settings& s) { return ConfiguredLeduc(s).Build(s); },
      .size = [](const Settings& s) { return ConfiguredLeduc(s).Measure(); }};
}

}  // namespace nearnash::games
