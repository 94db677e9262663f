#include "nearnash/game.h"

#include <algorithm>

#include "engine/base/hash.h"

namespace nearnash {

double PayoffRange(const Game& game) {
  double range = 0;
  for (const Player& a : game.players) {
    for (const Player& b : game.players) {
      const double apart = (a.offset - b.offset) + (a.offset_rest - b.offset_rest);
      range = std::max(range, apart + (a.highest - b.lowest));
    }
  }
  return range;
}

bool IsOneShot(const Game& game) {
  const auto moves_once = [](const Player& player) { return player.infosets.size() == 1; };
  if (!game.chance.infosets.empty() || !std::ranges::all_of(game.players, moves_once)) return false;
  // No player moves twice in a play, so all have moved where the depth is their number.
  std::vector<Index> actions_left;
  actions_left.reserve(game.players.size());
  for (const Node node : game.nodes) {
    if (node.mover != Node::kTerminal) {
      actions_left.push_back(game.players[node.mover].infosets[0].actions);
      continue;
    }
    if (actions_left.size() < game.players.size()) return false;
    while (!actions_left.empty() && --actions_left.back() == 0) actions_left.pop_back();
  }
  return true;
}

uint64_t Fingerprint(const Game& game) {
  uint64_t hash = game.players.size();
  for (const Player& player : game.players) hash = MixReal(hash, player.offset);
  for (const Node node : game.nodes) {
    hash = Mix(hash, node.mover);
    if (node.mover == Node::kTerminal) continue;
    const Infoset& infoset = game.mover(node).infosets[node.infoset];
    hash = Mix(hash, infoset.actions);
    if (node.mover != Node::kChance) {
      hash = Mix(hash, node.infoset);
      continue;
    }
    for (Index a = 0; a < infoset.actions; ++a) {
      hash = MixReal(hash, game.probabilities[infoset.first + a]);
    }
  }
  for (const double payoff : game.payoffs) hash = MixReal(hash, payoff);
  return hash;
}

}  // namespace nearnash
