#include "tests/support/penalties.h"

#include <cmath>
#include <random>
#include <string>
#include <utility>

#include "nearnash/game_builder.h"
#include "tests/support/random_game.h"

namespace nearnash::testing {
namespace {

class Penaliser {
 public:
  explicit Penaliser(uint64_t seed) : seed_(seed), players_(2 + seed % 2), random_(seed) {
    for (size_t i = 0; i < players_; ++i) {
      penalties_.push_back(std::pow(10, Uniform(3, 12)));
      scales_.push_back(std::pow(10, Uniform(-6, 6)));
      shifts_.push_back(Uniform(-1000, 1000));
    }
  }

  PenalisedGame Make() && {
    const bool ties = seed_ % 5 == 0;
    const bool matrix = seed_ / 2 % 2 == 0;
    plain_ = matrix ? PlainMatrix(ties) : RandomGame(seed_, {.players = players_, .ties = ties});
    Game penalised = matrix ? PenalisedMatrix() : PenalisedTree();
    for (size_t i = 0; i < players_; ++i) scales_[i] *= Range(i);
    return {std::move(plain_), std::move(penalised), std::move(scales_)};
  }

 private:
  double Uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(random_() >> 11) * 0x1p-53;
  }
  double Range(size_t i) const {
    const double range = plain_.players[i].payoff_range();
    return range > 0 ? range : 1;
  }

  // Charges player i its penalty. The windfall depends on nothing that its receiver does.
  void Charge(size_t i, std::vector<double>& payoffs) {
    const bool varies = seed_ / 4 % 2 == 1;
    const bool windfall = seed_ / 8 % 2 == 1;
    payoffs[i] -= penalties_[i] * Range(i) * (varies ? Uniform(1, 3) : 1);
    const size_t next = (i + 1) % players_;
    if (windfall) payoffs[next] += penalties_[i] * Range(next);
  }

  std::vector<double> InNewUnits(std::vector<double> payoffs) const {
    for (size_t i = 0; i < players_; ++i) payoffs[i] = scales_[i] * (payoffs[i] + shifts_[i]);
    return payoffs;
  }

  Game Table(size_t actions, std::vector<double> payoffs) const {
    return MatrixGame("", std::vector<std::string>(players_),
                      {players_, std::vector<std::string>(actions)}, std::move(payoffs));
  }

  Game PlainMatrix(bool ties) {
    const auto actions = static_cast<size_t>(Uniform(2, players_ == 2 ? 12 : 5));
    std::vector<double> payoffs(static_cast<size_t>(std::pow(actions, players_)) * players_);
    for (double& payoff : payoffs) payoff = ties ? std::floor(Uniform(0, 2)) : Uniform(-1, 1);
    return Table(actions, std::move(payoffs));
  }

  // The new action is the first one again, at a price.
  Game PenalisedMatrix() {
    const size_t actions = plain_.players[0].infosets[0].actions;
    std::vector<double> payoffs;
    for (size_t cell = 0; cell < static_cast<size_t>(std::pow(actions + 1, players_)); ++cell) {
      std::vector<size_t> chosen(players_);
      for (size_t i = players_, rest = cell; i-- > 0; rest /= actions + 1) {
        chosen[i] = rest % (actions + 1);
      }
      size_t plain_cell = 0;
      for (const size_t action : chosen) plain_cell = plain_cell * actions + action % actions;
      std::vector<double> own = PlainPayoffs(plain_cell);
      for (size_t i = 0; i < players_; ++i) {
        if (chosen[i] == actions) Charge(i, own);
      }
      for (const double payoff : InNewUnits(own)) payoffs.push_back(payoff);
    }
    return Table(actions + 1, std::move(payoffs));
  }

  std::vector<double> PlainPayoffs(size_t terminal) const {
    const double* first = &plain_.payoffs[terminal * players_];
    return {first, first + players_};
  }

  Game PenalisedTree() {
    GameBuilder builder("", std::vector<std::string>(players_));
    CopyNode(builder);
    return std::move(builder).Finish();
  }

  // The new action ends the game.
  void CopyNode(GameBuilder& builder) {
    const Node node = plain_.nodes[node_++];
    if (node.mover == Node::kTerminal) {
      builder.Terminal(InNewUnits(PlainPayoffs(terminal_++)));
      return;
    }
    const Infoset& infoset = plain_.mover(node).infosets[node.infoset];
    if (node.mover == Node::kChance) {
      builder.Chance(builder.AddChanceInfoset(
          "", std::vector<std::string_view>(infoset.actions),
          std::span(plain_.probabilities).subspan(infoset.first, infoset.actions)));
    } else {
      if (node.infoset == builder.game().players[node.mover].infosets.size()) {
        builder.AddInfoset(node.mover, "", std::vector<std::string_view>(infoset.actions + 1));
      }
      builder.Decision(node.mover, node.infoset);
    }
    for (Index a = 0; a < infoset.actions; ++a) CopyNode(builder);
    if (node.mover == Node::kChance) return;
    std::vector<double> payoffs = PlainPayoffs(terminal_ - 1);
    Charge(node.mover, payoffs);
    builder.Terminal(InNewUnits(payoffs));
  }

  uint64_t seed_;
  size_t players_;
  std::mt19937_64 random_;
  std::vector<double> penalties_, scales_, shifts_;
  Game plain_;
  size_t node_ = 0;
  size_t terminal_ = 0;
};

}  // namespace

PenalisedGame RandomPenalisedGame(uint64_t seed) { return Penaliser(seed).Make(); }

}  // namespace nearnash::testing
