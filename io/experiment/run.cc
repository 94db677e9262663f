#include "io/experiment/run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <tuple>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/parse.h"
#include "io/experiment/grid_games.h"
#include "io/store/create.h"
#include "io/store/file_sink.h"
#include "io/store/reader.h"
#include "io/store/saved_states.h"
#include "io/store/work_folder.h"
#include "io/text/output_file.h"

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
  size_t kept = 0;
  for (Instance& instance : grid.instances) {
    if (Stopped(options)) break;
    try {
      grid.instances[kept] = WithText(std::move(instance));
      ++kept;
    } catch (const InputError& error) {
      refusals.emplace_back(error.what());
    }
  }
  grid.instances.resize(kept);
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

// From another working folder the same files have other paths. Those whose name and game are as
// stored keep their stored paths, so that the run continues.
void KeepStoredPaths(const Header& stored, PreparedGrid& prepared) {
  const auto key = [](const Instance& instance, const InstanceFacts& facts) {
    return std::tuple(fs::path(instance.game).filename(), instance.params, facts.fingerprint);
  };
  std::set<std::string> wanted;
  for (const Instance& instance : prepared.grid.instances) wanted.insert(instance.game);
  std::set<std::string> known;
  std::multimap<std::tuple<fs::path, std::string, uint64_t>, std::string> unclaimed;
  for (size_t i = 0; i < stored.instances(); ++i) {
    const Instance& old = stored.grid.instances[i];
    known.insert(old.game);
    if (IsFile(old) && !wanted.contains(old.game))
      unclaimed.emplace(key(old, stored.facts[i]), old.game);
  }
  for (size_t i = 0; i < prepared.facts.size() && !unclaimed.empty(); ++i) {
    Instance& instance = prepared.grid.instances[i];
    const auto [found, end] = unclaimed.equal_range(key(instance, prepared.facts[i]));
    if (found == end || known.contains(instance.game)) continue;
    instance.game = unclaimed.extract(found).mapped();
  }
}

size_t CountFinished(const store::Reader& reader) {
  return std::ranges::count(reader.ReadCounters().finished, 1);
}

// Leaves a file with this header at the path, holding all that is of use in the `stored` one.
bool PrepareFile(const store::WorkFolder& folder, const store::Reader* stored, Header header,
                 const RunOptions& options) {
  if (stored == nullptr) return CreateResults(folder, header, store::kSlots, {}, options.stop);

  const Header& old = stored->header();
  const std::string name = stored->path().string();
  store::Source source{folder.results(), PlaceWithin(old, header, name),
                       /*with_unfinished=*/old.arithmetic == header.arithmetic};
  const size_t finished = CountFinished(*stored);
  const size_t pairs = std::ranges::count(header.assigned, 1);
  if (finished == pairs) return true;
  Tell(options.note, fmt::format("{}: continuing, with {} of {} pairs finished{}", name, finished,
                                 pairs, header.pairs() > old.pairs() ? " in the larger grid" : ""));
  if (old.grid_id == header.grid_id && source.with_unfinished && stored->Offsets()) return true;

  if (!source.with_unfinished && std::cmp_less(finished, std::ranges::count(old.assigned, 1))) {
    Tell(options.note, fmt::format("its unfinished runs start again, because they were computed by "
                                   "{}, whose results may differ from those of {}",
                                   old.arithmetic, header.arithmetic));
  }
  header.build = store::JoinBuilds(old.build, header.build);
  if (header.experiment.empty()) header.experiment = old.experiment;
  return CreateResults(folder, header, store::kSlots, {&source, 1}, options.stop);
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

RunSummary RunUnfinished(const PreparedGrid& prepared, const store::WorkFolder& folder,
                         store::SavedStates& states, const RunOptions& options) {
  std::optional<store::Reader> reader(folder.results());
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
    reader.reset();
    if (options.progress) {
      scheduling.progress = [&](const GridProgress& progress) {
        options.progress({progress.fraction, sink.finished(), summary.pairs});
      };
    }
    RunGrid(prepared, sink, scheduling);
    sink.Close();
    summary.finished = sink.finished();
  }
  summary.complete = summary.finished == summary.pairs;
  if (summary.complete) states.Clear();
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

std::optional<PreparedGrid> PrepareRun(Grid grid, const RunOptions& options) {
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
      PrepareGrid(std::move(grid), load, options.threads, options.stop);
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

RunSummary RunToFile(Grid grid, const fs::path& path, const RunOptions& options) {
  CheckOptions(options);
  for (const Instance& instance : grid.instances) {
    if (IsFile(instance)) CheckNotInput(path, instance.game);
  }
  const store::WorkFolder folder(path);
  if (!folder.locked()) {
    Tell(options.warn, "this file system has no locks, so a second writer would not be refused");
  }
  std::unique_ptr<const store::Reader> stored;
  if (!options.force && fs::exists(folder.results())) {
    try {
      stored = std::make_unique<store::Reader>(path);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}\n{}", error.what(), store::kOutputAdvice));
    }
  }
  std::optional<PreparedGrid> prepared = PrepareRun(std::move(grid), options);
  if (!prepared) return {};
  if (stored) KeepStoredPaths(stored->header(), *prepared);

  const Shard shard = options.shard;
  if (!PrepareFile(folder, stored.get(),
                   store::MakeHeader(*prepared, options.experiment, shard.index, shard.count),
                   options)) {
    return {.refusals = prepared->refusals};
  }
  store::SavedStates states(folder.path());
  if (!std::exchange(stored, nullptr)) states.Clear();
  try {
    return RunUnfinished(*prepared, folder, states, options);
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format(
        "{}\nWhat {} holds is safe; run the same again to continue.", error.what(), path.string()));
  }
}

}  // namespace nearnash
