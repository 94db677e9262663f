#include "io/experiment/run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include "engine/base/memory.h"
#include "engine/base/parse.h"
#include "io/experiment/grid_games.h"
#include "io/experiment/reuse.h"
#include "io/store/block.h"
#include "io/store/create.h"
#include "io/store/failure_note.h"
#include "io/store/file_sink.h"
#include "io/store/reader.h"
#include "io/store/saved_states.h"
#include "io/store/work_folder.h"
#include "io/text/output_file.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

namespace fs = std::filesystem;
using store::Header;

void Tell(const std::function<void(std::string_view)>& listener, std::string_view message) {
  if (listener) listener(message);
}

bool Stopped(const RunOptions& options) { return options.stop != nullptr && *options.stop; }

void CheckOptions(const RunOptions& options) {
  const Shard shard = options.shard;
  if (shard.count < 1 || shard.count > kMaxShards) {
    throw InputError(fmt::format("the number of shards must be from 1 to {}", kMaxShards));
  }
  if (shard.index >= shard.count) {
    throw InputError(fmt::format("there is no shard {0}/{1}; they run from 0/{1} to {2}/{1}",
                                 shard.index, shard.count, shard.count - 1));
  }
  if (!(options.save_every_seconds > 0)) {
    throw InputError("the time between saves must be more than 0 seconds");
  }
}

// Moves the games that cannot be read from the grid to the returned refusals.
std::vector<std::string> ReadTexts(Grid& grid, const RunOptions& options) {
  std::vector<std::string> refusals;
  for (Instance instance : std::exchange(grid.instances, {})) {
    if (Stopped(options)) break;
    try {
      grid.instances.push_back(WithText(std::move(instance)));
    } catch (const InputError& error) {
      refusals.emplace_back(error.what());
    }
  }
  return refusals;
}

// One line for each layout that tables were read in, however many they are.
void NoteLayouts(const std::map<std::string, std::set<std::string>>& files_by_format,
                 const RunOptions& options) {
  constexpr size_t kMostNamed = 3;
  for (const auto& [format, files] : files_by_format) {
    const size_t named = std::min(files.size(), kMostNamed);
    const auto last = std::next(files.begin(), static_cast<ptrdiff_t>(named));
    const std::string more =
        named < files.size() ? fmt::format(" and {} more", files.size() - named) : "";
    Tell(options.note,
         fmt::format("{}{}: read as {}", fmt::join(files.begin(), last, ", "), more, format));
  }
}

size_t CountFinished(const store::Reader& reader) {
  return std::ranges::count(reader.ReadCounters().finished, 1);
}

// As RunToFile's advice on the output, for what is wrong with the file that is there.
template <class Work>
auto Advising(Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}\n{}", error.what(), store::kOutputAdvice));
  }
}

// Whether the file can be finished as it is, with no need to write a new one.
bool ServesAsIs(const store::Reader& stored, const Header& header) {
  const Header& old = stored.header();
  return old.format == header.format && old.grid_id == header.grid_id &&
         old.arithmetic == header.arithmetic && old.state_sizes == header.state_sizes &&
         old.report == header.report && stored.schema().slots() == store::kSlots &&
         stored.Offsets();
}

enum class FileState { kReady, kFinished, kStopped };

