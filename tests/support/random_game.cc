#include "tests/support/random_game.h"

#include <map>
#include <random>
#include <string>
#include <utility>

#include "engine/base/hash.h"
#include "nearnash/game_builder.h"

namespace nearnash::testing {
namespace {

// A player's infoset is all that it has seen and done, which gives perfect recall.
class Grower {
 public:
  Grower(uint64_t seed, const RandomGameOptions& options)
      : seed_(seed),
        options_(options),
        builder_("random", std::vector<std::string>(options.players, "player")),
        infosets_(options.players) {}

  Game Deal(int copies, double flaw) && {
    const std::vector<double> even(copies, 1.0 / copies);
    if (copies > 1) builder_.Chance(builder_.AddChanceInfoset("", Names(copies), even));
    for (int copy = 0; copy < copies; ++copy) {
      random_.seed(seed_);
      flaw_ = copy + 1 == copies ? flaw : 0;
      std::vector<View> views(options_.players);
      for (size_t i = 0; i < views.size(); ++i) views[i].copy = (i + seed_) % 3 == 2 ? 0 : copy;
      Grow(views, 0);
    }
    return std::move(builder_).Finish();
  }

 private:
  struct View {
    int copy = 0;
    uint64_t history = 0;
  };

  static std::vector<std::string_view> Names(size_t count) {
    std::vector<std::string_view> names;
    for (size_t a = 0; a < count; ++a)
      names.push_back(std::string_view("abcdefghij").substr(a % 10, 1));
    return names;
  }

  double Uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }

  void Grow(const std::vector<View>& views, int depth) {
    if (depth == options_.depth || (depth > 1 && Uniform() < 0.12)) {
      std::vector<double> payoffs(views.size());
      for (double& u : payoffs)
        u = options_.ties ? static_cast<int>(3 * Uniform()) : 2 * Uniform() - 1;
      payoffs[0] += std::exchange(flaw_, 0);
      return builder_.Terminal(payoffs);
    }
    // The mover mostly depends on the depth alone, so that infosets get several nodes.
    const uint64_t turn = Uniform() < 0.85 ? seed_ + depth : random_();
    const size_t mover = turn % (views.size() + 1);
    const size_t actions = mover == views.size() ? AddChance() : AddDecision(mover, views[mover]);
    const uint64_t watchers = Mix(seed_, depth);
    for (size_t a = 0; a < actions; ++a) {
      std::vector<View> next = views;
      for (size_t i = 0; i < next.size(); ++i) {
        if (i == mover || ((watchers >> i) & 1) != 0) {
          next[i].history = Mix(next[i].history, 2 * a + (i == mover ? 1 : 0));
        }
      }
      Grow(next, depth + 1);
    }
  }

  size_t AddChance() {
    std::vector<double> weights(2 + random_() % 2);
    double total = 0;
    for (double& weight : weights) total += weight = 0.1 + Uniform();
    for (double& weight : weights) weight /= total;
    builder_.Chance(builder_.AddChanceInfoset("", Names(weights.size()), weights));
    return weights.size();
  }

  size_t AddDecision(size_t mover, const View& view) {
    const uint64_t draw = Mix(Mix(seed_, mover), view.history);
    const size_t actions = draw % 10 == 0 ? 1 : 2 + (draw >> 8) % (options_.most_actions - 1);
    const auto [at, fresh] = infosets_[mover].try_emplace({view.copy, view.history});
    if (fresh) at->second = builder_.AddInfoset(mover, "", Names(actions));
    builder_.Decision(mover, at->second);
    return actions;
  }

  uint64_t seed_;
  RandomGameOptions options_;
  GameBuilder builder_;
  std::vector<std::map<std::pair<int, uint64_t>, Index>> infosets_;
  std::mt19937_64 random_;
  double flaw_ = 0;
};

}  // namespace

Game ManyDeals(int deals) {
  GameBuilder builder("deals", {"player"});
  const std::vector<std::string_view> two = {"a", "b"};
  builder.Chance(builder.AddChanceInfoset("", std::vector<std::string_view>(deals),
                                          std::vector(deals, 1.0 / deals)));
  for (int deal = 0; deal < deals; ++deal) {
    for (const double payoff : {1.0, 0.5}) {
      builder.Decision(0, builder.AddInfoset(0, "", two));
      builder.Terminal(std::vector{payoff});
    }
    builder.Terminal(std::vector{deal * 1e-7});
  }
  return std::move(builder).Finish();
}

Game RandomGame(uint64_t seed, const RandomGameOptions& options) {
  return Grower(seed, options).Deal(1, 0);
}

Game SymmetricGame(uint64_t seed, const RandomGameOptions& options, int copies, double flaw) {
  return Grower(seed, options).Deal(copies, flaw);
}

}  // namespace nearnash::testing
