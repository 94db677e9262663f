#include "engine/learn/batch.h"

#include <algorithm>
#include <boost/random/gamma_distribution.hpp>
#include <random>
#include <utility>

#include "engine/game/treeplex.h"
#include "engine/learn/rule_language.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

// About a millisecond of work, in doubles by sequence and by term.
constexpr size_t kDoublesBetweenPolls = 4'000'000;
// An iteration's time in those units: for each double by sequence, and whatever the size.
constexpr size_t kWorkBySequence = 4;
constexpr size_t kWorkOfCalls = 256;
// Steep weights would take the floor to 0, and an unplayed sequence's steering to 0 / 0.
constexpr double kLeastSteeringFloor = 1e-290;

Profile FirstStrategies(const SequenceForm& form, const std::optional<DirichletStart>& start) {
  Profile profile;
  for (const SequenceForm::Side& side : form.sides) profile.emplace_back(side.sequences(), 1);
  if (!start) return profile;
  // Boost's distribution, unlike the standard's, draws the same numbers on every platform.
  std::mt19937_64 random(start->seed);
  boost::random::gamma_distribution<double> gamma(start->concentration);
  for (std::vector<double>& weights : profile)
    std::ranges::generate(weights, [&] { return gamma(random); });
  return profile;
}

}  // namespace

Batch::Batch(const Arrangement& arrangement, std::span<const Solver> members, uint64_t horizon,
             const Measures& measures, const Profile& start)
    : arrangement_(arrangement),
      layout_(arrangement.layout),
      dynamics_(members[0].dynamics),
      rule_(*dynamics_.rule),
      horizon_(horizon),
      measures_(measures),
      sweeper_(layout_),
      strategies_(layout_.by_sequence),
      plans_(layout_.by_sequence),
      states_(rule_.states * layout_.by_sequence),
      rows_(layout_.by_row),
      faults_(rule_.program ? layout_.runs() : 0),
      failures_(faults_.size()) {
  for (const Solver& member : members) members_.emplace_back(layout_, member, measures);
  if (rule_.steers) steering_ = {Vectors(layout_.by_term), Vectors(layout_.by_sequence), rows_};
  Start(start.empty() ? FirstStrategies(*arrangement.forms[0], members[0].start) : start);
}

void Batch::Start(const Profile& strategies) {
  const FlushDenormals flush;
  for (size_t i = 0; i < strategies.size(); ++i) {
    const std::vector<Infoset>& infosets = arrangement_.forms[0]->sides[i].infosets;
    const std::vector<double> strategy = Normalised(infosets, strategies[i]);
    const auto place = [&](const std::vector<double>& values, double* array) {
      for (size_t s = 0; s < values.size(); ++s)
        std::fill_n(array + arrangement_.sequences[i][s], layout_.runs(), values[s]);
    };
    place(strategy, strategies_.data());
    for (size_t k = 0; k < rule_.states; ++k) {
      std::vector<double> state = strategy;
      for (const Infoset& infoset : infosets)
        dynamics_.Start(k, horizon_, {&state[infoset.first], infoset.actions});
      place(state, &states_[k * layout_.by_sequence]);
    }
    std::fill_n(&plans_[layout_.trees[i].first_sequence], layout_.width, 1);
    Replan(i, false);
  }
  dynamics_.SetCoefficients(1, horizon_, coefficients_);
  if (rule_.looks_ahead) LookAhead();
}

bool Batch::AdvanceTo(uint64_t iteration, const std::function<bool()>& stop) {
  const size_t work = kWorkBySequence * layout_.by_sequence + layout_.by_term + kWorkOfCalls;
  const size_t burst = 1 + kDoublesBetweenPolls / work;
  while (iteration_ < iteration) {
    audited_.clear();
    {
      const FlushDenormals flush;
      for (const uint64_t end = std::min(iteration, iteration_ + burst); iteration_ < end;)
        Iterate(iteration_ + 1 == end);
    }
    if (iteration_ < iteration && stop && stop()) return false;
  }
  return true;
}

