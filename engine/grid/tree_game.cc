#include "engine/grid/tree_game.h"

#include <algorithm>
#include <map>

#include "engine/base/threads.h"
#include "engine/game/stakes.h"

namespace nearnash {

extern const TreeMethod kLearnerMethod;
extern const TreeMethod kPathMethod;
extern const TreeMethod kSamplingMethod;

namespace {

// An iteration's time, in units of a sequence: the fixed cost of a player's passes, and the cost of
// one opponent's factor in a terminal's term.
constexpr double kPassWork = 16;
constexpr double kFactorWork = 0.15;
// A learner's arrays, its checkpoints', and its saved state on the way to the disk, for each
// player.
constexpr uint64_t kBytesBySequence = 216;
constexpr uint64_t kBytesByTerminal = 16;
// A walk of a smaller tree takes less time than waking a thread.
constexpr size_t kLeastNodesToShare = 50'000;

const TreeMethod& MethodOf(const Solver& solver) {
  static const std::map<std::string_view, const TreeMethod*> methods = {
      {"learner", &kLearnerMethod},
      {"path", &kPathMethod},
      {"sampling", &kSamplingMethod},
  };
  return *methods.at(solver.method);
}

}  // namespace

InstanceFacts TreeGame::Facts(const Grid& /*grid*/) const {
  InstanceFacts facts{.terminals = game.terminals(), .packed_size = PackedSize(game)};
  InParallel(3, game.nodes.size() >= kLeastNodesToShare, [&](size_t task) {
    if (task == 0) facts.shape = Shape(Form(Symmetries::kMerge));
    if (task == 1) facts.stakes = stakes_.empty() ? Stakes(game) : stakes_;
    if (task == 2) facts.fingerprint = Fingerprint(game);
  });
  const SequenceForm& form = Form(Symmetries::kMerge);
  const auto opponents = static_cast<double>(std::max<size_t>(form.players() - 1, 1));
  for (size_t i = 0; i < form.players(); ++i) {
    facts.payoff_ranges.push_back(game.players[i].payoff_range());
    facts.work += kPassWork + static_cast<double>(form.sides[i].sequences()) +
                  kFactorWork * opponents * static_cast<double>(form.terminals());
    facts.memory +=
        kBytesBySequence * form.sides[i].sequences() + kBytesByTerminal * form.terminals();
  }
  return facts;
}

const SequenceForm& TreeGame::Form(Symmetries symmetries) const {
  const auto at = static_cast<size_t>(symmetries);
  std::call_once(compiled_[at], [&] { forms_[at] = Compile(game, symmetries); });
  return forms_[at];
}

const SequenceForm& TreeGame::FormFor(const Solver& solver) const {
  return Form(solver.start || solver.sampling ? Symmetries::kKeep : Symmetries::kMerge);
}

Checkpoint CheckpointOf(const Game& game, const SequenceForm& form, RunMeans means,
                        const RowLayout& layout) {
  std::vector<double> row(layout.size());
  Certify(form, means, layout, row);
  auto pack = [&game, &form, means = std::move(means)](Iterate iterate) {
    const Profile& profile = iterate == Iterate::kAverage ? means.average : means.current;
    return Pack(game, Expand(game, form, profile));
  };
  return {std::move(row), std::move(pack)};
}

size_t TreeGame::StateSize(const Solver& solver, const Measures& measures) const {
  const auto size = MethodOf(solver).state_size;
  return size == nullptr ? 0 : size(*this, solver, measures);
}

std::vector<Lanes> TreeGame::Prepare(Cohort& cohort, const std::vector<Solver>& members) const {
  return MethodOf(members[0]).prepare(cohort, members);
}

}  // namespace nearnash
