#include "engine/equilibria/locks.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "nearnash/error.h"
#include "nearnash/game_builder.h"

namespace nearnash {

LockedGame Lock(const Game& game, const Locks& locks) {
  if (!std::ranges::equal(locks, game.players, {}, std::ranges::size, &Player::sequences)) {
    throw InputError("the locks are of another game");
  }
  const size_t n = game.players.size();
  std::vector<std::string> names(n);
  std::vector<double> offsets(n);
  std::ranges::transform(game.players, names.begin(), &Player::name);
  std::ranges::transform(game.players, offsets.begin(), &Player::offset);
  GameBuilder builder(game.title, names);
  LockedGame locked{.origins = std::vector<std::vector<Index>>(n),
                    .sequences = BySequence<Index>(n, {0})};
  for (const std::vector<Rational>& entries : locks) {
    std::vector<double>& own = locked.play.emplace_back(entries.size(), 1);
    for (size_t s = 1; s < own.size(); ++s) own[s] = entries[s].ToDouble();
  }
  std::vector<Rational> exact_chance = {1};

  // Returns what the node becomes, after declaring its infoset.
  const auto declare = [&](Node node) -> Node {
    const Player& mover = game.mover(node);
    const auto [parent, first, actions] = mover.infosets[node.infoset];
    std::vector<std::string_view> labels(actions);
    for (Index a = 0; a < actions; ++a) labels[a] = mover.action_labels[first + a];
    const std::string_view label = mover.infoset_labels[node.infoset];
    const bool chance = node.mover == Node::kChance;
    const auto own =
        std::span(chance ? game.probabilities : locked.play[node.mover]).subspan(first, actions);
    if (std::ranges::max(own) == 0) {
      locked.origins[node.mover].push_back(node.infoset);
      for (Index a = 0; a < actions; ++a) locked.sequences[node.mover].push_back(first + a);
      return {node.mover,
              builder.AddInfoset(node.mover, label, labels, mover.infoset_numbers[node.infoset])};
    }
    if (game.exact) {
      const auto exact = (chance ? game.exact->probabilities : locks[node.mover]).begin() + first;
      exact_chance.insert(exact_chance.end(), exact, exact + actions);
    }
    return {Node::kChance, builder.AddChanceInfoset(label, labels, own)};
  };

  std::vector<std::vector<Node>> declared(Node::kChance + 1);  // [mover][infoset]
  size_t terminal = 0;
  for (const Node node : game.nodes) {
    if (node.mover == Node::kTerminal) {
      builder.Terminal(std::span(game.payoffs).subspan(terminal++ * n, n));
      continue;
    }
    // Infosets are numbered by their first appearance.
    if (node.infoset == declared[node.mover].size()) declared[node.mover].push_back(declare(node));
    const Node now = declared[node.mover][node.infoset];
    now.mover == Node::kChance ? builder.Chance(now.infoset)
                               : builder.Decision(now.mover, now.infoset);
  }
  locked.game = std::move(builder).Finish(offsets);
  for (size_t i = 0; i < n; ++i) locked.game.players[i].offset_rest = game.players[i].offset_rest;
  if (game.exact) {
    locked.game.exact = std::make_shared<const ExactNumbers>(
        ExactNumbers{std::move(exact_chance), game.exact->payoffs});
  }
  return locked;
}

Profile LockedGame::Narrow(const Profile& whole) const {
  if (!std::ranges::equal(whole, play, {}, std::ranges::size, std::ranges::size)) {
    throw InputError("the profile is of another game");
  }
  Profile part(whole.size());
  for (size_t i = 0; i < part.size(); ++i) {
    for (const Index s : sequences[i]) part[i].push_back(whole[i][s]);
  }
  return part;
}

Profile LockedGame::Widen(const Profile& part, Profile whole) const {
  for (size_t i = 0; i < part.size(); ++i) {
    for (size_t s = 0; s < part[i].size(); ++s) whole[i][sequences[i][s]] = part[i][s];
  }
  return whole;
}

}  // namespace nearnash
