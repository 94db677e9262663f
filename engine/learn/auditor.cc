// A run does not sum its regrets. Since r(I,a) is linear in the gradient and the infoset values,
//
//   Rcum(I,a) = G[Ia] + sum over children I' of S(I') - S(I),   V = G[empty] + sum over top I of
//   S(I),
//
// where S(I) is the weighted sum of v(I). Besides saving memory traffic, this makes the bound
// BR(G) - V <= Rhat hold for any numbers S at all. Whatever rounding has gathered in the sums over
// a long run, it can loosen a certificate but not break it.
#include "engine/learn/auditor.h"

#include <algorithm>
#include <cmath>

#include "engine/learn/panels.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

// Weighing the imbalances of fewer takes less time than waking a thread.
constexpr size_t kLeastTermsToShare = 100'000;

// The reverse of ReadLane, for an arrangement of one game.
Vectors WriteLane(const Profile& profile, const Places& places, size_t size) {
  Vectors array(profile.empty() || places.empty() ? 0 : size);
  for (size_t i = 0; i < profile.size() && !array.empty(); ++i) {
    for (size_t k = 0; k < profile[i].size(); ++k) array[places[i][k]] = profile[i][k];
  }
  return array;
}

// In the form's own order, so that it does not depend on the layout, and in long doubles, since
// certificates subtract numbers that are nearly equal. Four sums hide an addition's latency.
double Total(double start, const double* array, std::span<const Offset> places) {
  long double first = start, second = 0, third = 0, fourth = 0;
  for (; places.size() >= 4; places = places.subspan(4)) {
    first += array[places[0]];
    second += array[places[1]];
    third += array[places[2]];
    fourth += array[places[3]];
  }
  for (const Offset place : places) first += array[place];
  return static_cast<double>((first + second) + (third + fourth));
}

}  // namespace

void ReadAverage(const Arrangement& arrangement, size_t lane, RunMeans& means) {
  means.average = ReadLane(*means.arranged_average, arrangement.sequences, lane);
  for (std::vector<double>& strategy : means.average) strategy[0] = 1;
}

Auditor::Auditor(const Arrangement& arrangement, const Measures& measures)
    : arrangement_(arrangement),
      layout_(arrangement.layout),
      measures_(measures),
      sweeper_(layout_),
      plans_(layout_.by_sequence),
      gradient_(layout_.by_row),
      mean_gradient_(layout_.by_row),
      rows_(layout_.by_row),
      counts_(layout_.by_infoset),
      worths_(layout_.by_infoset),
      losses_(layout_.by_infoset),
      earnings_(layout_.by_infoset),
      totals_(arrangement.forms.size()),
      expectations_(totals_.size()),
      tops_(layout_.trees.size()),
      columns_(layout_.trees.size()) {
  for (size_t i = 0; i < tops_.size(); ++i) {
    const SequenceForm::Side& side = arrangement.forms[0]->sides[i];
    for (size_t k = 0; k < side.infosets.size(); ++k) {
      const Offset place = arrangement.infosets[i][k];
      std::fill_n(&counts_[place], layout_.runs(), side.counts[side.infosets[k].first]);
      if (side.infosets[k].parent == 0) tops_[i].push_back(place);
    }
  }
}

template <class Visit>
void Auditor::ForEachLedger(size_t player, const Averager& sums, const Visit& visit) {
  const double scale = 1 / sums.weights.total;
  visit(Met{sums.seen, scale, player == 1 && !sums.moved_plans.empty()}, &RunMeans::balances);
  if (!sums.aligned.values.empty()) visit(Met{sums.aligned, scale, false}, &RunMeans::aligned);
}

