// What the results file costs on the paper's biased-Leduc grid.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <string>

#include "io/experiment/run.h"
#include "io/store/create.h"
#include "io/store/file_sink.h"
#include "io/store/results.h"

namespace nearnash::store {
namespace {

double Seconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

double OtherThreadsSeconds() {
  return Seconds(CLOCK_PROCESS_CPUTIME_ID) - Seconds(CLOCK_THREAD_CPUTIME_ID);
}

// Adds its own lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& total) : total_(total) { total_ -= Seconds(CLOCK_MONOTONIC); }
  ~Stopwatch() { total_ += Seconds(CLOCK_MONOTONIC); }

 private:
  double& total_;
};

// Counts the time for which the one running thread is held up.
struct TimedSink : FileSink {
  using FileSink::FileSink;

  void OnCheckpoint(const CheckpointEvent& event) override {
    const Stopwatch watch(seconds);
    FileSink::OnCheckpoint(event);
  }
  void OnFinish(const FinishEvent& event) override {
    const Stopwatch watch(seconds);
    FileSink::OnFinish(event);
  }
  void Save(Pair pair, std::vector<double>&& state) override {
    const Stopwatch watch(seconds);
    FileSink::Save(pair, std::move(state));
  }

  double seconds = 0;
};

// The file has its full size at any horizon. NEARNASH_BENCH_ITERATIONS=262144 gives the paper's.
PreparedGrid PaperGrid() {
  const char* iterations = std::getenv("NEARNASH_BENCH_ITERATIONS");
  const ExperimentOptions options{
      .games = {"biased_leduc"},
      .seeds = "0-63",
      .solvers = "pool16",
      .iterations = iterations != nullptr ? std::stoll(iterations) : 2048,
      .checkpoints = 128};
  return PrepareRun(MakeExperiment(options).grid, {.threads = 1}).value();
}

// Writing is the wall time of creating the file, of the sink's calls and of closing, plus the CPU
// time of the writer's thread.
void StorePaperGrid(benchmark::State& state) {
  const PreparedGrid prepared = PaperGrid();
  // In the present folder, since a temporary one may not be on a disk.
  const WorkFolder folder("nearnash-bench-" + std::to_string(getpid()) + ".h5");
  for ([[maybe_unused]] auto step : state) {
    double writing = -OtherThreadsSeconds();
    double running = -Seconds(CLOCK_THREAD_CPUTIME_ID);
    {
      const Stopwatch watch(writing);
      CreateResults(folder, MakeHeader(prepared), kSlots, {}, nullptr);
    }
    SavedStates states(folder.path());
    TimedSink sink(Reader(folder.results()), states, FileSink::kCommitSeconds);
    RunGrid(prepared, sink, {.threads = 1});
    {
      const Stopwatch watch(writing);
      sink.Close();
    }
    writing += sink.seconds + OtherThreadsSeconds();
    running += Seconds(CLOCK_THREAD_CPUTIME_ID);
    state.counters["writing_s"] = writing;
    state.counters["writing_percent"] = 100 * writing / running;
    state.counters["file_MB"] = static_cast<double>(file_size(folder.results())) / 1e6;
  }
  double reading = 0;
  {
    const Stopwatch watch(reading);
    benchmark::DoNotOptimize(ReadResults(folder.results()));
  }
  state.counters["reading_s"] = reading;
  remove(folder.results());
}
BENCHMARK(StorePaperGrid)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace nearnash::store
