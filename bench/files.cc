// Reading and checking large game files, and verifying profiles.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <fmt/os.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "engine/game/verify.h"
#include "io/report/describe.h"
#include "nearnash/load.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace nearnash::bench {
namespace {

namespace fs = std::filesystem;

enum Numbers { kIntegers, kDecimals, kDoubles, kShifted };

class Payoffs {
 public:
  explicit Payoffs(Numbers numbers) : numbers_(numbers) {}

  std::string Next() {
    const auto draw = static_cast<int>(random_() % 2'000'000) - 1'000'000;
    if (numbers_ == kIntegers) return fmt::to_string(draw / 10'000);
    if (numbers_ == kDoubles) return fmt::to_string(draw / 999'983.0);
    return fmt::format("{:.3f}", (numbers_ == kShifted ? 1e9 : 0) + draw / 1e4);
  }

 private:
  Numbers numbers_;
  std::mt19937_64 random_{1};
};

// Chance draws one of many 4x4 games, in which only the first player sees the draw.
void WriteTree(fmt::ostream& out, int64_t draws, Numbers numbers) {
  Payoffs payoffs(numbers);
  out.print("EFG 2 R \"\" {{ \"A\" \"B\" }}\nc \"\" 1 \"\" {{");
  for (int64_t draw = 0; draw < draws; ++draw) out.print(" \"{}\" 1/{}", draw, draws);
  out.print(" }} 0\n");
  constexpr std::string_view kActions = R"({ "a" "b" "c" "d" })";
  int64_t outcome = 0;
  for (int64_t draw = 1; draw <= draws; ++draw) {
    out.print("p \"\" 1 {0} \"type {0}\" {1} 0\n", draw, kActions);
    for (int cell = 0; cell < 16; ++cell) {
      if (cell % 4 == 0) out.print("p \"\" 2 {} \"\" {} 0\n", 1 + cell / 4, kActions);
      const std::string first = payoffs.Next();
      out.print("t \"\" {} \"\" {{ {}, {} }}\n", ++outcome, first, payoffs.Next());
    }
  }
}

void WriteMatrix(fmt::ostream& out, int64_t side, Numbers numbers) {
  Payoffs payoffs(numbers);
  out.print("NFG 1 R \"\" {{ \"A\" \"B\" }} {{ {0} {0} }}\n", side);
  for (int64_t k = 0; k < 2 * side * side; ++k) out.print("{}{}", payoffs.Next(), " \n"[k % 2]);
}

void WriteGrid(fmt::ostream& out, int64_t side, Numbers numbers) {
  Payoffs payoffs(numbers);
  for (int64_t cell = 1; cell <= side * side; ++cell) {
    const std::string first = payoffs.Next();
    out.print("\"{}, {}\"{}", first, payoffs.Next(), cell % side == 0 ? '\n' : ',');
  }
}

// From Linux's account of the process; 0 elsewhere.
double StatusBytes(std::string_view key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return 1024 * std::stod(line.substr(key.size()));
  }
  return 0;
}

double ResetPeakMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  std::ofstream("/proc/self/clear_refs") << "5";
  return StatusBytes("VmRSS:");
}

// The work of `nearnash check`. `memory` is the peak that it adds, over the file's size.
void Check(benchmark::State& state, const char* extension,
           void (*write)(fmt::ostream&, int64_t, Numbers), Numbers numbers) {
  const fs::path path =
      fs::temp_directory_path() / fmt::format("nearnash-{}{}", getpid(), extension);
  {
    fmt::ostream out = fmt::output_file(path.string());
    write(out, state.range(0), numbers);
  }
  const auto bytes = static_cast<double>(fs::file_size(path));
  const double resident = ResetPeakMemory();
  std::string description;
  for ([[maybe_unused]] auto _ : state) description = GameJson(LoadWithSpans({path.string()}), "");
  state.counters["memory"] = (StatusBytes("VmHWM:") - resident) / bytes;
  state.counters["MB"] = bytes / 1e6;
  state.counters["MB/s"] = {bytes / 1e6, benchmark::Counter::kIsIterationInvariantRate};
  state.SetLabel(description.substr(description.rfind(':') + 2, 16));  // The fingerprint.
  fs::remove(path);
}

template <int64_t kTenth, int64_t kFull>
void TwoSizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(kTenth)->Arg(kFull)->Iterations(2)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(Check, efg_integers, ".efg", WriteTree, kIntegers)
    ->Apply(TwoSizes<16'000, 160'000>);
BENCHMARK_CAPTURE(Check, efg_doubles, ".efg", WriteTree, kDoubles)->Apply(TwoSizes<9'000, 90'000>);
BENCHMARK_CAPTURE(Check, efg_shifted, ".efg", WriteTree, kShifted)
    ->Apply(TwoSizes<10'500, 105'000>);
BENCHMARK_CAPTURE(Check, nfg_integers, ".nfg", WriteMatrix, kIntegers)->Apply(TwoSizes<632, 2000>);
BENCHMARK_CAPTURE(Check, nfg_decimals, ".nfg", WriteMatrix, kDecimals)->Apply(TwoSizes<632, 2000>);
BENCHMARK_CAPTURE(Check, nfg_doubles, ".nfg", WriteMatrix, kDoubles)->Apply(TwoSizes<632, 2000>);
BENCHMARK_CAPTURE(Check, csv_decimals, ".csv", WriteGrid, kDecimals)->Apply(TwoSizes<632, 2000>);

void VerifyUniform(benchmark::State& state, const char* name, bool exact) {
  const Game game = LoadGame(ParseInstance(name));
  Verdict verdict;
  for ([[maybe_unused]] auto _ : state) {
    verdict = exact ? Verify(game, ExactUniformProfile(game)) : Verify(game, UniformProfile(game));
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(game.nodes));
  state.SetLabel(fmt::format("gap {}", verdict.gap.value));
}

BENCHMARK_CAPTURE(VerifyUniform, leduc, "leduc", false);
BENCHMARK_CAPTURE(VerifyUniform, leduc_exact, "leduc", true);
BENCHMARK_CAPTURE(VerifyUniform, leduc3, "leduc:players=3", false);
BENCHMARK_CAPTURE(VerifyUniform, goofspiel, "goofspiel", false);
BENCHMARK_CAPTURE(VerifyUniform, centipede_1e5, "centipede:length=100000", false);
BENCHMARK_CAPTURE(VerifyUniform, centipede_1e6, "centipede:length=1000000", false);

}  // namespace
}  // namespace nearnash::bench