std::vector<RunMeans> Auditor::Read(const Averager& sums) {
  const FlushDenormals flush;
  const size_t players = layout_.trees.size();
  std::vector<RunMeans> lanes(totals_.size());
  const auto average = std::make_shared<Vectors>(layout_.by_sequence);
  if (!sums.moved_plans.empty()) {
    moved_plans_.resize(layout_.by_sequence);
    Plan(0, sums.moved_plans, *average, moved_plans_);
    std::fill_n(&moved_plans_[layout_.trees[1].first_sequence], layout_.width, 1);
  }
  for (size_t i = 0; i < players; ++i) Plan(i, sums.plans, *average, plans_);

  const double total = sums.weights.total;
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    RunMeans& means = lanes[lane];
    means.arranged_average = average;
    if (measures_.Has(Measure::kC0Shifted) || measures_.Has(Measure::kPinsker))
      ReadAverage(arrangement_, lane, means);
    if (measures_.Has(Measure::kC0Shifted)) {
      means.seen.plans = ReadLane(moved_plans_, arrangement_.sequences, lane);
      means.seen.products = ReadLane(sums.seen.products, arrangement_.products, lane, total);
    }
    if (!sums.joint.empty())
      means.joint = std::move(ReadLane(sums.joint, arrangement_.terms, lane, total)[0]);
    means.gains.resize(players);
    means.balances.resize(players);
    if (!sums.aligned.values.empty()) means.aligned.resize(players);
  }

  for (size_t i = 0; i < players; ++i) {
    Gradient(i, plans_, gradient_);
    Respond(i, gradient_);
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      lanes[lane].gains[i] = totals_[lane].loss;
      expectations_[lane] = totals_[lane].earning;
    }
    ForEachLedger(i, sums, [&](const Met& met, auto balances) { Settle(i, met, lanes, balances); });
  }
  if (measures_.Has(Measure::kC0) || measures_.Has(Measure::kCMd) ||
      measures_.Has(Measure::kAligned)) {
    sweeper_.Players(players > 2 && layout_.by_term >= kLeastTermsToShare, [&](size_t i) {
      ForEachLedger(i, sums, [&](const Met& met, auto balances) {
        WeighImbalances(i, met, lanes, balances);
      });
    });
  }
  return lanes;
}

void Auditor::ReadCurrent(const Vectors& strategies, std::span<RunMeans> lanes) {
  const FlushDenormals flush;
  Vectors normalised(layout_.by_sequence);
  for (size_t i = 0; i < layout_.trees.size(); ++i) Plan(i, strategies, normalised, plans_);
  for (size_t i = 0; i < layout_.trees.size(); ++i) {
    Gradient(i, plans_, gradient_);
    Respond(i, gradient_);
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane].current_gains.push_back(totals_[lane].loss);
  }
}

RunMeans Auditor::Complete(RunMeans given) {
  const Arrangement& in = arrangement_;
  Averager sums;
  sums.weights.total = 1;
  sums.plans = WriteLane(given.average, in.sequences, layout_.by_sequence);
  sums.seen = {WriteLane(given.seen.values, in.infosets, layout_.by_infoset),
               WriteLane(given.seen.gradients, in.sequences, layout_.by_sequence),
               WriteLane(given.seen.products, in.products, layout_.by_product)};
  RunMeans found = std::move(Read(sums)[0]);
  ReadAverage(arrangement_, 0, found);
  given.average = std::move(found.average);
  given.gains = std::move(found.gains);
  given.balances = std::move(found.balances);
  return given;
}

void Auditor::Plan(size_t player, const Vectors& weights, Vectors& strategies, Vectors& plans) {
  std::fill_n(&plans[layout_.trees[player].first_sequence], layout_.width, 1);
  sweeper_.TopDown(player, [&](const Part& part) {
    NormaliseWeights(part, weights.data(), strategies.data());
    UpdatePlans(part, strategies.data(), plans.data(), {});
  });
}

void Auditor::Gradient(size_t player, const Vectors& plans, Vectors& rows) {
  sweeper_.Tiles(player,
                 [&](const Part& part) { SumGradient(part, plans.data(), rows.data(), {}); });
  AddCarries(layout_, player, rows.data());
}

void Auditor::Respond(size_t player, const Vectors& gradient) {
  Evaluate(player, gradient, {.plans = plans_.data(), .gradient = gradient.data()});
}

void Auditor::Evaluate(size_t player, const Vectors& gradient, Fold fold) {
  if (&gradient != &rows_)
    std::copy_n(gradient.data(), layout_.trees[player].sequences, rows_.data());
  fold.rows = rows_.data();
  fold.counts = counts_.data();
  fold.worths = worths_.data();
  fold.losses = losses_.data();
  fold.earnings = earnings_.data();
  sweeper_.BottomUp(player, [&](const Part& part) { FoldValues(part, fold); });

  const std::vector<Offset>& places = arrangement_.infosets[player];
  for (size_t lane = 0; lane < totals_.size(); ++lane) {
    Totals& totals = totals_[lane];
    if (fold.plans != nullptr) {
      totals.earning = Total(gradient[lane], &earnings_[lane], places);
    } else {
      totals.worth = Total(gradient[lane], &worths_[lane], tops_[player]);
    }
    if (fold.plans != nullptr || fold.values != nullptr)
      totals.loss = Total(0, &losses_[lane], places);
  }
}

