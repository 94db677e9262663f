// Leduc hold'em (Southey et al., 2005), for any number of players.
#include "engine/families/poker.h"

namespace nearnash::games {

Poker LeducPoker(size_t players) {
  return {.players = players, .suits = 2, .bets = {2, 4}, .most_bets = 2};
}

Definition Leduc() {
  return {.family = {.name = "leduc",
                     .description = "Leduc poker: two rounds of betting around one board card",
                     .parameters = {{"players", Kind::kInteger, "players", "2", 2,
                                     Poker::kMostPlayers}},
                     .from_papers = true},
          .build = [](const Settings& s) { return LeducPoker(s.Integer("players")).Build(s); },
          .size = [](const Settings& s) { return LeducPoker(s.Integer("players")).Measure(); }};
}

}  // namespace nearnash::games
