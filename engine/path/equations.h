// The equations of the barrier path, for all players at once, and their Newton matrix:
//
//   g(x)[Ia] + sum of y[I'] over the infosets I' that follow Ia - y[I] + z[Ia] = 0
//   sum over a of x[Ia] = x[parent of I]
//   x[Ia] z[Ia] = mu w[Ia]
//
// Here x holds the realization plans, g the gradients, y each infoset's value and z what each
// action gives up against it. Each player's payoffs are scaled to stakes of 1.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/form/sequence_form.h"
#include "engine/path/barrier.h"

namespace nearnash::path {

struct EquationOptions {
  Pivoting pivoting = Pivoting::kDynamic;
  // Empty, or by player: the first player whose strategy, and so whose unknowns, it shares.
  std::vector<size_t> twins;
  // Scale the players' payoffs to equal ranges, in which the smaller stakes are 1.
  bool constant_sum = false;
};

// The players' nonempty sequences are numbered in one run. `x` has one more entry at the end, which
// is 1 and stands for every empty sequence.
class Equations {
 public:
  // The Newton matrix's entries that link two players, counted once for each terminal.
  static double Couplings(const SequenceForm& form);
  // Whether the Newton matrix is small enough to be written down.
  static bool Fits(const SequenceForm& form);

  // `form` must outlive this.
  Equations(const SequenceForm& form, const StopCheck& stopped, EquationOptions options = {});

  // False if a factorisation would take too long, or the search stopped before that was known.
  bool usable() const;
  // The work of one step along the path, in floating-point operations.
  double step_flops() const;
  bool threaded() const { return lu_->threaded; }
  size_t factorisations() const { return factorisations_; }

  Index sequences() const { return sequences_; }
  // Those of the first player that has a choice, which come first.
  Index leading_sequences() const { return leading_sequences_; }
  Index size() const { return sequences_ + static_cast<Index>(infosets_.size()); }
  // Parents before children. A first infoset's parent is sequences().
  std::span<const Infoset> infosets() const { return infosets_; }
  std::span<const double> copies() const { return copies_; }

  // Between the form's vectors, by player and sequence, and this numbering.
  std::vector<double> Join(const Profile& profile) const;
  Profile Split(std::span<const double> joined) const;

  // g(x), for a positive x. Like x it has a last entry, which means nothing.
  void Gradient(std::span<const double> x, std::vector<double>& gradient) const;
  // For each sequence, the sum of the magnitudes in its row of diag(x) g'(x) diag(x).
  std::vector<double> Coupling(std::span<const double> x) const;

  // Factorises the Newton matrix, with z eliminated. Its unknowns are the relative changes of x and
  // the changes of y; its rows are -x times the first equation, and minus the second. Returns the
  // determinant's sign, which is 1 where mu outweighs the payoffs, or 0 on failure. Each diagonal
  // entry gains `damping` times its row's coupling.
  int Factor(const Point& point, const StopCheck& stopped, double damping = 0);
  // An infoset's likeliest sequence, at that point.
  Index lead(size_t infoset) const { return lu_->leads[infoset]; }
  // Replaces a right-hand side by the changes of x. Rows that it lacks count as 0.
  void Solve(std::vector<double>& vector);

 private:
  template <class Visit>
  void ForEachTerminal(std::span<const double> x, Visit&& visit) const;
  std::vector<Entry> Entries() const;
  void Analyse(const StopCheck& stopped);
  size_t Leader(size_t i) const { return options_.twins.empty() ? i : options_.twins[i]; }

  const SequenceForm& form_;
  EquationOptions options_;
  Index sequences_ = 0;
  Index leading_sequences_ = 0;
  std::vector<Infoset> infosets_;
  std::vector<double> copies_;
  size_t movers_ = 0;            // The players that have a choice to make.
  std::vector<Index> last_;      // [terminal][mover].
  std::vector<double> payoffs_;  // [terminal][mover], scaled and times chance's reach.
  std::unique_ptr<Lu> lu_;
  size_t factorisations_ = 0;
};

// The path of those equations through one start.
class SequenceBarrier final : public Barrier {
 public:
  // `equations` must outlive this.
  SequenceBarrier(Equations& equations, const Point& start)
      : Barrier(start), equations_(equations) {}

  int Factor(const Point& point, const StopCheck& stopped) override {
    return equations_.Factor(point, stopped);
  }
  void Derivative(const Point& base, Change& change) override;
  void NewtonStep(const Point& base, const Point& point, Change& change) override;

 private:
  Equations& equations_;
  std::vector<double> values_;
};

}  // namespace nearnash::path
