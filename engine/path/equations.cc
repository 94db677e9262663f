#include "engine/path/equations.h"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

namespace nearnash::path {
namespace {

constexpr double kFlopsPerEntry = 20;  // The rest of a step: filling the matrix, and the gradients.

// Of a player's stakes in its payoff range.
double LeastShare(const SequenceForm& form) {
  double least = 1;
  for (const auto& side : form.sides) {
    if (side.span.width() > 0)
      least = std::min(least, side.span.width() / (side.highest - side.lowest));
  }
  return least;
}

}  // namespace

double Equations::Couplings(const SequenceForm& form) {
  const auto movers = static_cast<double>(Movers(form));
  return static_cast<double>(form.terminals()) * movers * (movers - 1);
}

bool Equations::Fits(const SequenceForm& form) {
  double entries = Couplings(form);
  for (const auto& side : form.sides) entries += 4.0 * static_cast<double>(side.sequences());
  return entries <= kMostEntries;
}

Equations::Equations(const SequenceForm& form, const StopCheck& stopped, EquationOptions options)
    : form_(form), options_(std::move(options)), movers_(Movers(form)) {
  std::vector<Index> before(form.players());
  for (size_t i = 0; i < form.players(); ++i) {
    before[i] = Leader(i) == i ? sequences_ : before[Leader(i)];
    if (Leader(i) == i) sequences_ += static_cast<Index>(form.sides[i].sequences()) - 1;
    if (leading_sequences_ == 0) leading_sequences_ = sequences_;
  }
  last_.resize(form.terminals() * movers_);
  payoffs_.resize(last_.size());
  for (size_t i = 0, mover = 0; i < form.players(); ++i) {
    const SequenceForm::Side& side = form.sides[i];
    if (side.infosets.empty()) continue;
    const auto place = [&](Index s) { return s == 0 ? sequences_ : before[i] + s - 1; };
    for (size_t z = 0; z < form.terminals(); ++z) last_[z * movers_ + mover] = place(side.last[z]);
    if (Leader(i) == i) {
      for (const Infoset& infoset : side.infosets) {
        infosets_.push_back({place(infoset.parent), place(infoset.first), infoset.actions});
      }
      copies_.insert(copies_.end(), side.copies.begin(), side.copies.end());
      // A shift does not move the path. The least one that brings 0 into range keeps most digits.
      const double shift = std::clamp(0.0, side.span.low, side.span.high);
      const double width = options_.constant_sum ? LeastShare(form) * (side.highest - side.lowest)
                                                 : side.span.width();
      const double stakes = width > 0 ? width : 1;
      for (size_t z = 0; z < form.terminals(); ++z) {
        payoffs_[z * movers_ + mover] = form.weight(i, z) * ((side.payoffs[z] - shift) / stakes);
      }
    }
    ++mover;
  }
  Analyse(stopped);
}

// Factor() fills the entries in this order.
std::vector<Entry> Equations::Entries() const {
  const auto place = [&](Index s) { return s == sequences_ ? size() : s; };
  std::vector<Entry> entries;
  entries.reserve(last_.size() * (movers_ - 1) + 3 * sequences_ + 2 * infosets_.size());
  for (size_t at = 0; at < last_.size(); at += movers_) {
    for (size_t i = 0; i < movers_; ++i) {
      for (size_t j = 0; j < movers_; ++j) {
        if (j != i) entries.push_back({place(last_[at + i]), place(last_[at + j])});
      }
    }
  }
  Index own = sequences_;
  for (const Infoset& infoset : infosets_) {
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      entries.insert(entries.end(), {{s, s}, {s, own}, {own, s}});
    }
    entries.insert(entries.end(), {{place(infoset.parent), own}, {own, place(infoset.parent)}});
    ++own;
  }
  return entries;
}

void Equations::Analyse(const StopCheck& stopped) {
  const std::vector<Entry> entries = Entries();
  // Each terminal fills at most one place for each ordered pair of movers.
  if (!stopped())
    lu_ = MakeLu(size(), infosets_, entries, last_.size() * (movers_ - 1), options_.pivoting);
}

bool Equations::usable() const { return lu_ != nullptr; }

double Equations::step_flops() const {
  return lu_->flops + kFlopsPerEntry * static_cast<double>(lu_->slots.size());
}

std::vector<double> Equations::Join(const Profile& profile) const {
  std::vector<double> joined;
  for (size_t i = 0; i < profile.size(); ++i) {
    if (Leader(i) == i) joined.insert(joined.end(), profile[i].begin() + 1, profile[i].end());
  }
  joined.push_back(1);
  return joined;
}

