// Liar's Dice with one die each (Lisý, Lanctot and Bowling, 2015). The players outbid each other on
// how many dice show a face, until one calls the last bid a lie. The highest face is wild.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

constexpr size_t kDice = 2;

class Bidding {
 public:
  explicit Bidding(const Settings& settings)
      : sides_(settings.Integer("sides")), faces_(sides_, 1), tree_(settings, NumberedPlayers(2)) {
    for (size_t bid = 0; bid < kDice * sides_; ++bid) {
      names_.push_back(fmt::format("{}-{}", bid / sides_ + 1, bid % sides_ + 1));
    }
    names_.emplace_back("liar");
    actions_.assign(names_.begin(), names_.end());
  }

  Game Build() && {
    tree_.Chance("roll", faces_.all());
    for (dice_[0] = 0; dice_[0] < sides_; ++dice_[0]) {
      tree_.Chance("roll", faces_.all());
      for (dice_[1] = 0; dice_[1] < sides_; ++dice_[1]) Turn(0, 0);
    }
    return std::move(tree_).Finish();
  }

 private:
  // Bids are numbered in rising order, and `least` is the lowest that is still open.
  void Turn(size_t player, size_t least) {
    const size_t bids = kDice * sides_;
    const bool may_call = least > 0;
    tree_.Decide(player, knows_.assign(faces_[dice_[player]]).append(said_),
                 std::span(actions_).subspan(least, bids - least + may_call));
    for (size_t bid = least; bid < bids; ++bid) {
      const Append heard(said_, ' ', names_[bid]);
      Turn(1 - player, bid + 1);
    }
    if (!may_call) return;
    const size_t winner = IsTrue(least - 1) ? 1 - player : player;
    tree_.Pay(winner == 0 ? std::array{1.0, -1.0} : std::array{-1.0, 1.0});
  }

  bool IsTrue(size_t bid) const {
    size_t showing = 0;
    for (const size_t face : dice_) showing += face == bid % sides_ || face == sides_ - 1;
    return showing > bid / sides_;
  }

  size_t sides_;
  NumberedActions faces_;
  Tree tree_;
  std::vector<std::string> names_;  // The bids, and then the call.
  std::vector<std::string_view> actions_;
  std::array<size_t, kDice> dice_{};
  std::string said_;
  std::string knows_;
};

// Every set of bids is one history, and all but the empty one can end in a call.
Size MeasureBidding(const Settings& settings) {
  const auto sides = static_cast<double>(settings.Integer("sides"));
  const double histories = std::exp2(kDice * sides);
  const double terminals = sides * sides * (histories - 1);
  return {2, 1 + sides + sides * sides * histories + terminals, terminals};
}

}  // namespace

Definition LiarsDice() {
  return {.family = {.name = "liars_dice",
                     .description = "Liar's Dice with one die each",
                     .parameters = {{"sides", Kind::kInteger, "sides of a die", "6", 2, 20}}},
          .build = [](const Settings& settings) { return Bidding(settings).Build(); },
          .size = MeasureBidding};
}

}  // namespace nearnash::games