void Auditor::Settle(size_t player, const Met& met, std::span<RunMeans> lanes,
                     std::vector<Balance> RunMeans::*balances) {
  const TreeLayout& tree = layout_.trees[player];
  const auto each = [&](const auto& set) {
    for (size_t lane = 0; lane < lanes.size(); ++lane) set((lanes[lane].*balances)[player], lane);
  };
  const bool met_average = !met.moved && met.sums.gradients.empty();
  if (met.moved) {
    Gradient(player, moved_plans_, mean_gradient_);
  } else if (!met_average) {
    const double* own = &met.sums.gradients[tree.first_sequence];
    AddScaled(layout_, mean_gradient_.data(), own, 0, own, met.scale, tree.sequences);
  }
  const Vectors& mean = met_average ? gradient_ : mean_gradient_;

  Evaluate(player, mean, {.values = met.sums.values.data(), .scale = met.scale});
  each([&](Balance& balance, size_t lane) {
    balance = {.regret = totals_[lane].loss,
               .correction = totals_[lane].worth - expectations_[lane],
               .met_average = met_average,
               .recovered_gain = lanes[lane].gains[player],
               .external_regret = -totals_[lane].worth};
  });
  if (measures_.Has(Measure::kExternalRegret)) {
    Evaluate(player, mean, {});
    each([&](Balance& balance, size_t lane) { balance.external_regret += totals_[lane].worth; });
  }
  if (met_average) return;

  const auto subtract = [&] {
    AddScaled(layout_, rows_.data(), gradient_.data(), -1, mean.data(), 1, tree.sequences);
  };
  subtract();
  Evaluate(player, rows_, {});
  each([&](Balance& balance, size_t lane) { balance.comparator = totals_[lane].worth; });
  if (measures_.Has(Measure::kRecoveredGap)) {
    subtract();
    double* const recovered = mean_gradient_.data();
    AddScaled(layout_, recovered, recovered, 1, rows_.data(), 1, tree.sequences);
    Respond(player, mean_gradient_);
    each([&](Balance& balance, size_t lane) { balance.recovered_gain = totals_[lane].loss; });
  }
}

// Terminals with the same sequences of the opponents have the same imbalance, but for their reach.
const Auditor::Columns& Auditor::ColumnsOf(size_t player) {
  Columns& columns = columns_[player];
  if (!columns.masses.empty()) return columns;
  const SequenceForm& shape = *arrangement_.forms[0];
  std::vector<Index> column_of = FirstAlike(shape, player);
  Index count = 0;
  for (Index z = 0; z < column_of.size(); ++z) {
    if (column_of[z] != z) {
      column_of[z] = column_of[column_of[z]];
      continue;
    }
    column_of[z] = count++;
    for (size_t j = 0; j < shape.players(); ++j) {
      if (j != player) columns.places.push_back(arrangement_.sequences[j][shape.sides[j].last[z]]);
    }
    if (shape.players() > 2) columns.places.push_back(arrangement_.products[player][z]);
  }
  for (const SequenceForm* form : arrangement_.forms) {
    const SequenceForm::Side& side = form->sides[player];
    std::vector<Mass>& masses = columns.masses.emplace_back(count);
    for (size_t z = 0; z < column_of.size(); ++z) {
      const double reach = form->reach[z] * form->members[z];
      masses[column_of[z]].reach += reach;
      masses[column_of[z]].payoff += reach * std::abs(side.payoffs[z] + side.offset);
    }
  }
  return columns;
}

void Auditor::WeighImbalances(size_t player, const Met& met, std::span<RunMeans> lanes,
                              std::vector<Balance> RunMeans::*balances) {
  if (!met.moved && (layout_.opponents == 1 || met.sums.products.empty())) return;
  const Columns& columns = ColumnsOf(player);
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    const double* plans = &plans_[lane];
    const Offset* places = columns.places.data();
    Mass sum;
    const auto add = [&](const Mass& mass, double imbalance) {
      sum.reach += mass.reach * std::abs(imbalance);
      sum.payoff += mass.payoff * std::abs(imbalance);
    };
    if (met.moved) {
      for (const Mass& mass : columns.masses[lane]) {
        const Offset place = *places++;
        add(mass, plans[place] - moved_plans_[place + lane]);
      }
    } else {
      for (const Mass& mass : columns.masses[lane]) {
        double product = plans[*places++];
        for (size_t j = 1; j < layout_.opponents; ++j) product *= plans[*places++];
        add(mass, product - met.sums.products[*places++ + lane] * met.scale);
      }
    }
    Balance& balance = (lanes[lane].*balances)[player];
    balance.imbalance = sum.reach;
    balance.payoff_imbalance = sum.payoff;
  }
}

}  // namespace nearnash
