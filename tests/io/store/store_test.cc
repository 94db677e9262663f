#include <doctest/doctest.h>
#include <fcntl.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <map>
#include <mutex>
#include <random>

#include "engine/grid/job.h"
#include "io/experiment/run.h"
#include "io/store/create.h"
#include "io/store/file_sink.h"
#include "io/store/merge.h"
#include "io/store/results.h"
#include "nearnash/error.h"

namespace nearnash::store {
namespace {

namespace fs = std::filesystem;
using Values = std::vector<double>;

struct Folder {
  Folder() {
    std::string name = fs::temp_directory_path() / "nearnash-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    path = name;
  }
  ~Folder() { fs::remove_all(path); }

  size_t files() const { return std::distance(fs::directory_iterator(path), {}); }

  fs::path path;
};

bool SameBits(double a, double b) {
  return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
}

// A file with one pair, four checkpoints and a profile of two values, which tests feed by hand.
struct OnePair {
  OnePair() {
    PreparedGrid prepared{.grid = {{{"game"}}, {ParseSolver("rm+")}, {1, 2, 3, 4}, Measures()},
                          .state_sizes = {0}};
    prepared.facts.Add({.payoff_ranges = {1}, .stakes = {1}, .packed_size = 2});
    REQUIRE(CreateResults(work, MakeHeader(prepared), kSlots, {}, nullptr));
  }

  template <class Events>
  void Session(Events events) {
    SavedStates states(work.path());
    FileSink sink(Reader(path), states, 100);
    events(sink);
    sink.Close();
  }

  static void Record(Sink& sink, size_t checkpoint, double value, const Values& best = {}) {
    sink.OnCheckpoint({{0, 0}, checkpoint, Values(RowLayout({}, 1).size(), value), {}, best});
  }

  Values Best() const {
    return ReadBestProfile(ReadResults(path), {0, 0}, Iterate::kAverage).value().packed;
  }

  Folder folder;
  fs::path path = folder.path / "one.h5";
  WorkFolder work{path};
};

// What the engine reports, kept in the plainest way.
struct MemorySink : Sink {
  struct Run {
    std::vector<Values> rows;
    std::array<StoredProfile, 2> best;
    Score verified;
  };

  void OnCheckpoint(const CheckpointEvent& event) override {
    const std::scoped_lock lock(mutex);
    Run& run = runs[{event.pair.instance, event.pair.solver}];
    run.rows.emplace_back(event.row.begin(), event.row.end());
    for (size_t i = 0; const auto best : {event.best_average, event.best_current}) {
      if (!best.empty()) run.best[i] = {event.checkpoint, {best.begin(), best.end()}};
      ++i;
    }
  }
  void OnFinish(const FinishEvent& event) override {
    const std::scoped_lock lock(mutex);
    runs[{event.pair.instance, event.pair.solver}].verified = event.verified;
  }