double Batch::TakeBorrowedSeconds() {
  std::optional<Auditor>& auditor = audits_->auditor;
  return sweeper_.TakeBorrowedSeconds() + (auditor ? auditor->TakeBorrowedSeconds() : 0);
}

uint64_t Batch::gradients() const {
  return iteration_ * layout_.trees.size() * (rule_.looks_ahead ? 2 : 1);
}

// An extra-gradient rule's look-ahead ends the round before the one that it belongs to. So between
// iterations the strategies are always the profile that is played next.
void Batch::Iterate(bool last) {
  const size_t players = layout_.trees.size();
  BeginRound(last);
  if (!members_[0].joint.empty()) {
    const WeightedSums joint =
        Collect(tallies_, [](Averager& member) -> Vectors& { return member.joint; });
    sweeper_.Tiles(0, [&](const Part& part) { TallyJoint(part, plans_.data(), joint); });
  }
  if (!members_[0].aligned.values.empty()) {
    for (size_t i = 0; i < players; ++i) Learn(i, Phase::kEvaluate, &Averager::aligned);
  }
  for (size_t i = 0; i < players; ++i) {
    if (rule_.steers) Steer(i);
    Learn(i, Phase::kLearn, &Averager::seen);
    if (!dynamics_.alternating) continue;
    if (rule_.steers && i == 0) {
      // With two players, only the first one's plan is read after it has changed.
      const size_t changing = players == 2 ? layout_.trees[0].sequences : plans_.size();
      AddScaled(layout_, steering_.played.data(), plans_.data(), 0, plans_.data(), 1, changing);
    }
    Replan(i, true);
  }
  if (!dynamics_.alternating) {
    for (size_t i = 0; i < players; ++i) Replan(i, true);
  }
  if (rule_.looks_ahead) LookAhead();
}

// The last round of a burst starts no pair, so that the sums are whole whenever they are read.
void Batch::BeginRound(bool last) {
  const uint64_t t = ++iteration_;
  double factor = 1;
  for (Averager& member : members_) factor = member.Advance(t, horizon_);
  const auto foresees = [&](Averager& member) { return member.Foresee(t, horizon_); };
  if (pairing_ == Pairing::kFirst) {
    pairing_ = Pairing::kSecond;
  } else {
    pairing_ = !last && std::ranges::all_of(members_, foresees) ? Pairing::kFirst : Pairing::kAlone;
  }

  dynamics_.SetCoefficients(t, horizon_, coefficients_);
  if (factor != 1) {
    for (double& sum : steering_.joint) sum *= factor;
  }
}

void Batch::Update(size_t player, Phase phase, double* rows, WeightedSums values) {
  const Learning learning{&rule_,         coefficients_.data(),  strategies_.data(),
                          states_.data(), steering_.rows.data(), faults_.data()};
  if (rule_.program && phase == Phase::kLearn) {
    sweeper_.BottomUp(player,
                      [&](const Part& part) { InterpretRule(part, learning, rows, values); });
    return NoteFailures();
  }
  sweeper_.BottomUp(
      player, [&](const Part& part) { UpdateStrategies(part, phase, learning, rows, values); });
}

void Batch::NoteFailures() {
  for (size_t lane = 0; lane < failures_.size(); ++lane) {
    if (faults_[lane] != 0 && failures_[lane].faults == 0)
      failures_[lane] = {static_cast<double>(iteration_), static_cast<double>(faults_[lane])};
  }
}

template <class Pick>
WeightedSums Batch::Collect(std::vector<WeightedSum>& tallies, Pick&& pick) {
  tallies.clear();
  for (Averager& member : members_) {
    if (Vectors& sums = pick(member); !sums.empty())
      tallies.push_back({sums.data(), member.weights.weight});
  }
  return tallies;
}

