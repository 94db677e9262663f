// The learning rules, with a game in each SIMD lane.
#include <boost/iterator/permutation_iterator.hpp>
#include <map>

#include "engine/grid/tree_game.h"
#include "engine/learn/batch.h"
#include "engine/learn/trajectory.h"

namespace nearnash {
namespace {

struct ArrangedSeats {
  Arrangement arrangement;
  // By lane.
  std::vector<size_t> seats;
  std::vector<std::vector<Offset>> packing;  // Where each number of a packed profile is.
};

// Packs a profile that holds its own places. Most checkpoints of a converging run are its best so
// far, and walking the game for each would take as long as all the rest.
std::vector<Offset> PackedPlaces(const Game& game, const Arrangement& arrangement, size_t lane) {
  Profile places;
  for (const std::vector<Offset>& own : arrangement.sequences)
    places.emplace_back(own.begin(), own.end());
  const std::vector<double> packed = Pack(game, Expand(game, *arrangement.forms[lane], places));
  return {packed.begin(), packed.end()};
}

// What a cohort's trajectories share, by the form of its first game that they learn on.
using Arrangements = std::map<const SequenceForm*, std::vector<ArrangedSeats>>;

class LearnerMethod : public GridMethod {
 public:
  LearnerMethod(const Cohort& cohort, const ArrangedSeats& arranged,
                const std::vector<Solver>& members)
      : cohort_(cohort),
        arranged_(arranged),
        batch_(arranged.arrangement, members, cohort.grid.iterations(), cohort.grid.measures) {}

  bool AdvanceTo(uint64_t iteration, const std::function<bool()>& stop) override {
    return batch_.AdvanceTo(iteration, stop);
  }
  uint64_t iteration() const override { return batch_.iteration(); }
  uint64_t gradients() const override { return batch_.gradients(); }
  double TakeBorrowedSeconds() override { return batch_.TakeBorrowedSeconds(); }

  Checkpoint Read(RunIndex run, const RowLayout& layout) override {
    const RunMeans means = batch_.Audit(run.lane, run.member);
    std::vector<double> row(layout.size());
    Certify(*arranged_.arrangement.forms[run.lane], means, layout, row);
    auto pack = [this, lane = run.lane, average = means.arranged_average](Iterate iterate) {
      const double* array = &(iterate == Iterate::kAverage ? *average : batch_.current())[lane];
      const std::vector<Offset>& places = arranged_.packing[lane];
      return std::vector<double>(boost::make_permutation_iterator(array, places.begin()),
                                 boost::make_permutation_iterator(array, places.end()));
    };
    return {std::move(row), std::move(pack)};
  }
  Score Verify(RunIndex run, std::span<const double> packed) override {
    return ScoreProfile(GameOf(run), Unpack(GameOf(run), packed));
  }

  void Save(RunIndex run, std::vector<double>& state) const override {
    batch_.Save(run.lane, run.member, state);
  }
  bool Restore(RunIndex run, uint64_t iteration, std::span<const double> state) override {
    return batch_.Restore(run.lane, run.member, iteration, state);
  }

 private:
  const Game& GameOf(RunIndex run) const {
    return TreeGame::At(cohort_, arranged_.seats[run.lane]).game;
  }

  const Cohort& cohort_;
  const ArrangedSeats& arranged_;
  Batch batch_;
};

// One arrangement, unless the games' shapes differ once their symmetries are kept.
std::vector<ArrangedSeats> ArrangeSeats(const Cohort& cohort, const Solver& solver) {
  const auto form = [&](size_t seat) { return &TreeGame::At(cohort, seat).FormFor(solver); };
  std::map<uint64_t, std::vector<size_t>> by_shape;
  for (size_t seat = 0; seat < cohort.games.size(); ++seat) {
    by_shape[solver.start ? Shape(*form(seat)) : 0].push_back(seat);
  }

  const Extras extras = ExtrasFor(cohort.grid.solvers, cohort.grid.measures, form(0)->players());
  std::vector<ArrangedSeats> arranged;
  for (const auto& [shape, seats] : by_shape) {
    std::vector<const SequenceForm*> forms;
    for (const size_t seat : seats) forms.push_back(form(seat));
    const Spread spread = forms.size() > 1 ? Spread::kRuns : SpreadAlone(*forms[0]);
    const Outlook outlook{cohort.share, cohort.grid.iterations()};
    arranged.push_back({Arrange(std::move(forms), spread, extras, outlook), seats});
    ArrangedSeats& added = arranged.back();
    for (size_t lane = 0; lane < seats.size(); ++lane) {
      const Game& game = TreeGame::At(cohort, seats[lane]).game;
      added.packing.push_back(PackedPlaces(game, added.arrangement, lane));
    }
  }
  return arranged;
}

std::vector<Lanes> PrepareLearners(Cohort& cohort, const std::vector<Solver>& members) {
  if (!cohort.shared.has_value()) cohort.shared = std::make_shared<Arrangements>();
  Arrangements& shared = *std::any_cast<std::shared_ptr<Arrangements>>(cohort.shared);
  std::vector<ArrangedSeats>& all = shared[&TreeGame::At(cohort, 0).FormFor(members[0])];
  if (all.empty()) all = ArrangeSeats(cohort, members[0]);

  std::vector<Lanes> lanes;
  lanes.reserve(all.size());
  for (const ArrangedSeats& arranged : all) {
    lanes.push_back({arranged.seats,
                     [&] { return std::make_unique<LearnerMethod>(cohort, arranged, members); }});
  }
  return lanes;
}

size_t LearnerStateSize(const TreeGame& tree, const Solver& solver, const Measures& measures) {
  return Batch::StateSize(tree.FormFor(solver), solver, measures);
}

}  // namespace

extern const TreeMethod kLearnerMethod = {.prepare = PrepareLearners,
                                          .state_size = LearnerStateSize};

}  // namespace nearnash