  std::mutex mutex;
  std::map<std::pair<size_t, size_t>, Run> runs;
};

void CheckRun(const Results& results, Pair pair, const MemorySink::Run& expected) {
  const RowLayout layout(results.grid.measures, results.players);
  REQUIRE(results.run(pair).checkpoints == expected.rows.size());
  CHECK(results.run(pair).finished);
  CHECK(results.run(pair).verified.gains == expected.verified.gains);
  CHECK(results.run(pair).verified.values == expected.verified.values);
  for (size_t k = 0; k < expected.rows.size(); ++k) {
    for (const ColumnInfo& info : Columns()) {
      for (size_t player = 0; const double value : layout.Of(expected.rows[k], info.column)) {
        REQUIRE(SameBits(results.at(info.column, pair, k, player++), value));
      }
    }
  }
  for (const Iterate iterate : {Iterate::kAverage, Iterate::kCurrent}) {
    const StoredProfile best = ReadBestProfile(results, pair, iterate).value();
    CHECK(best.checkpoint == expected.best[static_cast<size_t>(iterate)].checkpoint);
    CHECK(best.packed == expected.best[static_cast<size_t>(iterate)].packed);
  }
}

Grid MixedGrid(std::vector<std::string> games, const char* solvers) {
  return MakeExperiment({.games = std::move(games),
                         .seeds = "0-2",
                         .solvers = solvers,
                         .iterations = 30,
                         .checkpoints = 5,
                         .measures = "all"})
      .grid;
}

TEST_CASE("a file holds exactly what the engine reported, however it was put together") {
  const Grid grid = MixedGrid({"kuhn:players=3", "sheriff", "biased_shapley"}, "rm+,pcfr+,dcfr");
  MemorySink expected;
  REQUIRE(RunGrid(PrepareRun(grid).value(), expected));

  const Folder folder;
  const fs::path path = folder.path / "grid.h5";
  SUBCASE("in one run") { CHECK(RunToFile({.grid = grid}, path).complete); }
  SUBCASE("by growing") {
    RunToFile({.grid = MixedGrid({"sheriff"}, "dcfr,rm+")}, path);
    CHECK(RunToFile({.grid = grid}, path).reused == 6);
  }
  SUBCASE("by stopping and resuming") {
    for (bool complete = false; !complete;) {
      std::atomic<bool> stop = false;
      std::optional<size_t> before;
      const auto after_a_pair = [&](const GridProgress& progress) {
        if (!before) before = progress.finished;
        if (progress.finished > *before) stop = true;
      };
      complete =
          RunToFile({.grid = grid}, path, {.stop = &stop, .progress = after_a_pair}).complete;
    }
  }
  SUBCASE("from shards") {
    std::vector<fs::path> shards;
    for (uint32_t shard = 0; shard < 3; ++shard) {
      shards.push_back(folder.path / std::to_string(shard));
      RunToFile({.grid = grid}, shards.back(), {.shard = {shard, 3}});
    }
    CHECK(MergeResults(shards, path).value().pairs == 15);
  }
  const Results results = ReadResults(path);
  REQUIRE(results.runs.size() == expected.runs.size());
  for (const auto& [pair, run] : expected.runs) CheckRun(results, {pair.first, pair.second}, run);
}

TEST_CASE("a finished run leaves the state from which more iterations go on") {
  const Folder folder;
  const fs::path path = folder.path / "a.h5";
  RunToFile({.grid = MixedGrid({"kuhn:players=3", "sheriff"}, "rm+,dprm+,rm_seed1,hs-dcfr")}, path);
  SavedStates none(folder.path);
  FileSink sink(Reader(path), none, 100);
  for (size_t instance = 0; instance < 4; ++instance) {
    for (size_t solver = 0; solver < 3; ++solver) {
      CHECK(sink.Load({instance, solver}).state.at(kStateIteration) == 30);
    }
    CHECK(sink.Load({instance, 3}).state.empty());  // It depends on the horizon.
  }
}

TEST_CASE("a run that is always stopped before its only checkpoint still gets there") {
  const Grid grid =
      MakeExperiment({.games = {"leduc"}, .solvers = "rm+", .iterations = 8000, .checkpoints = 1})
          .grid;
  const Folder folder;
  std::atomic<bool> stop;
  const RunOptions options{.stop = &stop, .progress = [&](const GridProgress& progress) {
                             if (progress.fraction > 0) stop = true;
                           }};
  size_t calls = 0;
  for (bool complete = false; !complete; ++calls) {
    REQUIRE(calls < 500);
    stop = false;
    complete = RunToFile({.grid = grid}, folder.path / "stopped.h5", options).complete;
  }
  CHECK(calls > 2);
  RunToFile({.grid = grid}, folder.path / "whole.h5");
  CHECK(ReadResults(folder.path / "stopped.h5").columns ==
        ReadResults(folder.path / "whole.h5").columns);
}

TEST_CASE_FIXTURE(OnePair, "a run's history is what was recorded and saved of it") {
  Session([](Sink& sink) {
    Record(sink, 0, 5, {1, 0});
    sink.Save({0, 0}, {42});
    Record(sink, 1, 4, {0.5, 0.5});
    Record(sink, 2, 6);
  });
  Session([](Sink& sink) {
    const RunHistory history = sink.Load({0, 0});
    CHECK(history.state == Values{42});
    CHECK(history.rows.size() == 3 * RowLayout({}, 1).size());
    CHECK(history.rows.back() == 6);
    CHECK(history.best_average.checkpoint == 1);
    CHECK(history.best_average.packed == Values{0.5, 0.5});
  });
}

TEST_CASE_FIXTURE(OnePair, "what was written but not counted is invisible") {
  Session([](Sink& sink) { Record(sink, 0, 5, {1, 0}); });
  Session([](Sink& sink) {
    Record(sink, 1, 4, {0, 1});
    sink.Save({0, 0}, {42});
  });
  // As if the power had failed before the count was stored.
  const int32_t recorded = 1;
  RawFile(path, O_RDWR)
      .Write(Reader(path).Offsets()->at(kRecorded), std::as_bytes(std::span(&recorded, 1)));
  CHECK(Best() == Values{1, 0});
  CHECK(std::isnan(ReadResults(path).at(Column::kC1, {0, 0}, 1)));

  Session([](Sink& sink) {
    CHECK(sink.Load({0, 0}).best_average.packed == Values{1, 0});
    Record(sink, 1, 4, {0, 1});
  });
  CHECK(Best() == Values{0, 1});
}

TEST_CASE_FIXTURE(OnePair, "a second writer in the same process is refused") {
  CHECK_THROWS_AS(WorkFolder{path}, InputError);
}

TEST_CASE("saved states outlive the process, and their files go when they are superseded") {
  const Folder folder;
  SavedStates(folder.path).Save({{1, {1.5, 2.5}}, {2, {7}}});
  SavedStates(folder.path).Save({{1, {8, 9}}});
  SavedStates states(folder.path);
  CHECK(states.Load(1) == Values{8, 9});
  CHECK(states.Load(2) == Values{7});
  CHECK(states.Load(3).empty());
  CHECK(folder.files() == 2);
  states.Drop(2);
  CHECK(folder.files() == 1);
  states.Clear();
  CHECK(folder.files() == 0);
}

TEST_CASE("any damaged byte of a saved state is noticed") {
  const Folder folder;
  for (uint64_t offset = 0; offset < 40; ++offset) {
    SavedStates(folder.path).Save({{1, {1.5, 2.5}}});
    const std::byte damage{0x55};
    RawFile(fs::directory_iterator(folder.path)->path(), O_RDWR).Write(offset, {&damage, 1});
    SavedStates states(folder.path);
    CHECK(states.Load(1).empty());
    states.Clear();
  }
}

TEST_CASE("joined writes change the same bytes as separate ones") {
  const Folder folder;
  std::mt19937_64 random(1);
  std::vector<std::byte> expected(1 << 20, std::byte{1});
  RawFile file(folder.path / "raw", O_RDWR | O_CREAT);
  file.Write(0, expected);
  Patcher patcher(file);
  for (size_t step = 0, offset = 0; step < 2000; ++step) {
    const size_t size = random() % (step % 200 == 0 ? 400'000 : 300);
    const std::vector bytes(size, static_cast<std::byte>(random()));
    offset = (offset + (step % 3 == 0 ? 0 : random() % 5000)) % (expected.size() - size);
    patcher.Write(0, offset, bytes.data(), size);
    std::ranges::copy(bytes, expected.data() + offset);
    offset += size;
  }
  patcher.Sync();
  std::vector<std::byte> found(expected.size());
  file.Read(0, found);
  CHECK((found == expected));
}

}  // namespace
}  // namespace nearnash::store