// Region by region, so that the rows stay in the cache of the thread that has them.
void Batch::TallyRows(size_t player, WeightedSums tallies) {
  const TreeLayout& tree = layout_.trees[player];
  const auto add = [&](size_t first, size_t size) {
    for (const WeightedSum& tally : tallies) {
      double* own = tally.sums + tree.first_sequence + first;
      AddScaled(layout_, own, own, tally.weight, &rows_[first], 1, size);
    }
  };
  if (tree.regions.size() <= 2) return add(0, tree.sequences);
  add(0, layout_.width);  // The empty sequence.
  sweeper_.BottomUp(player, [&](const Part& part) {
    for (size_t s = part.begin; s < part.end; ++s) {
      const Stretch& stretch = tree.stretches[s];
      add(stretch.sequence, size_t{stretch.blocks} * stretch.actions * layout_.width);
    }
  });
}

// `sums` is where the members tally what the player meets, or null.
void Batch::Learn(size_t player, Phase phase, Averager::Sums Averager::*sums) {
  const auto collect = [&](Vectors Averager::Sums::*array) {
    if (sums == nullptr || (members_[0].*sums.*array).empty()) return WeightedSums();
    return Collect(tallies_, [&](Averager& member) -> Vectors& { return member.*sums.*array; });
  };
  const TreeLayout& tree = layout_.trees[player];
  const WeightedSums products = collect(&Averager::Sums::products);
  sweeper_.Tiles(
      player, [&](const Part& part) { SumGradient(part, plans_.data(), rows_.data(), products); });
  AddCarries(layout_, player, rows_.data());
  if (const WeightedSums gradients = collect(&Averager::Sums::gradients); !gradients.empty())
    TallyRows(player, gradients);
  WeightedSums values = collect(&Averager::Sums::values);
  // The certificates sum the true counterfactual values, whatever a rule hands to its parents.
  if (phase == Phase::kLearn && rule_.program && rule_.program->passes_own_value()) {
    true_rows_.assign(rows_.data(), rows_.data() + tree.sequences);
    Update(player, Phase::kEvaluate, true_rows_.data(), std::exchange(values, {}));
  }
  Update(player, phase, rows_.data(), values);
}

void Batch::Steer(size_t player) {
  const size_t moved = dynamics_.alternating ? player : 0;
  const Weights& weights = members_[0].weights;
  const double inverse_total = 1 / (weights.total + weights.weight);
  // No pass tallies the empty sequence.
  Vectors& sums = members_[0].plans;
  for (size_t i = 0; i < layout_.trees.size(); ++i) {
    std::fill_n(&sums[layout_.trees[i].first_sequence], layout_.width,
                i < moved ? weights.total : weights.total - weights.weight);
  }
  const Steering steering{
      .plans = plans_.data(),
      .played = moved > 0 ? steering_.played.data() : plans_.data(),
      .plan_sums = sums.data(),
      .moved = moved,
      .joint = steering_.joint.data(),
      .weight = weights.weight,
      .inverse_total = inverse_total,
      .floor = std::max(kSteeringEpsilon * weights.unit * inverse_total, kLeastSteeringFloor)};
  double* rows = steering_.rows.data();
  sweeper_.Tiles(player, [&](const Part& part) { SumSteering(part, steering, rows); });
  AddCarries(layout_, player, rows);
}

void Batch::Replan(size_t player, bool tally) {
  // Steering reads the sum in every round, and a look-ahead replaces the new plan before it is
  // played.
  const bool pairs_played = pairing_ != Pairing::kAlone && !rule_.steers && !rule_.looks_ahead;
  plan_sums_.clear();
  for (Averager& member : std::span(members_).first(tally ? members_.size() : 0)) {
    const double weight = member.weights.weight;
    if (!pairs_played || pairing_ == Pairing::kFirst)
      plan_sums_.push_back({member.plans.data(), weight, pairs_played ? member.other_weight : 0});
    if (player == 0 && !member.moved_plans.empty() && pairing_ != Pairing::kFirst) {
      const double earlier = pairing_ == Pairing::kSecond ? member.other_weight : 0;
      plan_sums_.push_back({member.moved_plans.data(), earlier, weight});
    }
  }
  sweeper_.TopDown(player, [&](const Part& part) {
    UpdatePlans(part, strategies_.data(), plans_.data(), plan_sums_);
  });
}

