// Kuhn poker (Kuhn, 1950), for any number of players.
#include "engine/families/poker.h"

namespace nearnash::games {
namespace {

Poker KuhnPoker(const Settings& settings) {
  const size_t players = settings.Integer("players");
  return {.players = players, .ranks = players + 1, .suits = 1, .bets = {1}, .most_bets = 1};
}

}  // namespace

Definition Kuhn() {
  return {.family = {.name = "kuhn",
                     .description = "Kuhn poker: one card each and one bet",
                     .parameters = {{"players", Kind::kInteger, "players", "2", 2,
                                     Poker::kMostPlayers}},
                     .from_papers = true},
          .build = [](const Settings& settings) { return KuhnPoker(settings).Build(settings); },
          .size = [](const Settings& settings) { return KuhnPoker(settings).Measure(); }};
}

}  // namespace nearnash::games
