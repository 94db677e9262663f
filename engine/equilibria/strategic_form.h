// The reduced strategic form of a game, in exact numbers.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/game/exact.h"
#include "nearnash/game.h"

namespace nearnash::equilibria {

// A pure strategy that chooses only where its own earlier choices lead: its sequences, in order.
using PureStrategy = std::vector<Index>;

struct StrategicForm {
  std::vector<std::vector<PureStrategy>> strategies;  // By player.
  std::vector<Rational> payoffs;  // [strategy of player 1]...[strategy of player n][player]
};

// A tree's strategies can be exponentially many. These keep its form to a second's work.
inline constexpr size_t kMostTreeStrategies = 10'000;  // Of one player.
inline constexpr size_t kMostTreeProfiles = 1'000'000;

// The index of the infoset at which a nonempty sequence ends.
size_t InfosetOf(const Player& player, Index sequence);

// By player, in doubles since the counts can overflow any integer.
std::vector<double> CountStrategies(const Game& game);

// Nothing for a tree that is past the limits.
std::optional<StrategicForm> ReducedStrategicForm(const Game& game);

// Of two players. Removes the strategies that another pure one strictly dominates, again and
// again. No equilibrium plays those, and the extreme ones stay extreme.
void RemoveDominated(StrategicForm& form);

// The behaviour strategy that plays as the mixture does; uniform where the mixture never leads.
std::vector<Rational> Behaviour(const Player& player, std::span<const PureStrategy> strategies,
                                std::span<const Rational> mixture);

// Every pure equilibrium, as each player's strategy.
std::vector<std::vector<size_t>> PureEquilibria(const StrategicForm& form, size_t most);

}  // namespace nearnash::equilibria
