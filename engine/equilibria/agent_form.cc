#include "engine/equilibria/agent_form.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "engine/game/tree_walk.h"
#include "engine/solve/search.h"

namespace nearnash {
namespace {

// Reaches that sum to more than this have lost nothing that matters to underflow.
constexpr double kSafeReach = 1e-250;
// A term with this much less log reach than another is below its rounding error.
constexpr double kNegligibleLog = -50;
// What a step costs beside its factorisation, in filling the matrix and evaluating profiles.
constexpr double kFlopsPerSlot = 100;

template <class Vector>
auto ActionsOf(Vector& vector, const Infoset& infoset) {
  return std::span(vector).subspan(infoset.first, infoset.actions);
}

}  // namespace

AgentForm::AgentForm(const Game& game, std::span<const double> scales, Symmetries symmetries)
    : game_(game) {
  // Merging sees only the terminals' reach, which says nothing of the beliefs behind a 0.
  const bool merge =
      game.terminals() >= solve::kMergeTerminals && std::ranges::count(game.probabilities, 0) == 0;
  const SequenceForm form = Compile(game, merge ? symmetries : Symmetries::kKeep);
  Number(form);
  if (static_cast<double>(form.terminals()) * movers_.size() * width_ > path::kMostEntries) return;
  CollectTerms(scales);
  const auto size = static_cast<Index>(sequences_ + infosets_.size());
  lu_ = path::MakeLu(size, infosets_, Entries(), others_.size());
  for (auto* vector : {&probabilities_, &values_, &advantages_, &totals_})
    vector->resize(sequences_);
  plans_.assign(sequences_ + 1, 1);
  log_plans_.assign(sequences_ + 1, 0);
  means_.resize(infosets_.size());
  reaches_.resize(terms_.size());
}

void AgentForm::Number(const SequenceForm& form) {
  for (const auto& side : form.sides) sequences_ += static_cast<Index>(side.sequences()) - 1;
  std::vector<bool> taken(sequences_);
  Index before = 0;
  for (size_t i = 0; i < form.players(); ++i) {
    const SequenceForm::Side& side = form.sides[i];
    const auto place = [&](Index s) { return s == 0 ? sequences_ : before + s - 1; };
    for (const auto [parent, first, actions] : side.infosets)
      infosets_.push_back({place(parent), place(first), actions});
    std::vector<Choice>& choices =
        choices_.emplace_back(side.class_of.size(), Choice{sequences_, true, false});
    for (const auto [parent, first, actions] : game_.players[i].infosets) {
      choices[first] = {choices[parent].number, true, choices[parent].stands};
      for (Index s = first; s < first + actions && actions > 1; ++s) {
        const Index number = place(side.class_of[s]);
        choices[s] = {number, false, !taken[number]};
        taken[number] = true;
      }
    }
    if (!side.infosets.empty()) movers_.push_back(i);
    before += static_cast<Index>(side.sequences()) - 1;
  }
  width_ = std::max<size_t>(movers_.size(), 1) - 1;
}

// Chance does not tremble. So of a sequence's terms, only those count that lie behind the fewest
// moves of probability 0, which as a rule is none.
void AgentForm::CollectTerms(std::span<const double> scales) {
  std::vector<Index> infoset_of(sequences_);
  for (Index k = 0; k < infosets_.size(); ++k)
    std::ranges::fill(ActionsOf(infoset_of, infosets_[k]), k);
  struct Luck {
    int impossible = 0;
    double log = 0;
  };
  // Calls found(player, each player's last choice, chance's reach, payoff, next infoset).
  const auto for_each_term = [&](auto found) {
    std::vector<Choice> last(game_.players.size(), choices_[0][0]);
    std::vector<Luck> luck(1);
    const double* payoffs = game_.payoffs.data();
    const auto visit = [&](Node node) {
      if (node.mover == Node::kTerminal) {
        for (const size_t i : movers_) {
          if (last[i].stands) found(i, last, luck.back(), payoffs[i] / scales[i], kEnd);
        }
        payoffs += last.size();
      } else if (node.mover != Node::kChance && last[node.mover].stands) {
        const Choice next = choices_[node.mover][game_.mover(node).infosets[node.infoset].first];
        if (!next.forced) found(node.mover, last, luck.back(), 0.0, infoset_of[next.number]);
      }
    };
    const auto down = [&](Node node, Index s) {
      if (node.mover != Node::kChance) {
        last[node.mover] = choices_[node.mover][s];
        return;
      }
      const double p = game_.probabilities[s];
      luck.push_back(
          {luck.back().impossible + (p == 0), luck.back().log + (p == 0 ? 0 : std::log(p))});
    };
    const auto up = [&](Node node, Index) {
      if (node.mover == Node::kChance) return luck.pop_back();
      last[node.mover] = choices_[node.mover][game_.mover(node).infosets[node.infoset].parent];
    };
    WalkTree(game_, visit, down, up);
  };

  starts_.assign(sequences_ + 1, 0);
  std::vector<Luck> likeliest(sequences_, {std::numeric_limits<int>::max(), 0});
  for_each_term([&](size_t i, const std::vector<Choice>& last, Luck luck, double, Index) {
    Luck& best = likeliest[last[i].number];
    if (luck.impossible > best.impossible) return;
    if (luck.impossible < best.impossible) {
      best = luck;
      starts_[last[i].number + 1] = 0;
    }
    best.log = std::max(best.log, luck.log);
    ++starts_[last[i].number + 1];
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  terms_.resize(starts_.back());
  others_.resize(terms_.size() * width_);
  std::vector<size_t> next = starts_;
  for_each_term(
      [&](size_t i, const std::vector<Choice>& last, Luck luck, double payoff, Index infoset) {
        const Luck& best = likeliest[last[i].number];
        if (luck.impossible > best.impossible) return;
        const size_t term = next[last[i].number]++;
        terms_[term] = {std::exp(luck.log - best.log), payoff, infoset};
        Index* other = others_.data() + term * width_;
        for (const size_t j : movers_) {
          if (j != i) *other++ = last[j].number;
        }
      });
}

// The unknowns are the changes of the log plans, and then the infosets' constants. Factor() fills
// the entries in this order.
std::vector<path::Entry> AgentForm::Entries() const {
  const auto size = static_cast<Index>(sequences_ + infosets_.size());
  const auto place = [&](Index s) { return s == sequences_ ? size : s; };
  std::vector<path::Entry> entries;
  entries.reserve(others_.size() + 5 * size);
  for (Index s = 0; s < sequences_; ++s) {
    for (size_t at = starts_[s] * width_; at < starts_[s + 1] * width_; ++at) {
      entries.push_back({s, place(others_[at])});
    }
  }
  Index own = sequences_;
  for (const Infoset& infoset : infosets_) {
    const Index parent = place(infoset.parent);
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      entries.insert(entries.end(), {{s, s}, {s, parent}, {s, own}, {own, s}, {parent, s}});
    }
    entries.insert(entries.end(), {{parent, own}, {own, parent}});
    ++own;
  }
  return entries;
}

double AgentForm::step_flops() const {
  return lu_->flops + kFlopsPerSlot * static_cast<double>(lu_->slots.size());
}

std::vector<double> AgentForm::Join(const Profile& profile) const {
  std::vector<double> joined(sequences_);
  for (const size_t i : movers_) {
    for (size_t s = 0; s < profile[i].size(); ++s) {
      if (!choices_[i][s].forced) joined[choices_[i][s].number] += profile[i][s];
    }
  }
  return joined;
}

Profile AgentForm::Split(std::span<const double> joined, double forced) const {
  Profile profile(choices_.size());
  for (size_t i = 0; i < profile.size(); ++i) {
    profile[i].reserve(choices_[i].size());
    for (const Choice choice : choices_[i])
      profile[i].push_back(choice.forced ? forced : joined[choice.number]);
  }
  return profile;
}

void AgentForm::NormaliseLogs(std::span<double> logs) const {
  for (const Infoset& infoset : infosets_) {
    const std::span<double> own = logs.subspan(infoset.first, infoset.actions);
    const double largest = std::ranges::max(own);
    double total = 0;
    for (double& entry : own) total += std::exp(entry -= largest);
    const double shift = std::log(total);
    for (double& entry : own) entry -= shift;
  }
}

// Sets the reaches of a sequence whose plain products underflow, and returns their total.
double AgentForm::WeighByLogs(Index s) {
  double largest = -std::numeric_limits<double>::infinity();
  for (size_t term = starts_[s]; term < starts_[s + 1]; ++term) {
    reaches_[term] = terms_[term].chance == 1 ? 0 : std::log(terms_[term].chance);
    for (const Index other : Others(term)) reaches_[term] += log_plans_[other];
    largest = std::max(largest, reaches_[term]);
  }
  double total = 0;
  for (size_t term = starts_[s]; term < starts_[s + 1]; ++term) {
    const double log = reaches_[term] - largest;
    total += reaches_[term] = log < kNegligibleLog ? 0 : std::exp(log);
  }
  return total;
}

std::span<const double> AgentForm::Evaluate(std::span<const double> log_probabilities) {
  for (const Infoset& infoset : infosets_) {
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      probabilities_[s] = std::exp(log_probabilities[s]);
      log_plans_[s] = log_plans_[infoset.parent] + log_probabilities[s];
      plans_[s] = plans_[infoset.parent] * probabilities_[s];
    }
  }
  for (size_t k = infosets_.size(); k-- > 0;) {
    const Infoset& infoset = infosets_[k];
    double mean = 0;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      double total = 0;
      for (size_t term = starts_[s]; term < starts_[s + 1]; ++term) {
        double reach = terms_[term].chance;
        for (const Index other : Others(term)) reach *= plans_[other];
        total += reaches_[term] = reach;
      }
      totals_[s] = total > kSafeReach ? total : WeighByLogs(s);
      double sum = 0;
      for (size_t term = starts_[s]; term < starts_[s + 1]; ++term)
        sum += reaches_[term] * Value(terms_[term]);
      values_[s] = sum / totals_[s];
      mean += probabilities_[s] * values_[s];
    }
    means_[k] = mean;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s)
      advantages_[s] = values_[s] - mean;
  }
  return advantages_;
}