Profile Equations::Split(std::span<const double> joined) const {
  Profile profile(form_.players());
  for (size_t i = 0; i < profile.size(); ++i) {
    if (Leader(i) != i) {
      profile[i] = profile[Leader(i)];
      continue;
    }
    const size_t count = form_.sides[i].sequences() - 1;
    profile[i].resize(count + 1, 1);
    std::ranges::copy(joined.first(count), profile[i].begin() + 1);
    joined = joined.subspan(count);
  }
  return profile;
}

// Calls visit(number of movers, their last sequences, their payoffs, the product of their plans).
// The number is a constant for two and three movers, so that the visitor's loops unroll.
template <class Visit>
void Equations::ForEachTerminal(std::span<const double> x, Visit&& visit) const {
  const auto pass = [&](auto movers) {
    for (size_t at = 0; at < last_.size(); at += movers) {
      double reach = x[last_[at]];
      for (size_t i = 1; i < movers; ++i) reach *= x[last_[at + i]];
      visit(movers, &last_[at], &payoffs_[at], reach);
    }
  };
  if (movers_ == 2) return pass(std::integral_constant<size_t, 2>());
  if (movers_ == 3) return pass(std::integral_constant<size_t, 3>());
  pass(movers_);
}

void Equations::Gradient(std::span<const double> x, std::vector<double>& gradient) const {
  gradient.assign(x.size(), 0);
  ForEachTerminal(x, [&](auto movers, const Index* last, const double* payoffs, double reach) {
    for (size_t i = 0; i < movers; ++i) gradient[last[i]] += payoffs[i] * reach;
  });
  for (Index s = 0; s < sequences_; ++s) gradient[s] /= x[s];
}

std::vector<double> Equations::Coupling(std::span<const double> x) const {
  std::vector<double> sums(x.size());
  const auto others = static_cast<double>(movers_ - 1);
  ForEachTerminal(x, [&](auto movers, const Index* last, const double* payoffs, double reach) {
    for (size_t i = 0; i < movers; ++i) sums[last[i]] += others * std::abs(payoffs[i]) * reach;
  });
  return sums;
}

int Equations::Factor(const Point& point, const StopCheck& stopped, double damping) {
  const std::vector<double> coupling = damping > 0 ? Coupling(point.x) : std::vector<double>();
  std::ranges::fill(lu_->values, 0);
  auto next = [values = lu_->values.data(), slot = lu_->slots.data()](double value) mutable {
    values[*slot++] += value;
  };
  const std::vector<double>& x = point.x;
  ForEachTerminal(x, [&](auto movers, const Index*, const double* payoffs, double reach) {
    for (size_t i = 0; i < movers; ++i) {
      const double value = -payoffs[i] * reach;
      for (size_t j = 1; j < movers; ++j) next(value);
    }
  });
  lu_->leads.resize(infosets_.size());
  for (size_t k = 0; k < infosets_.size(); ++k) {
    const Infoset& infoset = infosets_[k];
    const auto own = x.begin() + infoset.first;
    lu_->leads[k] = static_cast<Index>(std::max_element(own, own + infoset.actions) - x.begin());
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      next(x[s] * point.z[s] + (damping > 0 ? damping * coupling[s] : 0));
      next(x[s]);
      next(-x[s]);
    }
    next(-x[infoset.parent] * copies_[k]);
    next(x[infoset.parent]);
  }
  ++factorisations_;
  return lu_->Factor(stopped);
}

void Equations::Solve(std::vector<double>& vector) {
  vector.resize(size());
  lu_->Solve(vector);
  vector.resize(sequences_);
}

void SequenceBarrier::Derivative(const Point& base, Change& change) {
  change.x.resize(weights_.size());
  change.z.resize(weights_.size());
  change.mu = 1;
  for (size_t s = 0; s < weights_.size(); ++s) change.x[s] = change.z[s] = base.mu * weights_[s];
  equations_.Solve(change.x);
  RecoverSlacks(base, change);
}

// Any y gives the same changes of x and z. That of the likeliest actions leaves the least to
// cancel.
void SequenceBarrier::NewtonStep(const Point& base, const Point& point, Change& change) {
  change.x.resize(equations_.size());
  change.z.resize(weights_.size());
  change.mu = 0;
  equations_.Gradient(point.x, values_);
  for (size_t k = equations_.infosets().size(); k-- > 0;) {
    const Infoset& infoset = equations_.infosets()[k];
    const Index lead = equations_.lead(k);
    const double y = values_[lead] + point.z[lead];
    double total = 0;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      change.z[s] = point.mu * weights_[s] - point.x[s] * point.z[s];
      change.x[s] = base.x[s] * (values_[s] - y + point.z[s]) + change.z[s];
      total += point.x[s];
    }
    change.x[weights_.size() + k] = total - point.x[infoset.parent];
    values_[infoset.parent] += equations_.copies()[k] * y;
  }
  equations_.Solve(change.x);
  RecoverSlacks(base, change);
}

}  // namespace nearnash::path
