#include "engine/learn/sampler.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "engine/game/treeplex.h"

namespace nearnash {
namespace {

constexpr uint64_t kVisitsBetweenPolls = 50'000;  // About a millisecond.

}  // namespace

// Regret matching at one infoset.
class Sampler::Strategy {
 public:
  explicit Strategy(std::span<const Action> actions) : actions_(actions) {
    for (const Action& action : actions) total_ += Positive(action.regret);
    // A denormal sum has no finite inverse.
    if (total_ < std::numeric_limits<double>::min()) {
      floor_ = 1;
      total_ = static_cast<double>(actions.size());
    }
    scale_ = 1 / total_;
  }

  double operator[](size_t a) const { return Weight(a) * scale_; }

  // The last partial sum is the total to the bit, and a draw is below 1, so the action that is
  // drawn has a positive weight.
  Index Draw(double draw) const {
    const double point = draw * total_;
    Index passed = 0;
    double sum = 0;
    for (size_t a = 0; a + 1 < actions_.size(); ++a) {
      sum += Weight(a);
      passed += static_cast<Index>(sum <= point);
    }
    return passed;
  }

  void AddTo(std::span<Action> average, double weight) const {
    for (size_t a = 0; a < average.size(); ++a) average[a].weight += weight * (*this)[a];
  }

 private:
  // Exactly max(x, 0), without the branch that compilers make of that and that no processor
  // predicts.
  static double Positive(double x) { return (x + std::abs(x)) / 2; }
  double Weight(size_t a) const { return Positive(actions_[a].regret) + floor_; }

