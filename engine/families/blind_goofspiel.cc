// Goofspiel with hidden bids (Lanctot et al., 2009). The prizes come in falling order, and the
// players learn only who won each. Whoever wins more points gets 1, and the other -1.
#include <array>

#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

constexpr std::array<std::string_view, 7> kBids{"1", "2", "3", "4", "5", "6", "7"};

struct Bidder {
  std::vector<std::string_view> hand;  // One digit each, so that text order is rank order.
  std::string knows = "start";

  Bidder After(std::string_view bid, int result) const {
    Bidder next = *this;
    std::erase(next.hand, bid);
    next.knows.append(" ").append(bid).append(result > 0 ? "w" : result < 0 ? "l" : "t");
    return next;
  }
};

int Sign(int number) { return (number > 0) - (number < 0); }

// The prize is worth as many points as there are cards in a hand. `lead` is the first player's.
void BidBlind(Tree& tree, const Bidder& first, const Bidder& second, int lead) {
  const int prize = static_cast<int>(first.hand.size());
  if (prize == 1) {
    const int result = Sign(lead + Sign(first.hand[0].compare(second.hand[0])));
    return tree.Pay(
        std::array<double, 2>{static_cast<double>(result), static_cast<double>(-result)});
  }
  tree.Decide(0, first.knows, first.hand);
  for (const std::string_view bid : first.hand) {
    tree.Decide(1, second.knows, second.hand);
    for (const std::string_view reply : second.hand) {
      const int result = Sign(bid.compare(reply));
      BidBlind(tree, first.After(bid, result), second.After(reply, -result), lead + result * prize);
    }
  }
}

Game BuildBlind(const Settings& settings) {
  const Bidder bidder{.hand = {kBids.begin(), kBids.begin() + settings.Integer("cards")}};
  Tree tree(settings, NumberedPlayers(2));
  BidBlind(tree, bidder, bidder, 0);
  return std::move(tree).Finish();
}

}  // namespace

Definition BlindGoofspiel() {
  return {.family = {.name = "blind_goofspiel",
                     .description = "Zero-sum Goofspiel in which the bids stay hidden",
                     .parameters = {{"cards", Kind::kInteger, "cards in a hand, and prizes", "4", 2,
                                     kBids.size()}}},
          .build = BuildBlind};
}

}  // namespace nearnash::games
