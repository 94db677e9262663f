// The grid with a game and a method of the test's own, through the two interfaces alone.
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <new>
#include <thread>
#include <utility>

#include "engine/grid/selection_score.h"
#include "engine/grid/shards.h"
#include "tests/support/memory_sink.h"

namespace nearnash {
namespace {

// What the toy games of one test do, and what was seen of them.
struct ToyWorld {
  std::function<void(size_t instance, uint64_t iteration)> on_advance;
  std::function<void(size_t instance, size_t member)> on_read;
  // By iteration and player. The stakes are 1 and 1e12.
  std::function<double(uint64_t, size_t)> bound = [](uint64_t, size_t) { return 1.0; };
  std::atomic<int> alive = 0;
  std::atomic<int> most_alive = 0;
};

constexpr double kToySeconds = 1000;  // For each call of AdvanceTo.
constexpr uint64_t kToyMemory = 100'000'000;

class ToyMethod : public GridMethod {
 public:
  ToyMethod(ToyWorld& world, size_t instance) : world_(world), instance_(instance) {
    world_.most_alive = std::max(world_.most_alive.load(), ++world_.alive);
  }
  ~ToyMethod() override { --world_.alive; }

  bool AdvanceTo(uint64_t iteration, const std::function<bool()>& /*stop*/) override {
    if (world_.on_advance) world_.on_advance(instance_, iteration);
    iteration_ = iteration;
    borrowed_ = kToySeconds;
    return true;
  }
  uint64_t iteration() const override { return iteration_; }
  double TakeBorrowedSeconds() override { return std::exchange(borrowed_, 0); }

  Checkpoint Read(RunIndex run, const RowLayout& layout) override {
    if (world_.on_read) world_.on_read(instance_, run.member);
    std::vector<double> row(layout.size(), NAN);
    for (const size_t i : {0, 1})
      layout.Of(row, Column::kPlayerGain)[i] = world_.bound(iteration_, i);
    layout.Of(row, Column::kC1)[0] = std::ranges::max(layout.Of(row, Column::kPlayerGain));
    return {row, [this](Iterate) { return std::vector{static_cast<double>(iteration_)}; }};
  }
  Score Verify(RunIndex /*run*/, std::span<const double> packed) override {
    return {.values = {packed[0], 0}, .gains = {0, 0}};
  }

 private:
  ToyWorld& world_;
  size_t instance_;
  uint64_t iteration_ = 0;
  double borrowed_ = 0;
};

class ToyGame : public GridGame {
 public:
  ToyGame(ToyWorld& world, size_t instance) : world_(world), instance_(instance) {}

  InstanceFacts Facts(const Grid& /*grid*/) const override {
    return {.payoff_ranges = {1, 1e12},
            .stakes = {1, 1e12},
            .packed_size = 1,
            .shape = instance_,
            .work = 1,
            .memory = kToyMemory};
  }
  std::vector<Lanes> Prepare(Cohort& /*cohort*/,
                             const std::vector<Solver>& /*members*/) const override {
    return {{{0}, [this] { return std::make_unique<ToyMethod>(world_, instance_); }}};
  }

 private:
  ToyWorld& world_;
  size_t instance_;
};

Grid ToyGrid(size_t instances, const char* solvers) {
  Grid grid{.solvers = ParseSolvers(solvers), .checkpoints = {1, 2, 3}};
  for (size_t i = 0; i < instances; ++i) grid.instances.push_back({"toy", std::to_string(i)});
  return grid;
}

GameLoader ToyLoader(ToyWorld& world) {
  return [&](const Instance& instance) {
    return std::make_shared<const ToyGame>(world, std::stoul(instance.params));
  };
}

struct FailureSink : testing::MemorySink {
  void OnFailure(Pair pair, const std::string& cause) override {
    const std::scoped_lock lock(mutex);
    failures[{pair.instance, pair.solver}] = cause;
  }