// Leaves a file with this header at the path, holding all that is of use in the `stored` one and
// in the `sources`. A stored one that is finished is left as it is.
FileState PrepareFile(const store::WorkFolder& folder, const store::Reader* stored, Header& header,
                      std::vector<store::Source> sources, const RunOptions& options) {
  const auto create = [&] {
    return CreateResults(folder, header, store::kSlots, sources, options.stop)
               ? FileState::kReady
               : FileState::kStopped;
  };
  if (stored == nullptr) return create();

  const Header& old = stored->header();
  const std::string name = stored->path().string();
  if (header.experiment.empty()) header.experiment = old.experiment;
  if (header.report.empty()) header.report = old.report;
  const bool same_arithmetic = old.arithmetic == header.arithmetic;
  const store::Runs runs = same_arithmetic ? store::Runs::kAll : store::Runs::kFinishedOnly;
  Advising([&] { store::CheckWhole(*stored, runs); });

  const size_t finished = CountFinished(*stored);
  const size_t pairs = std::ranges::count(header.assigned, 1);
  const bool further = header.grid.iterations() > old.grid.iterations();
  if (finished == pairs && !further && header.report == old.report) return FileState::kFinished;
  if (access(folder.results().c_str(), W_OK) != 0) {
    throw InputError(
        fmt::format("{}: cannot be written: {}", name, std::generic_category().message(errno)));
  }
  if (further) {
    Tell(options.note, fmt::format("{}: continuing from {} iterations to {}", name,
                                   old.grid.iterations(), header.grid.iterations()));
  } else if (finished < pairs) {
    Tell(options.note,
         fmt::format("{}: continuing, with {} of {} pairs finished{}", name, finished, pairs,
                     header.pairs() > old.pairs() ? " in the larger grid" : ""));
  }
  if (sources.empty() && !folder.taken_over() && ServesAsIs(*stored, header))
    return FileState::kReady;

  if (!same_arithmetic && std::cmp_less(finished, std::ranges::count(old.assigned, 1))) {
    Tell(options.note, fmt::format("its unfinished runs start again, because they were computed by "
                                   "{}, whose results may differ from those of {}",
                                   old.arithmetic, header.arithmetic));
  }
  header.build = store::JoinBuilds(old.build, header.build);
  sources.insert(sources.begin(), {folder.results(), Place(old, header.grid, header.facts), runs});
  return create();
}

// By pair of the whole grid.
std::vector<bool> UnfinishedPairs(const store::Reader& reader) {
  const Header& header = reader.header();
  const std::vector<uint8_t> finished = reader.ReadCounters().finished;
  std::vector<bool> wanted(header.grid_instances * header.solvers(), false);
  for (size_t pair = 0; pair < header.pairs(); ++pair) {
    const size_t place = header.places[pair / header.solvers()];
    wanted[place * header.solvers() + pair % header.solvers()] =
        header.assigned[pair] != 0 && finished[pair] == 0;
  }
  return wanted;
}

RunSummary RunUnfinished(PreparedGrid& prepared, Header header, const store::WorkFolder& folder,
                         store::SavedStates& states, const RunOptions& options) {
  std::optional<store::Reader> reader(std::in_place, folder.results(), std::move(header));
  RunSummary summary{.refusals = prepared.refusals};
  summary.pairs = std::ranges::count(reader->header().assigned, 1);
  summary.finished = summary.reused = CountFinished(*reader);
  if (summary.finished < summary.pairs) {
    SchedulerOptions scheduling{.threads = options.threads,
                                .wanted = UnfinishedPairs(*reader),
                                .save_every_seconds = options.save_every_seconds,
                                .stop = options.stop};
    store::FileSink sink(*reader, states,
                         std::min(store::FileSink::kCommitSeconds, options.save_every_seconds));
    ReturnHeader(std::move(*reader).TakeHeader(), prepared);
    reader.reset();
    if (options.progress) {
      scheduling.progress = [&](const GridProgress& progress) {
        options.progress({progress.fraction, sink.finished(), summary.pairs});
      };
    }
    RunGrid(prepared, sink, scheduling);
    sink.Close();
    summary.finished = sink.finished();
    for (const auto& [pair, cause] : sink.failures()) {
      summary.failures.push_back(fmt::format("{} on {}: {}",
                                             prepared.grid.solvers[pair.second].name,
                                             Describe(prepared.grid.instances[pair.first]), cause));
    }
  }
  summary.complete = summary.finished == summary.pairs;
  if (summary.complete) states.Clear();
  if (summary.complete || !summary.failures.empty()) NoteFailures(folder, summary.failures);
  return summary;
}

}  // namespace

Shard Shard::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  const auto index = ParseNumber<uint32_t>(text.substr(0, slash));
  const auto count = ParseNumber<uint32_t>(text.substr(slash + 1));
  if (slash == text.npos || !index || !count) {
    throw InputError(fmt::format("'{}' is not a shard; write it as I/N, such as 0/4", text));
  }
  const Shard shard{.index = *index, .count = *count};
  CheckOptions({.shard = shard});
  return shard;
}