void Batch::LookAhead() {
  for (size_t i = 0; i < layout_.trees.size(); ++i) Learn(i, Phase::kLookAhead, nullptr);
  for (size_t i = 0; i < layout_.trees.size(); ++i) Replan(i, false);
}

RunMeans Batch::Read(size_t lane, size_t member) const {
  RunMeans means = Audit(lane, member);
  if (means.average.empty()) ReadAverage(arrangement_, lane, means);
  if (measures_.Has(Measure::kCurrentGap))
    means.current = ReadLane(strategies_, arrangement_.sequences, lane);
  return means;
}

RunMeans Batch::Audit(size_t lane, size_t member) const {
  if (!failures_.empty()) {
    const auto [iteration, faults] = failures_[lane];
    CheckWeights(rule_, static_cast<WeightFaults>(faults), static_cast<uint64_t>(iteration));
  }
  const std::lock_guard lock(audits_->mutex);
  std::optional<Auditor>& auditor = audits_->auditor;
  if (!auditor) auditor.emplace(arrangement_, measures_);
  audited_.resize(members_.size());
  std::vector<RunMeans>& lanes = audited_[member];
  if (lanes.empty() || lanes[lane].gains.empty()) {
    lanes = auditor->Read(members_[member]);
    if (measures_.Has(Measure::kCurrentGap)) auditor->ReadCurrent(strategies_, lanes);
  }
  RunMeans means = std::exchange(lanes[lane], {});
  means.iteration = iteration_;
  if (measures_.Has(Measure::kRegretNorm))
    means.regrets = ReadLane(states_, arrangement_.sequences, lane);
  return means;
}

template <class Self, class Visit>
void Batch::ForEachNumber(Self& self, size_t lane, size_t member, Visit&& visit) {
  const auto each = [&](auto&& array, Places Arrangement::*places) {
    for (const std::vector<Offset>& own : self.arrangement_.*places) {
      if (own.empty() || own[0] >= array.size()) continue;
      for (const Offset place : own) visit(array[place + lane]);
    }
  };
  each(self.strategies_, &Arrangement::sequences);
  each(self.plans_, &Arrangement::sequences);
  for (size_t k = 0; k < self.rule_.states; ++k)
    each(std::span(self.states_).subspan(k * self.layout_.by_sequence), &Arrangement::sequences);
  each(self.steering_.joint, &Arrangement::terms);
  auto& averager = self.members_[member];
  Averager::ForEachArray(averager, each);
  for (auto* number : {&averager.weights.weight, &averager.weights.total, &averager.weights.unit})
    visit(*number);
  if (self.failures_.empty()) return;
  visit(self.failures_[lane].iteration);
  visit(self.failures_[lane].faults);
}

void Batch::Save(size_t lane, size_t member, std::vector<double>& state) const {
  ForEachNumber(*this, lane, member, [&](double number) { state.push_back(number); });
}

size_t Batch::StateSize(const SequenceForm& form, const Solver& solver, const Measures& measures) {
  const Rule& rule = *solver.dynamics.rule;
  size_t size = Averager::StateSize(form, solver, measures);
  if (rule.program) size += sizeof(FirstFault) / sizeof(double);
  for (const SequenceForm::Side& side : form.sides)
    size += (2 + rule.states) * side.sequences() + (rule.steers ? form.terminals() : 0);
  return size;
}

bool Batch::Restore(size_t lane, size_t member, uint64_t iteration, std::span<const double> state) {
  size_t size = 0;
  ForEachNumber(*this, lane, member, [&](double /*number*/) { ++size; });
  if (size != state.size()) return false;
  size_t at = 0;
  ForEachNumber(*this, lane, member, [&](double& number) { number = state[at++]; });
  iteration_ = iteration;
  audited_.clear();
  return true;
}

}  // namespace nearnash