  std::mutex mutex;
  std::map<std::pair<size_t, size_t>, std::string> failures;
};

TEST_CASE("solvers that share a trajectory are each charged what they would cost alone") {
  ToyWorld world;
  const auto cost = [&](const char* solvers) {
    testing::MemorySink sink;
    RunGrid(*PrepareGrid(ToyGrid(1, solvers), ToyLoader(world)), sink);
    return sink.at({0, 0}).cost;
  };
  CHECK(cost("rm+_w1").iterating_seconds == doctest::Approx(3 * kToySeconds).epsilon(1e-3));
  // Only the further sets of sums are taken off: far less than the three quarters of an equal
  // split.
  const double share = ShareAlone(ParseSolver("rm+"), 4);
  CHECK(share > 0.5);
  CHECK(cost("rm+_w0,rm+_w1,rm+_w2,rm+_w3").cpu_seconds ==
        doctest::Approx(3 * kToySeconds * share).epsilon(1e-3));
}

TEST_CASE("a run keeps the average that is best for each player's own stakes") {
  ToyWorld world;
  // The second player's rounding falls at the end, while the first's real gain grows again.
  world.bound = [](uint64_t t, size_t player) {
    return player == 0 ? (t == 2 ? 1e-9 : 0.5) : (t == 3 ? 1 : 2);
  };
  testing::MemorySink sink;
  PreparedGrid prepared = *PrepareGrid(ToyGrid(1, "rm+"), ToyLoader(world));
  RunGrid(prepared, sink);
  CHECK(sink.at({0, 0}).verified.values[0] == 2);

  testing::MemorySink as_published;
  InstanceFacts facts = std::exchange(prepared.facts, {})[0];
  facts.in_payoff_units = true;
  prepared.facts.Add(facts);
  RunGrid(prepared, as_published);
  CHECK(as_published.at({0, 0}).verified.values[0] == 3);
}

TEST_CASE("a method's failure is not stored, and spares the other runs") {
  ToyWorld world;
  world.on_advance = [](size_t instance, uint64_t iteration) {
    if (instance == 0 && iteration == 2) throw std::bad_alloc();
  };
  world.on_read = [](size_t instance, size_t member) {
    if (instance == 1 && member == 1) throw std::runtime_error("NaN");
  };
  FailureSink sink;
  CHECK_FALSE(RunGrid(*PrepareGrid(ToyGrid(3, "rm+_w1,rm+_w2"), ToyLoader(world)), sink));
  CHECK(sink.failures == decltype(sink.failures){{{0, 0}, "out of memory"},
                                                 {{0, 1}, "out of memory"},
                                                 {{1, 1}, "NaN"}});
  for (size_t i = 0; i < 3; ++i) {
    for (size_t s = 0; s < 2; ++s)
      CHECK(sink.at({i, s}).finished == !sink.failures.contains({i, s}));
  }
  CHECK(sink.at({0, 0}).rows.size() == 1);
  CHECK(sink.at({1, 1}).rows.empty());
}

TEST_CASE("no more runs at once than memory holds") {
  ToyWorld world;
  world.on_advance = [](size_t, uint64_t) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  };
  const PreparedGrid prepared = *PrepareGrid(ToyGrid(6, "rm+"), ToyLoader(world));
  FailureSink sink;
  CHECK(RunGrid(prepared, sink, {.memory = 2 * kToyMemory - 1}));
  CHECK(world.most_alive == 1);

  FailureSink none_fit;
  CHECK_FALSE(RunGrid(prepared, none_fit, {.memory = kToyMemory / 2}));
  CHECK(none_fit.failures.at({5, 0}) ==
        "does not fit in memory: it needs 100 MB, and 50 MB are free");
}

TEST_CASE("a game that does not fit is named and left out, after a try alone") {
  ToyWorld world;
  std::atomic<bool> crowded = true;
  const auto load = [&](const Instance& instance) {
    if (instance.params == "1" || (instance.params == "2" && crowded.exchange(false))) {
      throw std::bad_alloc();
    }
    return ToyLoader(world)(instance);
  };
  const PreparedGrid prepared = *PrepareGrid(ToyGrid(3, "rm+"), load);
  CHECK(prepared.refusals == std::vector<std::string>{"toy:1: does not fit in memory"});
  CHECK(prepared.grid.instances.size() == 2);
  CHECK(PrepareGrid(ToyGrid(3, "rm+"), ToyLoader(world), 1, nullptr, kToyMemory - 1)
            ->refusals.size() == 3);
}

TEST_CASE("every shard gets its share of the pairs that are not reused") {
  ToyWorld world;
  const PreparedGrid prepared = *PrepareGrid(ToyGrid(16, "rm+"), ToyLoader(world));
  std::vector<bool> reused(16, false);
  std::fill_n(reused.begin(), 8, true);
  const std::vector<uint32_t> shards = AssignShards(prepared, 4, reused);
  for (uint32_t shard = 0; shard < 4; ++shard) {
    CHECK(std::count(shards.begin() + 8, shards.end(), shard) == 2);
  }
}

}  // namespace
}  // namespace nearnash
