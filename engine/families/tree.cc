#include "engine/families/tree.h"

#include <numeric>

namespace nearnash::games {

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
    : builder_(settings.title, player_names), infosets_(player_names.size()) {}

void Tree::Decide(size_t player, std::string_view knows,
                  std::span<const std::string_view> actions) {
  Infosets& known = infosets_[player];
  auto found = known.find(knows);
  if (found == known.end()) {
    found = known.emplace(knows, builder_.AddInfoset(player, knows, actions)).first;
  }
  builder_.Decision(player, found->second);
}

void Tree::Chance(std::string_view label, std::span<const std::string_view> outcomes,
                  std::span<const double> weights) {
  auto found = chance_.find(label);
  if (found == chance_.end()) {
    std::vector<double> probabilities(weights.begin(), weights.end());
    probabilities.resize(outcomes.size(), 1);
    const double total = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
    for (double& probability : probabilities) probability /= total;
    found = chance_.emplace(label, builder_.AddChanceInfoset(label, outcomes, probabilities)).first;
  }
  builder_.Chance(found->second);
}

void BalanceLast(std::span<double> payoffs) {
  payoffs.back() = 0 - std::accumulate(payoffs.begin(), payoffs.end() - 1, 0.0);
}

}  // namespace nearnash::games