std::string DescribeFailures(const RunSummary& summary) {
  constexpr size_t kMostNamed = 10;
  const size_t count = summary.failures.size();
  return fmt::format(
      "{} of the {} runs failed, and stay unfinished:\n  {}{}", count, summary.pairs,
      fmt::join(std::span(summary.failures).first(std::min(count, kMostNamed)), "\n  "),
      count > kMostNamed ? "\n  ..." : "");
}

std::optional<PreparedGrid> PrepareRun(Grid grid, const RunOptions& options, uint64_t memory) {
  std::vector<std::string> refusals = ReadTexts(grid, options);
  if (Stopped(options)) return std::nullopt;

  std::mutex mutex;
  std::set<std::string> warnings;  // Sorted, since the threads' order is arbitrary.
  std::map<std::string, std::set<std::string>> tables;
  const auto warn = [&](std::string_view message) {
    const std::scoped_lock lock(mutex);
    warnings.emplace(message);
  };
  const auto load = [&](const Instance& instance) {
    const auto describe = [&](std::string_view format) {
      if (!format.starts_with("csv")) return;
      const std::scoped_lock lock(mutex);
      tables[std::string(format)].insert(instance.game);
    };
    return LoadGridGame(instance, {.warn = warn, .describe = describe});
  };
  std::optional<PreparedGrid> prepared =
      PrepareGrid(std::move(grid), load, options.threads, options.stop, memory);
  if (!prepared) return std::nullopt;
  prepared->load = [](const Instance& instance) { return LoadGridGame(instance); };
  prepared->refusals.insert(prepared->refusals.begin(), refusals.begin(), refusals.end());
  if (prepared->grid.instances.empty()) {
    throw InputError(prepared->refusals.empty()
                         ? "no game was given"
                         : fmt::to_string(fmt::join(prepared->refusals, "\n")));
  }
  NoteLayouts(tables, options);
  for (const std::string& warning : warnings) Tell(options.warn, warning);
  for (const std::string& refusal : prepared->refusals) Tell(options.warn, "left out: " + refusal);
  return prepared;
}

void CheckNotInput(const fs::path& output, const Experiment& experiment) {
  if (!fs::exists(output)) return;
  for (const fs::path& input : experiment.files) CheckNotInput(output, input);
  for (const Instance& instance : experiment.grid.instances) {
    if (IsFile(instance)) CheckNotInput(output, fs::path(instance.game));
  }
}

RunSummary RunToFile(Experiment experiment, const fs::path& path, const RunOptions& options) {
  CheckOptions(options);
  CheckNotInput(path, experiment);
  const store::WorkFolder folder(path, options.stop);
  std::unique_ptr<store::Reader> stored;
  if (!options.force && fs::exists(folder.results())) {
    stored = Advising([&] { return std::make_unique<store::Reader>(path); });
  }
  // Shards on different machines, and a file and its continuation, must agree on the grid. There a
  // run that does not fit fails instead.
  const Shard shard = options.shard;
  const uint64_t memory = stored || shard.count > 1 ? UINT64_MAX : AvailableMemory();
  std::optional<PreparedGrid> prepared = PrepareRun(std::move(experiment.grid), options, memory);
  if (!prepared) return {};

  Header header;
  FileState file = FileState::kReady;
  {
    const Reuse reuse(stored ? &stored->header() : nullptr, options.reuse, *prepared);
    if (stored) CheckEnlarges(stored->header(), *prepared, shard.index, shard.count, path.string());
    for (const std::string& warning : reuse.RepeatedWork()) Tell(options.warn, warning);
    header = reuse.BorrowHeader(shard.index, shard.count);
    header.experiment = std::move(experiment.name);
    header.report = std::move(experiment.report);
    file = PrepareFile(folder, stored.get(), header, reuse.SourcesFor(header), options);
  }
  if (file == FileState::kStopped) return {.refusals = prepared->refusals};
  // It may be of an older format, or have its pairs in another order.
  if (file == FileState::kFinished) header = std::move(*stored).TakeHeader();
  store::SavedStates states(folder.path());
  if (!std::exchange(stored, nullptr)) states.Clear();
  try {
    return RunUnfinished(*prepared, std::move(header), folder, states, options);
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format(
        "{}\nWhat {} holds is safe; run the same again to continue.", error.what(), path.string()));
  }
}

}  // namespace nearnash
