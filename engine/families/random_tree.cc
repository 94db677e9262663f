// A tree with hidden information and no symmetry. Chance gives each player a private signal, with
// odds that depend on the signals before it. Then the players move in turn. The moves of the first
// round are seen by all, those of the second by the mover alone, and so on alternately.
#include <cmath>

#include "engine/base/limits.h"
#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

class Grower {
 public:
  explicit Grower(const Settings& settings)
      : players_(settings.Integer("players")),
        depth_(settings.Integer("depth")),
        ties_(settings.Flag("ties")),
        zero_sum_(settings.Flag("zero_sum")),
        signals_(settings.Integer("signals"), 1),
        actions_(settings.Integer("actions"), 1),
        random_(settings.seed),
        tree_(settings, NumberedPlayers(players_)),
        knows_(players_, "signal "),
        payoffs_(players_) {}

  Game Build() && {
    Signal(0, "signals");
    return std::move(tree_).Finish();
  }

 private:
  void Signal(size_t player, const std::string& given) {
    if (player == players_) return Move(0);
    std::vector<double> weights(signals_.all().size());
    for (double& weight : weights) weight = random_.Uniform(0.5, 1.5);
    tree_.Chance(given, signals_.all(), weights);
    for (const std::string_view signal : signals_.all()) {
      const Append learnt(knows_[player], signal, ':');
      Signal(player + 1, given + ' ' + std::string(signal));
    }
  }

  void Move(size_t move) {
    if (move == depth_) return Pay();
    tree_.Decide(move % players_, knows_[move % players_], actions_.all());
    for (const std::string_view action : actions_.all()) Tell(move, action, move + 1);
  }

  // Tells of a move those who will move again, at `turn` or later.
  void Tell(size_t move, std::string_view action, size_t turn) {
    if (turn == depth_ || turn > move + players_) return Move(move + 1);
    const bool seen = move / players_ % 2 == 0 || turn == move + players_;
    const Append learnt(knows_[turn % players_], ' ', seen ? action : "?");
    Tell(move, action, turn + 1);
  }

  void Pay() {
    for (double& payoff : payoffs_) {
      payoff = ties_ ? std::floor(random_.Uniform(-1, 2)) : random_.Uniform(-1, 1);
    }
    if (zero_sum_) BalanceLast(payoffs_);
    tree_.Pay(payoffs_);
  }

  size_t players_;
  size_t depth_;
  bool ties_;
  bool zero_sum_;
  NumberedActions signals_;
  NumberedActions actions_;
  NumpyRandom random_;
  Tree tree_;
  std::vector<std::string> knows_;  // By player.
  std::vector<double> payoffs_;
};

Size Measure(const Settings& settings) {
  Size size{settings.Integer("players"), 1, 1};
  for (size_t level = 0; level < size.players + settings.Integer("depth"); ++level) {
    const size_t branches = settings.Integer(level < size.players ? "signals" : "actions");
    size.nodes += size.terminals *= static_cast<double>(branches);
  }
  return size;
}

}  // namespace

Definition RandomTree() {
  return {.family = {.name = "random_tree",
                     .description = "Private signals, then open and hidden moves; random payoffs",
                     .parameters =
                         {{"players", Kind::kInteger, "players", "2", 1, kMaxPlayers},
                          {"depth", Kind::kInteger, "moves after the signals", "4", 1, 24},
                          {"actions", Kind::kInteger, "actions at each move", "3", 2, 1000},
                          {"signals", Kind::kInteger, "values of a private signal", "3", 1, 1000},
                          {"ties", Kind::kFlag, "payoffs are -1, 0 or 1", "false", 0, 0, true},
                          {"zero_sum", Kind::kFlag, "the last player pays the others", "false", 0,
                           0, true}},
                     .seeded = true},
          .build = [](const Settings& settings) { return Grower(settings).Build(); },
          .size = Measure};
}

}  // namespace nearnash::games
