#include "engine/families/tree.h"

#include <functional>
#include <numeric>

namespace nearnash::games {
namespace {

// The mover's infoset with this label, or the next to be declared.
Index FindInfoset(Numbering& numbering, const Player& mover, std::string_view label) {
  return numbering.Find([&] { return std::hash<std::string_view>()(label); },
                        [&](Index infoset) { return mover.infoset_labels[infoset] == label; });
}

}  // namespace

std::vector<std::string> NumberedPlayers(size_t count) {
  std::vector<std::string> names(count, "Player ");
  for (size_t i = 0; i < count; ++i) names[i] += std::to_string(i + 1);
  return names;
}

NumberedActions::NumberedActions(size_t count, size_t first) : names_(count) {
  for (size_t action = 0; action < count; ++action) names_[action] = std::to_string(first + action);
  views_.assign(names_.begin(), names_.end());
}

Tree::Tree(const Settings& settings, const std::vector<std::string>& player_names)
    : builder_(settings.title, player_names), infosets_(player_names.size()) {
  builder_.Reserve(static_cast<size_t>(settings.size.nodes),
                   static_cast<size_t>(settings.size.terminals));
}

Index Tree::Decide(size_t player, std::string_view knows,
                   std::span<const std::string_view> actions) {
  const Player& mover = builder_.game().players[player];
  const Index infoset = FindInfoset(infosets_[player], mover, knows);
  if (infoset == mover.infosets.size()) builder_.AddInfoset(player, knows, actions);
  builder_.Decision(player, infoset);
  return infoset;
}

void Tree::Chance(std::string_view label, std::span<const std::string_view> outcomes,
                  std::span<const double> weights) {
  const Player& chance = builder_.game().chance;
  const Index infoset = FindInfoset(chance_, chance, label);
  if (infoset == chance.infosets.size()) {
    std::vector<double> probabilities(weights.begin(), weights.end());
    probabilities.resize(outcomes.size(), 1);
    const double total = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
    for (double& probability : probabilities) probability /= total;
    builder_.AddChanceInfoset(label, outcomes, probabilities);
  }
  builder_.Chance(infoset);
}

void BalanceLast(std::span<double> payoffs) {
  payoffs.back() = 0 - std::accumulate(payoffs.begin(), payoffs.end() - 1, 0.0);
}

}  // namespace nearnash::games
