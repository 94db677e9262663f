#include "engine/game.h"

#include "engine/hash.h"

namespace nearnash {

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
