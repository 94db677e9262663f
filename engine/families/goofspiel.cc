// Goofspiel (Ross, 1971) with the prizes in a known order. Both players bid a card at once and the
// bids are then shown. The higher takes the prize, and a tie destroys it.
#include <fmt/core.h>

#include <array>

#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

constexpr std::array<std::string_view, 6> kCards{"1", "2", "3", "4", "5", "6"};

using Hand = std::vector<std::string_view>;  // One digit each, so that text order is rank order.

std::string PrizeName(size_t round) { return fmt::format("prize{}", round + 1); }

Hand Without(Hand hand, std::string_view card) {
  std::erase(hand, card);
  return hand;
}

void Bid(Tree& tree, std::span<const double> prizes, const Hand& first, const Hand& second,
         const std::array<double, 2>& won, std::string& shown) {
  if (prizes.empty()) return tree.Pay(won);
  tree.Decide(0, shown, first);
  for (const std::string_view bid : first) {
    tree.Decide(1, shown, second);
    for (const std::string_view reply : second) {
      std::array<double, 2> after = won;
      if (bid != reply) after[bid > reply ? 0 : 1] += prizes.front();
      const Append round(shown, ' ', bid, 'v', reply);
      Bid(tree, prizes.subspan(1), Without(first, bid), Without(second, reply), after, shown);
    }
  }
}

Game Build(const Settings& settings) {
  std::vector<double> prizes(settings.Integer("cards"));
  for (size_t round = 0; round < prizes.size(); ++round) {
    prizes[round] = settings.Real(PrizeName(round));
  }
  const Hand hand(kCards.begin(), kCards.begin() + std::ssize(prizes));
  Tree tree(settings, NumberedPlayers(2));
  std::string shown = "start";
  Bid(tree, prizes, hand, hand, {0, 0}, shown);
  return std::move(tree).Finish();
}

std::vector<NamedValue> Draw(const Settings& settings, NumpyRandom& random) {
  std::vector<NamedValue> prizes;
  for (const uint32_t rank : random.Permutation(settings.Integer("cards"))) {
    prizes.push_back({PrizeName(prizes.size()), (rank + 1) * random.Uniform(0.8, 1.2)});
  }
  return prizes;
}

}  // namespace

Definition Goofspiel() {
  std::vector<Parameter> parameters{
      {"cards", Kind::kInteger, "cards in a hand, and prizes", "5", 1, kCards.size(), true}};
  for (size_t round = 0; round < kCards.size(); ++round) {
    parameters.push_back({PrizeName(round), Kind::kDrawn,
                          fmt::format("the prize of round {}", round + 1), "", -kLargestStake,
                          kLargestStake});
  }
  return {.family = {.name = "goofspiel",
                     .description = "Simultaneous bids for prizes in a known order",
                     .parameters = std::move(parameters),
                     .from_papers = true,
                     .seeded = true},
          .build = Build,
          .draw = Draw};
}

}  // namespace nearnash::games
