// Monte Carlo CFR, one run at a time.
#include "engine/grid/tree_game.h"
#include "engine/learn/sampler.h"

namespace nearnash {
namespace {

class SamplingMethod : public GridMethod {
 public:
  SamplingMethod(const TreeGame& tree, const Solver& solver)
      : game_(tree.game), form_(tree.FormFor(solver)), sampler_(game_, form_, *solver.sampling) {}

  bool AdvanceTo(uint64_t iteration, const std::function<bool()>& stop) override {
    return sampler_.AdvanceTo(iteration, stop);
  }
  uint64_t iteration() const override { return sampler_.iteration(); }
  uint64_t gradients() const override { return sampler_.gradients(); }

  Checkpoint Read(RunIndex /*run*/, const RowLayout& layout) override {
    return CheckpointOf(game_, form_, sampler_.Read(), layout);
  }
  Score Verify(RunIndex /*run*/, std::span<const double> packed) override {
    return ScoreProfile(game_, Unpack(game_, packed));
  }

  void Save(RunIndex /*run*/, std::vector<double>& state) const override { sampler_.Save(state); }
  bool Restore(RunIndex /*run*/, uint64_t iteration, std::span<const double> state) override {
    return sampler_.Restore(iteration, state);
  }

 private:
  const Game& game_;
  const SequenceForm& form_;
  Sampler sampler_;
};

std::vector<Lanes> PrepareSamplers(Cohort& cohort, const std::vector<Solver>& members) {
  std::vector<Lanes> lanes;
  lanes.reserve(cohort.games.size());
  for (size_t seat = 0; seat < cohort.games.size(); ++seat) {
    const TreeGame& tree = TreeGame::At(cohort, seat);
    lanes.push_back({{seat}, [&] { return std::make_unique<SamplingMethod>(tree, members[0]); }});
  }
  return lanes;
}

size_t SamplerStateSize(const TreeGame& tree, const Solver& solver, const Measures& /*measures*/) {
  return Sampler::StateSize(tree.FormFor(solver));
}

}  // namespace

extern const TreeMethod kSamplingMethod = {.prepare = PrepareSamplers,
                                           .state_size = SamplerStateSize};

}  // namespace nearnash
