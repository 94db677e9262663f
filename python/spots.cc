// Hold'em spots.
#include "io/formats/spot_file.h"
#include "io/report/spot_report.h"
#include "io/report/spot_view.h"
#include "nearnash/load.h"
#include "python/bindings.h"
#include "python/job.h"

namespace nearnash::python {
namespace {

using namespace nb::literals;

// A spot as it was when it was read.
struct HeldSpot {
  Instance instance;
  std::string description;  // What `nearnash check --json` prints.
};

void ReadHeldSpot(HeldSpot* held, const Path& name, const std::optional<nb::bytes>& text) {
  Instance instance = ParseSpotName(name.string());
  if (text) instance.text = InMemory({}, *text).text;
  instance = WithSpotText(std::move(instance));
  new (held) HeldSpot{instance, SpotJson(ReadSpot(instance))};
}

// The output is written even after Ctrl-C, since the job waits for this work.
SpotSolution SolveHeldSpot(const HeldSpot& spot, std::optional<std::string> exploitability,
                           std::optional<double> target, std::optional<double> time_limit,
                           std::optional<uint64_t> iterations, std::optional<std::string> solver,
                           size_t threads, const std::optional<Path>& lock,
                           const std::optional<Path>& start, const std::optional<Path>& output,
                           bool force, nb::handle progress) {
  Job job(progress);
  const SpotSolveOptions options{
      .exploitability = std::move(exploitability),
      .target = target,
      .time_limit = time_limit,
      .iterations = iterations,
      .solver = std::move(solver),
      .threads = threads,
      .lock = lock.value_or(""),
      .start = start.value_or(""),
      .output = output.value_or(""),
      .force = force,
      .stop = job.stop(),
      .progress = [&](auto fraction, auto detail) { job.Report(fraction, std::string(detail)); },
      .warn = job.warn()};
  SpotSolution solution;
  try {
    job.Run([&] {
      solution = SolveSpot(spot.instance, options);
      if (output) WriteSolution(*output, solution.replaces_output, solution);
      if (!solution.reached()) job.warn()(SolutionVerdict(solution));
    });
  } catch (const nb::python_error& error) {
    // Ctrl-C still raises, and takes the best answer with it.
    if (solution.answer) error.value().attr("_found") = nb::cast(std::move(solution));
    throw;
  }
  return solution;
}

// What `nearnash verify --json` prints. After a stop, Run throws and none of it is used.
std::string VerifyHeldSpot(const HeldSpot& spot, const SpotAnswer* answer) {
  Job job;
  return job.Run([&] {
    const auto verdict = VerifySpot(spot.instance, answer, job.warn(), job.stop());
    return verdict ? VerdictJson(*verdict) : "";
  });
}

}  // namespace

void BindSpots(nb::module_& module) {
  module.def("is_spot", [](const Path& name) { return IsSpotName(name.string()); });
  module.def("names_answer", NamesAnswer);
  nb::class_<HeldSpot>(module, "Spot")
      .def("__init__", ReadHeldSpot, "name"_a, "text"_a = nb::none())
      .def_ro("description", &HeldSpot::description)
      .def_prop_ro("text",
                   [](const HeldSpot& spot) {
                     return nb::bytes(spot.instance.text->data(), spot.instance.text->size());
                   })
      .def("expand",
           [](const HeldSpot& spot) {
             Job job;
             return job.Run([&] { return LoadGame(spot.instance, {.warn = job.warn()}); });
           })
      .def("solve", SolveHeldSpot, "exploitability"_a.none(), "target"_a.none(),
           "time_limit"_a.none(), "iterations"_a.none(), "solver"_a.none(), "threads"_a,
           "lock"_a.none(), "start"_a.none(), "output"_a.none(), "force"_a, "progress"_a.none())
      .def("verify", VerifyHeldSpot, "answer"_a.none());
  nb::class_<SpotAnswer>(module, "SpotAnswer").def("view", ViewAnswer);
  nb::class_<SpotSolution, SpotAnswer>(module, "SpotSolution")
      .def("json", SolutionJson)
      .def(
          "profile",
          [](const SpotSolution& solution) { return HeldProfile{ExplicitProfile(solution)}; },
          WithoutGil())
      .def(
          "save",
          [](const SpotSolution& solution, const Path& path, bool force) {
            WriteSolution(path, force, solution);
          },
          WithoutGil());
  module.def("read_answer", ReadAnswer, WithoutGil());
  nb::class_<SpotView>(module, "SpotView")
      .def("tables", PlaceTables, "line"_a, "player"_a.none(), WithoutGil())
      .def(
          "write",
          [](const SpotView& view, const Path& path, bool force, std::string_view line,
             std::optional<size_t> player,
             std::string_view cards) { WriteView(path, force, view, line, player, cards); },
          "path"_a, "force"_a, "line"_a, "player"_a.none(), "cards"_a, WithoutGil());
  module.def(
      "open_view",
      [](const Path& path, std::string game, std::string solvers) {
        return OpenView(path, {.solvers = std::move(solvers), .game = std::move(game)});
      },
      WithoutGil());
}

}  // namespace nearnash::python
