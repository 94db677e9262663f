#include "engine/solve/pieces.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace nearnash::solve {
namespace {

void Clear(Player& player) {
  player.infosets.clear();
  player.sequences = 1;
}

// A piece's payoffs can lie close together and far from 0, where gains would lose their digits.
void Centre(Game& game) {
  const size_t n = game.players.size();
  for (size_t i = 0; i < n; ++i) {
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -lowest;
    for (size_t at = i; at < game.payoffs.size(); at += n) {
      lowest = std::min(lowest, game.payoffs[at]);
      highest = std::max(highest, game.payoffs[at]);
    }
    Player& player = game.players[i];
    player.offset = std::clamp(0.0, lowest, highest);
    player.lowest = lowest - player.offset;
    player.highest = highest - player.offset;
    for (size_t at = i; at < game.payoffs.size(); at += n) game.payoffs[at] -= player.offset;
  }
}

// Calls visit(player, a sequence of the piece, the same in the whole game).
template <class Visit>
void ForEachSequence(const Game& game, const Piece& piece, Visit&& visit) {
  for (size_t i = 0; i < game.players.size(); ++i) {
    for (size_t k = 0; k < piece.origins[i].size(); ++k) {
      const Infoset& local = piece.game.players[i].infosets[k];
      const Index first = game.players[i].infosets[piece.origins[i][k]].first;
      for (Index a = 0; a < local.actions; ++a) visit(i, local.first + a, first + a);
    }
  }
}

}  // namespace

Pieces::Pieces(const Game& game, std::span<const Subgame> subgames)
    : game_(game),
      players_(game.players.size()),
      subgames_(subgames),
      after_(subgames_.size()),
      values_(subgames_.size() * players_) {
  for (auto k = static_cast<Index>(subgames_.size()); k-- > 0;) {
    after_[k] = std::max(after_[k], k + 1);
    after_[subgames_[k].parent] = std::max(after_[subgames_[k].parent], after_[k]);
  }
  for (const Player& player : game.players) {
    local_infosets_.emplace_back(player.infosets.size());
    local_sequences_.emplace_back(player.sequences);
  }
}

std::vector<Pieces::Level> Pieces::Levels() const {
  std::vector<Level> levels(1);
  std::vector<Index> highest_below(subgames_.size());
  std::vector<Index> moves_below(subgames_.size());
  for (auto k = static_cast<Index>(subgames_.size()); k-- > 0;) {
    const Subgame& subgame = subgames_[k];
    const Index moves =
        subgame.end - subgame.root - (subgame.end_terminal - subgame.first_terminal);
    const bool single = moves - moves_below[k] == 1;
    const Index level = highest_below[k] + (single ? 0 : 1);
    if (level == levels.size()) levels.emplace_back();
    (single ? levels[level].moves : levels[level].games).push_back(k);
    highest_below[subgame.parent] = std::max(highest_below[subgame.parent], level);
    moves_below[subgame.parent] += moves;
  }
  return levels;
}

// Returns the node's infoset in the piece, after adding it there if it is new.
Index Pieces::Localise(Node node, Piece& piece) {
  const Infoset& infoset = game_.mover(node).infosets[node.infoset];
  const bool chance = node.mover == Node::kChance;
  Player& player = chance ? piece.game.chance : piece.game.players[node.mover];
  const auto next = static_cast<Index>(player.infosets.size());
  Index parent = 0;
  if (chance) {
    // Chance's infosets may span pieces, so each node gets its own.
    const auto own = game_.probabilities.begin() + infoset.first;
    piece.game.probabilities.insert(piece.game.probabilities.end(), own, own + infoset.actions);
  } else {
    std::vector<Index>& origins = piece.origins[node.mover];
    Index& local = local_infosets_[node.mover][node.infoset];
    if (local < next && origins[local] == node.infoset) return local;
    local = next;
    origins.push_back(node.infoset);
    std::vector<Index>& sequences = local_sequences_[node.mover];
    // Sequences go by first appearance, so those from above the piece come before its own.
    if (infoset.parent >= game_.mover(node).infosets[origins[0]].first) {
      parent = sequences[infoset.parent];
    }
    for (Index a = 0; a < infoset.actions; ++a) sequences[infoset.first + a] = player.sequences + a;
  }
  player.infosets.push_back({parent, player.sequences, infoset.actions});
  player.sequences += infoset.actions;
  return next;
}

void Pieces::Extract(Index k, Piece& piece) {
  Game& game = piece.game;
  game.players.resize(players_);
  std::ranges::for_each(game.players, Clear);
  Clear(game.chance);
  game.probabilities.assign(1, 1);
  game.nodes.clear();
  game.payoffs.clear();
  piece.origins.resize(players_);
  for (std::vector<Index>& origins : piece.origins) origins.clear();
  Walk(
      k,
      [&](Node node) {
        node.infoset = Localise(node, piece);
        game.nodes.push_back(node);
      },
      [&](std::span<const double> payoffs) {
        game.nodes.push_back({Node::kTerminal, 0});
        game.payoffs.insert(game.payoffs.end(), payoffs.begin(), payoffs.end());
      });
  Centre(game);
}

Profile Part(const Game& game, const Piece& piece, const Profile& whole) {
  Profile part = UniformProfile(piece.game);
  ForEachSequence(game, piece,
                  [&](size_t i, Index local, Index s) { part[i][local] = whole[i][s]; });
  return part;
}

void Insert(const Game& game, const Piece& piece, const Profile& part, Profile& whole) {
  ForEachSequence(game, piece,
                  [&](size_t i, Index local, Index s) { whole[i][s] = part[i][local]; });
}

}  // namespace nearnash::solve
