// Hold'em spots: an iteration, an exact score, and a whole solve to 0.1% of the pot.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "engine/base/hash.h"
#include "engine/base/threads.h"
#include "engine/holdem/solve_spot.h"
#include "io/formats/spot_file.h"

namespace nearnash::bench {
namespace {

// The other entries change its keys. Each range has about 300 hands.
constexpr std::string_view kThreeWayTurn = R"([holdem]
board = "Kd 9c 5h 4s"
pot = 300
stacks = [1200, 900, 1500]
chip = 1
rake = { rate = 0.05, cap = 40 }
ranges = [
  "JJ-22,AJs-A2s,K5s+,Q7s+,J7s+,T7s+,96s+,86s+,75s+,64s+,54s,AJo-A7o,KTo+,QTo+,JTo,T9o",
  "22+,A2s+,K2s+,Q7s+,J8s+,T8s+,97s+,87s,76s,65s,A8o+,K9o+,QTo+,JTo",
  "TT-22,AQs-A2s,K4s+,Q6s+,J7s+,T7s+,97s+,86s+,76s,65s,54s,AQo-A8o,KTo+,QTo+,JTo,98o",
]
flop = { bets = ["50%"], raises = ["allin"] }
turn = { bets = ["66%"], raises = ["allin"] }
river = { bets = ["75%"], raises = ["allin"] }
)";

holdem::Spot BenchedSpot(const std::string& changes) {
  Instance instance = ParseSpotName("spot.toml" + changes);
  instance.text = std::make_shared<const std::string>(kThreeWayTurn);
  return ReadSpot(instance);
}

holdem::SpotLearner LearnerOn(const holdem::Spot& spot) {
  return {spot,
          ParseSolver(holdem::kDefaultSolver),
          {.narrow = NarrowSuffices(spot, holdem::SpotTarget().exploitability)}};
}

// The exact gains depend on every number in the answer.
std::string SignatureOfGains(const holdem::Score& score) {
  uint64_t hash = 0;
  for (const double gain : score.gains) hash = MixReal(hash, gain);
  return fmt::format("signature={:016x}", hash);
}

constexpr uint64_t kSignedIterations = 3;

void IterateSpot(benchmark::State& state, const std::string& changes, size_t threads) {
  WithThreads(threads, [&] {
    const holdem::Spot spot = BenchedSpot(changes);
    holdem::SpotLearner learner = LearnerOn(spot);
    learner.AdvanceTo(kSignedIterations);
    state.SetLabel(SignatureOfGains(*learner.Read()));
    for ([[maybe_unused]] auto step : state) learner.AdvanceTo(learner.iterations() + 1);
    state.SetItemsProcessed(state.iterations() *
                            static_cast<int64_t>(learner.answer().storage().numbers()));
  });
}

void ScoreSpot(benchmark::State& state, const std::string& changes) {
  WithThreads(1, [&] {
    const holdem::Spot spot = BenchedSpot(changes);
    holdem::SpotLearner learner = LearnerOn(spot);
    learner.AdvanceTo(kSignedIterations);
    for ([[maybe_unused]] auto step : state) state.SetLabel(SignatureOfGains(*learner.Read()));
  });
}

void SolveWholeSpot(benchmark::State& state, const std::string& changes) {
  WithThreads(1, [&] {
    for ([[maybe_unused]] auto step : state) {
      const holdem::Spot spot = BenchedSpot(changes);
      holdem::SpotLearner learner = LearnerOn(spot);
      const holdem::SpotOutcome outcome = SolveSpot(learner, {});
      if (outcome.reason != holdem::SpotOutcome::kReached)
        state.SkipWithError("it did not converge");
      state.counters["learnt"] = static_cast<double>(learner.iterations());
      state.SetLabel(SignatureOfGains(outcome.score));
    }
  });
}

const bool kSpotsRegistered = [] {
  const std::string heads_up =
      ":stacks=[1200,1200],ranges=['22+,A2s+,K2s+,Q7s+,J8s+,T8s+,A8o+,K9o+,QTo+,JTo',"
      "'JJ-22,A2s+,K5s+,Q7s+,J7s+,T7s+,96s+,86s+,75s+,A7o+,KTo+,QTo+,JTo']";
  const std::string river = "board=Kd9c5h4s2d,river={bets=[50%,100%],raises=60%}";
  const std::vector<std::pair<std::string, std::string>> spots = {
      {"river", heads_up + "," + river},
      {"turn", heads_up},
      {"flop", heads_up + ",board=Kd9d5h"},
      {"three_way_river", ":" + river},
      {"three_way_river_icm", ":" + river + ",rake=0,prizes=[50,30,20],other_stacks=[2000,500]"},
      {"three_way_turn", ""}};
  for (const auto& [name, changes] : spots) {
    const auto add = [&spot = name](const char* what, const auto&... arguments) {
      return benchmark::RegisterBenchmark(fmt::format("holdem/{}/{}", what, spot).c_str(),
                                          arguments...)
          ->Unit(benchmark::kMillisecond);
    };
    add("iteration", &IterateSpot, changes, 1);
    if (name == "turn" || name == "flop")
      add("iteration_on_2", &IterateSpot, changes, 2)->UseRealTime();
    add("score", &ScoreSpot, changes);
    add("solve", &SolveWholeSpot, changes);
  }
  return true;
}();

}  // namespace
}  // namespace nearnash::bench
