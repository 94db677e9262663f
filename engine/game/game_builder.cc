#include "nearnash/game_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "engine/base/huge_pages.h"
#include "engine/base/limits.h"
#include "engine/base/threads.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

// Looking through fewer takes less time than waking a thread.
constexpr size_t kLeastPayoffsToShare = 100'000;

// The checks run at every node, and are inlined only if their messages are kept apart.
[[noreturn]] void RefuseSize(size_t limit, std::string_view what) {
  throw InputError(fmt::format("the game is too large: the limit is {} {}", limit, what));
}

[[noreturn]] void RefusePayoff(double payoff) {
  throw InputError(fmt::format("payoff {} is not a number within ±{}", payoff, kMaxPayoff));
}

[[noreturn]] void RefuseRecall(const Player& mover, size_t seat, Index infoset) {
  throw InputError(fmt::format(
      "imperfect recall at player {} ({}), infoset {}: its nodes follow different moves of that "
      "player",
      seat + 1, mover.name, mover.infoset_numbers[infoset]));
}

void CheckLimit(size_t count, size_t limit, std::string_view what) {
  if (count > limit) RefuseSize(limit, what);
}

bool IsPayoff(double number) { return std::abs(number) <= kMaxPayoff; }

void CheckPayoff(double payoff) {
  if (!IsPayoff(payoff)) RefusePayoff(payoff);
}

Game EmptyGame(std::string title, const std::vector<std::string>& player_names) {
  if (player_names.empty()) throw InputError("the game has no players");
  CheckLimit(player_names.size(), kMaxPlayers, "players");
  Game game;
  game.title = std::move(title);
  for (const std::string& name : player_names) {
    game.players.push_back({.name = name});
    game.players.back().action_labels.Add("");
  }
  game.chance.action_labels.Add("");
  game.probabilities = {1};
  return game;
}

template <class Actions>
Index Declare(Player& player, Index parent, std::string_view label, const Actions& actions,
              std::optional<uint64_t> number) {
  if (actions.empty()) throw InputError("an infoset has no actions");
  CheckLimit(player.sequences + actions.size(), kMaxNodes, "nodes");
  const auto index = static_cast<Index>(player.infosets.size());
  player.infosets.push_back({parent, player.sequences, static_cast<Index>(actions.size())});
  player.sequences += actions.size();
  player.infoset_numbers.push_back(number.value_or(index + 1));
  player.infoset_labels.Add(label);
  for (const auto& action : actions) player.action_labels.Add(action);
  return index;
}

void MeasurePayoffs(Game& game, size_t terminals, std::span<const double> offsets) {
  const size_t n = game.players.size();
  if (game.payoffs.size() != terminals * n) {
    throw InputError(
        fmt::format("expected {} payoffs, found {}", terminals * n, game.payoffs.size()));
  }
  InParallel(n, game.payoffs.size() >= kLeastPayoffsToShare, [&](size_t i) {
    double lowest = game.payoffs[i];
    double highest = lowest;
    bool valid = true;
    for (size_t at = i; at < game.payoffs.size(); at += n) {
      lowest = std::min(lowest, game.payoffs[at]);
      highest = std::max(highest, game.payoffs[at]);
      valid &= IsPayoff(game.payoffs[at]);
    }
    if (!valid) std::ranges::for_each(game.payoffs, CheckPayoff);
    game.players[i].lowest = lowest;
    game.players[i].highest = highest;
  });
  for (size_t i = 0; i < n; ++i) {
    Player& player = game.players[i];
    if (!offsets.empty()) {
      player.offset = offsets[i];
    } else if (NeedsCentring(player.lowest, player.highest)) {
      // The payoffs are within a factor of 2 of each other, so these differences are exact.
      player.offset = game.payoffs[i];
      for (size_t at = i; at < game.payoffs.size(); at += n) game.payoffs[at] -= player.offset;
      player.lowest -= player.offset;
      player.highest -= player.offset;
    }
  }
}

}  // namespace

bool NeedsCentring(double lowest, double highest) {
  return std::max(std::abs(lowest), std::abs(highest)) > 4 * (highest - lowest);
}

GameBuilder::GameBuilder(std::string title, const std::vector<std::string>& player_names)
    : game_(EmptyGame(std::move(title), player_names)), last_(player_names.size(), 0) {}

Index GameBuilder::AddInfoset(size_t player, std::string_view label,
                              std::span<const std::string_view> actions,
                              std::optional<uint64_t> number) {
  return Declare(game_.players[player], last_[player], label, actions, number);
}

Index GameBuilder::AddChanceInfoset(std::string_view label,
                                    std::span<const std::string_view> actions,
                                    std::span<const double> probabilities,
                                    std::optional<uint64_t> number) {
  game_.probabilities.insert(game_.probabilities.end(), probabilities.begin(), probabilities.end());
  return Declare(game_.chance, 0, label, actions, number);
}