// An infoset's mean value needs no unknown of its own. Solve() gives its right-hand sides a mean of
// 0, and the mean of its rows then says that `weight` times the change of its mean value is its
// constant plus the sum of p[s] (diagonal[s] + weight advantage[s]) d[s].
int AgentForm::Factor(std::span<const double> diagonal, double weight,
                      const path::StopCheck& stopped) {
  std::ranges::fill(lu_->values, 0);
  auto next = [values = lu_->values.data(), slot = lu_->slots.data()](double value) mutable {
    values[*slot++] += value;
  };
  std::vector<double>& arrival = scratch_;  // By infoset: its probability, given its parent.
  arrival.assign(infosets_.size(), 0);
  for (Index s = 0; s < sequences_; ++s) {
    const double per_reach = 1 / totals_[s];
    for (size_t term = starts_[s]; term < starts_[s + 1]; ++term) {
      const double share = reaches_[term] * per_reach;
      if (terms_[term].next_infoset != kEnd) arrival[terms_[term].next_infoset] += share;
      const double entry = weight * share * (values_[s] - Value(terms_[term]));
      for (size_t j = 0; j < width_; ++j) next(entry);
    }
  }
  const std::vector<double>& p = factorised_ = probabilities_;
  lu_->leads.resize(infosets_.size());
  for (size_t k = 0; k < infosets_.size(); ++k) {
    const Infoset& infoset = infosets_[k];
    const auto own = p.begin() + infoset.first;
    lu_->leads[k] = static_cast<Index>(std::max_element(own, own + infoset.actions) - p.begin());
    // Taking this out changes nothing, since p d sums to 0, but it cancels the parent's log plan.
    const double mean =
        std::inner_product(own, own + infoset.actions, &diagonal[infoset.first], 0.0);
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      next(diagonal[s]);
      next(-diagonal[s]);
      next(1);
      next(-p[s]);
      next(-arrival[k] * p[s] * (diagonal[s] - mean + weight * advantages_[s]));
    }
    next(-arrival[k]);
    next(1);
  }
  return lu_->Factor(stopped);
}

void AgentForm::Solve(std::span<double> vector) {
  scratch_.assign(sequences_ + infosets_.size(), 0);
  for (const Infoset& infoset : infosets_) {
    const auto own = ActionsOf(vector, infoset);
    const double mean =
        std::inner_product(own.begin(), own.end(), &factorised_[infoset.first], 0.0);
    for (Index a = 0; a < infoset.actions; ++a) scratch_[infoset.first + a] = own[a] - mean;
  }
  lu_->Solve(scratch_);
  for (const Infoset& infoset : infosets_) {
    const double above = infoset.parent == sequences_ ? 0 : scratch_[infoset.parent];
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s)
      vector[s] = scratch_[s] - above;
  }
}

}  // namespace nearnash
