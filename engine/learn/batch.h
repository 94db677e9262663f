#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "engine/learn/auditor.h"
#include "engine/learn/averager.h"
#include "engine/learn/sweeper.h"

namespace nearnash {

// One trajectory on every lane of an arrangement. Its members are solvers that share the iterates.
class Batch {
 public:
  // The arrangement must outlive this. `start`, by the form's sequences, replaces the solvers' own.
  Batch(const Arrangement& arrangement, std::span<const Solver> members, uint64_t horizon,
        const Measures& measures, const Profile& start = {});

  // Returns false if `stop`, which is asked about once a millisecond, cut it short.
  bool AdvanceTo(uint64_t iteration, const std::function<bool()>& stop = {});

  uint64_t iteration() const { return iteration_; }
  // Evaluations of one player's gradient by each learner so far.
  uint64_t gradients() const;
  double TakeBorrowedSeconds();

  // Throws std::runtime_error, naming the rule, once the lane's weights have gone wrong. The other
  // lanes are unharmed. Several threads may read at once.
  RunMeans Read(size_t lane, size_t member) const;
  // The same, with no more than Certify needs. The profiles stay as they are arranged.
  RunMeans Audit(size_t lane, size_t member) const;
  const Vectors& current() const { return strategies_; }
  // Saves an auditor's memory, for batches with one arrangement and the same measures.
  void ShareAuditorOf(const Batch& other) { audits_ = other.audits_; }

  // A run's state in the form's own order, so that any lane of any spread can take it up.
  void Save(size_t lane, size_t member, std::vector<double>& state) const;
  // The numbers that Save appends.
  static size_t StateSize(const SequenceForm& form, const Solver& solver, const Measures& measures);
  // All restored runs must be at one iteration. Returns false, changing nothing, for a state that
  // does not fit.
  bool Restore(size_t lane, size_t member, uint64_t iteration, std::span<const double> state);

 private:
  // In doubles, as a saved state is.
  struct FirstFault {
    double iteration = 0;
    double faults = 0;
  };

  // A plan pass has the plans of two rounds in hand. So rounds go in pairs, and each sum of plans
  // is touched in only one of the two, with the same bits as if it were in both.
  enum class Pairing { kAlone, kFirst, kSecond };

  struct Audits {
    std::mutex mutex;
    std::optional<Auditor> auditor;  // From the first on.
  };

  void Start(const Profile& strategies);
  void Iterate(bool last);
  void BeginRound(bool last);
  void Learn(size_t player, Phase phase, Averager::Sums Averager::*sums);
  void TallyRows(size_t player, WeightedSums tallies);
  void NoteFailures();
  void Steer(size_t player);
  void Replan(size_t player, bool tally);
  void LookAhead();
  void Update(size_t player, Phase phase, double* rows, WeightedSums values);

  template <class Pick>
  WeightedSums Collect(std::vector<WeightedSum>& tallies, Pick&& pick);
  template <class Self, class Visit>
  static void ForEachNumber(Self& self, size_t lane, size_t member, Visit&& visit);

  const Arrangement& arrangement_;
  const Layout& layout_;
  Dynamics dynamics_;
  const Rule& rule_;
  uint64_t horizon_;
  Measures measures_;
  Sweeper sweeper_;
  uint64_t iteration_ = 0;

  Vectors strategies_;
  Vectors plans_;
  Vectors states_;  // The rule's arrays by sequence, end to end.
  std::vector<double> coefficients_;
  Vectors rows_;  // One player's at a time, so that they stay in the nearest cache.
  std::vector<Averager> members_;
  std::vector<WeightedSum> tallies_;
  std::vector<PlanSum> plan_sums_;
  Pairing pairing_ = Pairing::kAlone;

  std::shared_ptr<Audits> audits_ = std::make_shared<Audits>();
  // An audit serves all lanes, so by member and lane its results wait here until they are read.
  mutable std::vector<std::vector<RunMeans>> audited_;

  // For a rule from text. The last two are by lane.
  Vectors true_rows_;
  std::vector<std::atomic<WeightFaults>> faults_;
  std::vector<FirstFault> failures_;

  // For a rule that steers.
  struct {
    Vectors joint;
    Vectors played;
    Vectors rows;
  } steering_;
};

}  // namespace nearnash