  std::span<const Action> actions_;
  double total_ = 0;
  double floor_ = 0;
  double scale_;
};

Sampler::Sampler(const Game& game, const SequenceForm& form, const Sampling& sampling)
    : game_(game),
      form_(form),
      sampling_(sampling),
      odds_(game.probabilities),
      payoff_sums_(form.players()) {
  for (const SequenceForm::Side& side : form.sides) {
    firsts_.push_back(static_cast<Index>(actions_.size()));
    actions_.resize(actions_.size() + side.sequences());
  }
  for (const Infoset& infoset : game.chance.infosets) {
    const std::span own(&odds_[infoset.first], infoset.actions);
    std::partial_sum(own.begin(), own.end(), own.begin());
    // The last outcome that can happen then ends at exactly 1, which no draw reaches.
    const double total = own.back();
    for (double& odds : own) odds /= total;
  }
  BuildTree();
}

void Sampler::BuildTree() {
  nodes_.reserve(game_.nodes.size());
  nodes_.resize(1);
  std::vector<Index> places = {0};  // Of the nodes that come next in preorder, last first.
  Index payoffs = 0;
  for (const Node node : game_.nodes) {
    const Index place = places.back();
    if (node.mover == Node::kTerminal) {
      nodes_[place] = {Node::kTerminal, 0, payoffs, 0};
      payoffs += static_cast<Index>(form_.players());
      places.pop_back();
      continue;
    }
    const Infoset& infoset = game_.mover(node).infosets[node.infoset];
    if (infoset.actions == 1) continue;  // Its child takes its place.
    const Index first = node.mover == Node::kChance
                            ? infoset.first
                            : firsts_[node.mover] + form_.sides[node.mover].class_of[infoset.first];
    const auto children = static_cast<Index>(nodes_.size());
    nodes_[place] = {node.mover, infoset.actions, first, children};
    nodes_.resize(children + infoset.actions);
    places.pop_back();
    for (Index a = infoset.actions; a-- > 0;) places.push_back(children + a);
  }
}

bool Sampler::AdvanceTo(uint64_t iteration, const std::function<bool()>& stop) {
  uint64_t polled = visits_;
  while (iteration_ < iteration) {
    if (visits_ - polled > kVisitsBetweenPolls) {
      if (stop && stop()) return false;
      polled = visits_;
    }
    Random random(Mix(sampling_.seed, ++iteration_));
    for (Index i = 0; i < form_.players(); ++i)
      payoff_sums_[i] += sampling_.outcome ? SampleOutcome(i, random) : SampleExternally(i, random);
  }
  return true;
}

// They then come from memory while the action is drawn.
void Sampler::FetchChildren(const TreeNode& node) const {
  __builtin_prefetch(&nodes_[node.children]);
  __builtin_prefetch(&nodes_[node.children + node.actions / 2]);
  __builtin_prefetch(&nodes_[node.children + node.actions - 1]);
}

Index Sampler::DrawChance(const TreeNode& node, double draw) const {
  // Up to here, counting beats the mispredicted branches of a binary search.
  constexpr Index kMostToCount = 32;
  const std::span odds(&odds_[node.first], node.actions);
  if (node.actions > kMostToCount)
    return static_cast<Index>(std::ranges::upper_bound(odds, draw) - odds.begin());
  return static_cast<Index>(std::ranges::count_if(odds, [=](double end) { return end <= draw; }));
}

// The player tries all of its actions, and chance and the others are sampled. The next player's
// strategy is averaged where it is met, and so in proportion to its own reach.
double Sampler::SampleExternally(Index player, Random& random) {
  const size_t averaged = (player + 1) % form_.players();
  const TreeNode* node = nodes_.data();
  while (true) {
    for (++visits_; node->mover != Node::kTerminal; ++visits_) {
      FetchChildren(*node);
      Index action = 0;
      if (node->mover == Node::kChance) {
        action = DrawChance(*node, random.Uniform(0, 1));
      } else if (node->mover == player && averaged != player) {
        decisions_.push_back({node});
      } else {
        const Strategy strategy(ActionsAt(*node));
        if (node->mover == averaged) strategy.AddTo(ActionsAt(*node), 1);
        if (node->mover == player) {
          decisions_.push_back({node});
        } else {
          action = strategy.Draw(random.Uniform(0, 1));
        }
      }
      node = &nodes_[node->children + action];
    }
    double value = game_.payoffs[node->first + player];
    for (;; decisions_.pop_back()) {
      if (decisions_.empty()) return value;
      Decision& decision = decisions_.back();
      values_.push_back(value);
      if (++decision.action < decision.node->actions) break;
      value = LearnFromAllActions(*decision.node);
    }
    node = &nodes_[decisions_.back().node->children + decisions_.back().action];
  }
}

// Takes the actions' values off their stack, and returns their mean under the strategy.
double Sampler::LearnFromAllActions(const TreeNode& node) {
  const std::span<Action> actions = ActionsAt(node);
  const std::span values = std::span(values_).last(node.actions);
  const Strategy strategy(actions);
  double mean = 0;
  for (size_t a = 0; a < actions.size(); ++a) mean += strategy[a] * values[a];
  for (size_t a = 0; a < actions.size(); ++a) actions[a].regret += values[a] - mean;
  values_.resize(values_.size() - node.actions);
  return mean;
}

// One play, in which the player explores. Each sample is divided by its probability; in a regret,
// the part that is due to chance and the others cancels against their reach.
double Sampler::SampleOutcome(Index player, Random& random) {
  double explored = 1;
  double average_weight = 1;  // The player's own reach, over the probability of the play so far.
  const TreeNode* node = nodes_.data();
  for (++visits_; node->mover != Node::kTerminal; ++visits_) {
    FetchChildren(*node);
    const double draw = random.Uniform(0, 1);
    Index action = 0;
    if (node->mover == Node::kChance) {
      action = DrawChance(*node, draw);
      average_weight /= game_.probabilities[node->first + action];
    } else if (const Strategy strategy(ActionsAt(*node)); node->mover != player) {
      action = strategy.Draw(draw);
      average_weight /= strategy[action];
    } else {
      strategy.AddTo(ActionsAt(*node), average_weight);
      const double exploration = sampling_.exploration;
      const bool explores = random.Uniform(0, 1) < exploration;
      action = explores ? static_cast<Index>(draw * node->actions) : strategy.Draw(draw);
      const double sampled = exploration / node->actions + (1 - exploration) * strategy[action];
      decisions_.push_back({node, action, explored *= sampled, strategy[action], sampled});
      average_weight *= strategy[action] / sampled;
    }
    node = &nodes_[node->children + action];
  }
  double value = game_.payoffs[node->first + player];
  for (; !decisions_.empty(); decisions_.pop_back()) {
    const Decision& decision = decisions_.back();
    const std::span<Action> actions = ActionsAt(*decision.node);
    const double action_value = value / decision.explored;
    const double mean = decision.probability * action_value;
    const double own = actions[decision.action].regret + (action_value - mean);
    for (Action& action : actions) action.regret -= mean;
    actions[decision.action].regret = own;
    value *= decision.probability / decision.sampled;
  }
  return value;
}

// Against every plan, the regrets with the mean payoff at the empty sequence are worth what the
// mean sampled gradient is. So they stand for that gradient, with infoset values of 0.
RunMeans Sampler::Read() const {
  const auto rounds = static_cast<double>(std::max<uint64_t>(iteration_, 1));
  RunMeans means{.iteration = iteration_, .seen = {.sampled = true}};
  for (size_t i = 0; i < form_.players(); ++i) {
    const SequenceForm::Side& side = form_.sides[i];
    std::vector<double> weights;
    std::vector<double> positive;
    std::vector<double>& regrets = means.regrets.emplace_back();
    std::vector<double>& gradient = means.seen.gradients.emplace_back();
    for (const Action& action : std::span(actions_).subspan(firsts_[i], side.sequences())) {
      weights.push_back(action.weight);
      positive.push_back(std::max(action.regret, 0.0));
      regrets.push_back(action.regret);
      gradient.push_back(action.regret / rounds);
    }
    gradient[0] = payoff_sums_[i] / rounds;
    means.seen.values.emplace_back(side.infosets.size(), 0);
    means.average.push_back(std::move(weights));
    means.current.push_back(Normalised(side.infosets, std::move(positive)));
  }
  if (!auditor_) {
    arrangement_ = Arrange({&form_}, SpreadAlone(form_), {});
    auditor_.emplace(arrangement_, Measures{Measure::kRecoveredGap});
  }
  return auditor_->Complete(std::move(means));
}

size_t Sampler::StateSize(const SequenceForm& form) {
  size_t size = 1;
  for (const SequenceForm::Side& side : form.sides) size += 1 + 2 * side.sequences();
  return size;
}

void Sampler::Save(std::vector<double>& state) const {
  state.push_back(static_cast<double>(visits_));
  state.insert(state.end(), payoff_sums_.begin(), payoff_sums_.end());
  for (const Action& action : actions_) state.insert(state.end(), {action.regret, action.weight});
}

bool Sampler::Restore(uint64_t iteration, std::span<const double> state) {
  if (state.size() != StateSize(form_)) return false;
  auto next = state.begin();
  visits_ = static_cast<uint64_t>(*next++);
  for (double& sum : payoff_sums_) sum = *next++;
  for (Action& action : actions_) action = {*next++, *next++};
  iteration_ = iteration;
  return true;
}

}  // namespace nearnash
