#include "engine/grid/tree_game.h"

#include <algorithm>
#include <map>

namespace nearnash {

extern const TreeMethod kLearnerMethod;
extern const TreeMethod kPathMethod;

namespace {

// An iteration's time, in units of a sequence: the fixed cost of a player's passes, and the cost of
// one opponent's factor in a terminal's term.
constexpr double kPassWork = 16;
constexpr double kFactorWork = 0.15;

const TreeMethod& MethodOf(const Solver& solver) {
  static const std::map<std::string_view, const TreeMethod*> methods = {
      {"learner", &kLearnerMethod},
      {"path", &kPathMethod},
  };
  return *methods.at(solver.method);
}

}  // namespace

InstanceFacts TreeGame::Facts(const Grid& /*grid*/) const {
  InstanceFacts facts{.fingerprint = Fingerprint(game),
                      .terminals = game.terminals(),
                      .packed_size = PackedSize(game),
                      .shape = Shape(form)};
  const auto opponents = static_cast<double>(std::max<size_t>(form.players() - 1, 1));
  for (size_t i = 0; i < form.players(); ++i) {
    facts.payoff_ranges.push_back(game.players[i].payoff_range());
    facts.work += kPassWork + static_cast<double>(form.sides[i].sequences()) +
                  kFactorWork * opponents * static_cast<double>(form.terminals());
  }
  return facts;
}

std::vector<Lanes> TreeGame::Prepare(Cohort& cohort, const std::vector<Solver>& members) const {
  return MethodOf(members[0]).prepare(cohort, members);
}

}  // namespace nearnash
