#include "engine/learn/arrangement.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "engine/base/threads.h"
#include "engine/families/builtin.h"
#include "engine/learn/batch.h"
#include "engine/learn/crew.h"
#include "engine/learn/trajectory.h"
#include "kernels/targets.h"
#include "nearnash/game_builder.h"
#include "tests/support/random_game.h"

namespace nearnash {
namespace {

std::vector<SequenceForm> FormsToDivide() {
  std::vector<SequenceForm> forms;
  for (uint64_t seed = 0; seed < 8; ++seed)
    forms.push_back(Compile(testing::RandomGame(seed, {.players = 1 + seed % 3, .depth = 11})));
  for (const char* name : {"leduc:ranks=5", "liars_dice:sides=4", "centipede:length=200"})
    forms.push_back(Compile(BuildBuiltin(ParseBuiltin(name))));
  forms.push_back(Compile(testing::ManyDeals(300)));
  return forms;
}

// Whether each vector that a region's pass adds to or computes is that region's alone.
bool RegionsAreApart(const Layout& layout, const TreeLayout& tree) {
  std::map<size_t, size_t> owners;
  bool apart = true;
  for (size_t r = 0; r + 1 < tree.regions.size(); ++r) {
    const auto touch = [&](size_t offset) {
      apart = apart && owners.try_emplace(offset / layout.width, r).first->second == r;
    };
    for (size_t s = tree.regions[r]; s < tree.regions[r + 1]; ++s) {
      const Stretch stretch = tree.stretches[s];
      for (size_t k = 0; k < size_t{stretch.blocks} * stretch.actions; ++k)
        touch(stretch.sequence + k * layout.width);
      for (size_t k = 0; k < stretch.blocks * layout.span() && !stretch.top; ++k) {
        const Offset parent = tree.parents[stretch.block * layout.span() + k];
        if (parent != kWholeVector) touch(parent);
      }
    }
  }
  return apart;
}

// The last two evaluate the strategies in a pass of their own.
const Measures kMeasures = {Measure::kGap, Measure::kC0, Measure::kAligned,
                            Measure::kExternalRegret};

// A checkpoint and the state, after a few iterations.
std::vector<double> NumbersOf(const Arrangement& arrangement, const std::vector<Solver>& solver) {
  const SequenceForm& form = *arrangement.forms[0];
  const RowLayout layout(kMeasures, form.players());
  std::vector<double> found(layout.size());
  Batch batch(arrangement, solver, 4, kMeasures);
  batch.AdvanceTo(4);
  Certify(form, batch.Read(0, 0), layout, found);
  batch.Save(0, 0, found);
  return found;
}

Arrangement ArrangeFor(const SequenceForm& form, const std::vector<Solver>& solver, Spread spread,
                       Forced forced = {}) {
  return Arrange({&form}, spread, ExtrasFor(solver, kMeasures, form.players()), {}, forced);
}

TEST_CASE("a tree's regions share no vector, and leave no trace in the bits") {
  const std::vector<Solver> solver = ParseSolvers("dprm+");  // It folds its steering by region too.
  size_t divided = 0;
  for (const SequenceForm& form : FormsToDivide()) {
    const auto numbers = [&](Spread spread, size_t regions) {
      std::vector<double> found;
      WithThreads(0, [&] {
        const Arrangement arrangement = ArrangeFor(form, solver, spread, {regions});
        for (const TreeLayout& tree : arrangement.layout.trees) {
          CHECK(RegionsAreApart(arrangement.layout, tree));
          divided += tree.regions.size() > 2 ? 1 : 0;
        }
        found = NumbersOf(arrangement, solver);
      });
      return found;
    };
    const std::vector<double> want = numbers(Spread::kOneLane, 1);
    for (const size_t regions : {2, 5}) {
      CHECK((numbers(Spread::kOneLane, regions) == want));
      CHECK((numbers(Spread::kInfosets, regions) == want));
    }
  }
  CHECK(divided >= 40);
}

TEST_CASE("types or histories may lie side by side, and leave no trace in the bits") {
  std::vector<SequenceForm> forms;
  for (uint64_t seed = 0; seed < 8; ++seed)
    forms.push_back(Compile(testing::RandomGame(seed, {.players = 2, .depth = 9})));
  for (const char* name : {"leduc", "leduc:ranks=5", "goofspiel:cards=4", "blind_goofspiel:cards=4",
                           "liars_dice:sides=4", "random_tree:depth=5", "sheriff"}) {
    forms.push_back(Compile(BuildBuiltin(ParseBuiltin(name))));
  }
  UserRules rules;
  // Both lines give NaN in the padding, which starts with no strategy.
  AddRule(rules, "mine", "play x / x + max(r, 0); value v * sum(x) / sum(x)", "mine.rule");
  for (const std::string& target : SimdTargets()) {
    UseSimdTarget(target);
    if (CurrentSimdTarget().width == 1) continue;
    size_t aligned = 0;
    size_t twins = 0;
    for (const char* name : {"dprm+", "mine"}) {
      const std::vector<Solver> solver = ParseSolvers(name, rules);
      for (const SequenceForm& form : forms) {
        INFO(name, " on ", target, ", with ", form.terminals(), " terminals");
        const std::vector<double> want =
            NumbersOf(ArrangeFor(form, solver, Spread::kOneLane), solver);
        for (const Forced forced : {Forced{1, Across::kTypes}, Forced{1, Across::kHistories},
                                    Forced{3, Across::kHistories}}) {
          const Arrangement arrangement = ArrangeFor(form, solver, Spread::kInfosets, forced);
          CHECK((NumbersOf(arrangement, solver) == want));
          for (const Tile& tile : arrangement.layout.terms[0].tiles) {
            aligned += tile.reading == Reading::kAligned ? 1 : 0;
            twins += tile.twins > 1 ? 1 : 0;
          }
        }
      }
    }
    CHECK(aligned >= 20);
    CHECK(twins >= 20);
  }
  UseSimdTarget(SimdTargets()[0]);
}

TEST_CASE("what a user's rule makes of the padding reaches no plan") {
  UserRules rules;
  AddRule(rules, "mine", "play x / x", "mine.rule");
  const std::vector<Solver> solver = ParseSolvers("mine", rules);
  const SequenceForm form = Compile(BuildBuiltin(ParseBuiltin("leduc")));
  const Arrangement arrangement = ArrangeFor(form, solver, Spread::kInfosets);
  Batch batch(arrangement, solver, 2, kMeasures);
  batch.AdvanceTo(2);
  CHECK(std::ranges::all_of(batch.current(), [](double p) { return p >= 0 && p <= 1; }));
}

TEST_CASE("histories lie side by side in a long run on Leduc, but not on Liar's Dice") {
  if (CurrentSimdTarget().width < 4) return;
  const auto across = [](const char* name, uint64_t iterations) {
    const SequenceForm form = Compile(BuildBuiltin(ParseBuiltin(name)));
    return Arrange({&form}, Spread::kInfosets, {}, {.iterations = iterations}).across;
  };
  CHECK(across("leduc", 10'000) == Across::kHistories);
  CHECK(across("leduc", 100) == Across::kTypes);
  CHECK(across("liars_dice:sides=4", 10'000) == Across::kTypes);
}

TEST_CASE("terminals that pay nothing are left out of a gradient, with no trace in the bits") {
  const std::vector<Solver> solver = ParseSolvers("pcfr+");
  // The matrix has rows that are summed in parts.
  const std::vector<std::string> many(700, "a");
  std::vector<double> payoffs(3 * many.size() * 2);
  for (size_t k = 0; k < payoffs.size(); ++k) payoffs[k] = k % 5 == 0 ? 0 : std::sin(k);
  for (const Game& game : {BuildBuiltin(ParseBuiltin("battleship:width=2,height=2")),
                           BuildBuiltin(ParseBuiltin("random_tree:ties=true")),
                           MatrixGame("", {"1", "2"}, {{"x", "y", "z"}, many}, payoffs)}) {
    const SequenceForm form = Compile(game);
    const Arrangement whole = Arrange({&form}, Spread::kOneLane, {.joint = true});
    CHECK(ArrangeFor(form, solver, Spread::kOneLane).layout.by_term < whole.layout.by_term);
    for (const Spread spread : {Spread::kRuns, Spread::kInfosets, Spread::kOneLane})
      CHECK((NumbersOf(ArrangeFor(form, solver, spread), solver) == NumbersOf(whole, solver)));
  }
}

TEST_CASE("a terminal stays in a gradient if it pays in any lane") {
  if (CurrentSimdTarget().width == 1) return;
  const std::vector<Solver> solver = ParseSolvers("pcfr+");
  const auto form = [](uint64_t seed) {
    const Game game = BuildBuiltin(ParseBuiltin("random_tree:ties=true", std::array{seed})[0]);
    return Compile(game, Symmetries::kKeep);
  };
  const SequenceForm first = form(1);
  const SequenceForm second = form(2);
  const auto average = [&](const Arrangement& arrangement, size_t lane) {
    Batch batch(arrangement, solver, 4, {});
    batch.AdvanceTo(4);
    return batch.Read(lane, 0).average;
  };
  CHECK((average(Arrange({&first, &second}, Spread::kRuns, {}), 1) ==
         average(Arrange({&second}, Spread::kOneLane, {.joint = true}), 0)));
}

TEST_CASE("a crew does each part once, and all of them before it hands on what one threw") {
  WithThreads(0, [] {
    Crew crew;
    std::vector<size_t> done(5);
    std::vector<size_t> want(done.size());
    size_t thrown = 0;
    for (size_t pass = 0; pass < 20'000; ++pass) {
      const size_t parts = 1 + pass % done.size();
      const auto work = [&](size_t part) {
        ++done[part];
        if (pass % 1001 == 0 && part + 1 == parts) throw std::runtime_error("failed");
      };
      try {
        crew.Run(parts, Crew::Work::Of(work));
      } catch (const std::runtime_error&) {
        ++thrown;
      }
      for (size_t part = 0; part < parts; ++part) ++want[part];
      if (done != want) break;
    }
    CHECK(done == want);
    CHECK(thrown == 20);
  });
}

}  // namespace
}  // namespace nearnash