void GameBuilder::Decision(size_t player, Index infoset) {
  const Player& mover = game_.players[player];
  if (mover.infosets[infoset].parent != last_[player]) RefuseRecall(mover, player, infoset);
  AddNode(static_cast<Index>(player), infoset);
}

void GameBuilder::Chance(Index infoset) { AddNode(Node::kChance, infoset); }

void GameBuilder::Terminal(std::span<const double> payoffs) {
  CheckLimit(game_.payoffs.size() + payoffs.size(), kMaxPayoffs, "payoffs");
  for (const double payoff : payoffs) {
    CheckPayoff(payoff);
    game_.payoffs.push_back(payoff);
  }
  UnpaidTerminal();
}

void GameBuilder::UnpaidTerminal() {
  ++terminals_;
  AddNode(Node::kTerminal, 0);
}

void GameBuilder::Pay(std::vector<double> payoffs) {
  if (!game_.payoffs.empty()) throw InputError("some terminals have their payoffs already");
  CheckLimit(payoffs.size(), kMaxPayoffs, "payoffs");
  game_.payoffs = std::move(payoffs);
}

void GameBuilder::Reserve(double factor) {
  Reserve(static_cast<size_t>(factor * static_cast<double>(game_.nodes.size())),
          static_cast<size_t>(factor * static_cast<double>(game_.terminals())));
}

void GameBuilder::Reserve(size_t nodes, size_t terminals) {
  ReserveHuge(game_.nodes, std::min(nodes, kMaxNodes));
  ReserveHuge(game_.payoffs, std::min(terminals * game_.players.size(), kMaxPayoffs));
}

inline void GameBuilder::AddNode(Index mover, Index infoset) {
  CheckLimit(game_.nodes.size() + 1, kMaxNodes, "nodes");
  const Node node{mover, infoset};
  // push_back writes the bit fields one by one, and the second then waits for the first.
  std::memcpy(&game_.nodes.emplace_back(), &node, sizeof(node));
  if (mover != Node::kTerminal) {
    const Infoset& entered = game_.mover(node).infosets[infoset];
    open_.emplace_back() = {mover, entered.first, entered.first + entered.actions, entered.parent};
  }
  TakeNextAction();
}

inline void GameBuilder::TakeNextAction() {
  for (; !open_.empty(); open_.pop_back()) {
    Open& top = open_.back();
    const bool exhausted = top.next == top.end;
    if (top.mover != Node::kChance) last_[top.mover] = exhausted ? top.last_before : top.next;
    if (!exhausted) {
      ++top.next;
      return;
    }
  }
}

Game GameBuilder::Finish(std::span<const double> offsets) && {
  if (!complete()) throw InputError("the tree ends before its last terminal");
  MeasurePayoffs(game_, terminals_, offsets);
  return std::move(game_);
}

size_t CountProfiles(std::span<const size_t> actions) {
  CheckLimit(actions.size(), kMaxPlayers, "players");
  size_t profiles = 1;
  size_t nodes = 1;
  for (const size_t count : actions) {
    CheckLimit(count, kMaxNodes, "nodes");
    profiles *= count;
    CheckLimit(nodes += profiles, kMaxNodes, "nodes");
  }
  CheckLimit(profiles * actions.size(), kMaxPayoffs, "payoffs");
  return profiles;
}

Game MatrixGame(std::string title, const std::vector<std::string>& player_names,
                const std::vector<std::vector<std::string>>& actions, std::vector<double> payoffs,
                std::span<const double> offsets) {
  Game game = EmptyGame(std::move(title), player_names);
  const size_t n = game.players.size();
  std::vector<size_t> counts(n);
  size_t nodes = 1;
  for (size_t i = n; i-- > 0;) {
    Declare(game.players[i], 0, "", actions[i], {});
    counts[i] = actions[i].size();
    nodes = 1 + counts[i] * nodes;
  }
  const size_t profiles = CountProfiles(counts);
  game.payoffs = std::move(payoffs);

  // The first play comes first. From the last player up, the subtree of the first action is then
  // copied for each of the others.
  game.nodes = HugeVector<Node>(nodes, Node{Node::kTerminal, 0});
  size_t subtree = 1;
  for (size_t i = n; i-- > 0;) {
    game.nodes[i] = {static_cast<Index>(i), 0};
    Node* const first = &game.nodes[i + 1];
    for (size_t a = 1; a < counts[i]; ++a) std::copy_n(first, subtree, first + a * subtree);
    subtree = 1 + counts[i] * subtree;
  }
  MeasurePayoffs(game, profiles, offsets);
  return game;
}

}  // namespace nearnash
