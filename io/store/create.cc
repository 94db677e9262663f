#include "io/store/create.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "io/store/reader.h"
#include "io/store/schema.h"
#include "io/store/writer.h"

namespace nearnash::store {
namespace {

constexpr size_t kBlockBytes = 8 << 20;

// How many instances, from `first`, to copy at a time.
size_t BlockSize(const Reader& from, size_t first) {
  const Header& header = from.header();
  const Schema& schema = from.schema();
  const size_t row = RowLayout(header.grid.measures, header.players).size();
  size_t end = first;
  for (size_t bytes = 0; end < header.instances() && bytes < kBlockBytes; ++end) {
    const size_t profiles = schema.iterates().size() * schema.slots() * schema.ProfileSize(end);
    bytes += header.solvers() *
             (sizeof(RunUpdate) + (header.checkpoints() * row + profiles) * sizeof(double));
  }
  return end - first;
}

// Some consecutive instances of a file that nothing is writing.
class Block {
 public:
  Block(const Reader& from, size_t first, size_t count)
      : header_(from.header()),
        schema_(from.schema()),
        first_(first),
        slice_(from.ReadSlice(first, count)) {
    const std::vector<uint64_t>& starts = schema_.profile_starts();
    for (const Iterate iterate : schema_.iterates()) {
      tags_.push_back(from.Read<int32_t>(Schema::TagsName(iterate), first, count));
      profiles_.push_back(from.Read<double>(Schema::ProfilesName(iterate), starts[first],
                                            starts[first + count] - starts[first]));
    }
  }

  std::span<const RunRecord> RunsOf(size_t instance) const {
    return std::span(slice_.runs).subspan(IndexOf({instance, 0}), header_.solvers());
  }

  // The whole of a run, for a file whose rows are laid out as `layout`.
  RunUpdate Take(Pair pair, const RowLayout& layout) const {
    const RunRecord& run = slice_.runs[IndexOf(pair)];
    RunUpdate update{.rows = Rows(pair, run.checkpoints, layout),
                     .cost = run.cost,
                     .finished = run.finished,
                     .verified = run.verified,
                     .target = run.target};
    for (size_t i = 0; i < tags_.size(); ++i) update.best[i] = Best(pair, run.checkpoints, i);
    return update;
  }

 private:
  size_t IndexOf(Pair pair) const {
    return (pair.instance - first_) * header_.solvers() + pair.solver;
  }

  std::vector<double> Rows(Pair pair, size_t count, const RowLayout& layout) const {
    std::vector<double> rows(count * layout.size(), std::numeric_limits<double>::quiet_NaN());
    for (const auto& [column, values] : slice_.columns) {
      const size_t width = Info(column).per_player ? header_.players : 1;
      const double* next = &values[IndexOf(pair) * header_.checkpoints() * width];
      for (size_t k = 0; k < count; ++k, next += width) {
        const auto row = std::span(rows).subspan(k * layout.size(), layout.size());
        const auto cells = layout.Of(row, column);
        std::copy_n(next, std::min(width, cells.size()), cells.begin());
      }
    }
    return rows;
  }

  std::optional<StoredProfile> Best(Pair pair, size_t recorded, size_t iterate) const {
    const size_t slots = schema_.slots();
    const auto tags = std::span(tags_[iterate]).subspan(IndexOf(pair) * slots, slots);
    const std::optional<size_t> slot = ActiveSlot(tags, static_cast<int32_t>(recorded));
    if (!slot) return std::nullopt;
    const double* begin = profiles_[iterate].data() +
                          (schema_.ProfileStart(pair, *slot) - schema_.profile_starts()[first_]);
    return StoredProfile{static_cast<size_t>(tags[*slot]),
                         {begin, begin + schema_.ProfileSize(pair.instance)}};
  }

  const Header& header_;
  const Schema& schema_;
  size_t first_;
  Records slice_;
  std::vector<std::vector<int32_t>> tags_;  // By Iterate.
  std::vector<std::vector<double>> profiles_;
};

bool CopyRuns(const Source& source, const Header& header, Writer& writer,
              const std::atomic<bool>* stop) {
  const Reader from(source.path);
  const RowLayout layout(header.grid.measures, header.players);
  for (size_t first = 0, count = 0; first < from.header().instances(); first += count) {
    if (stop != nullptr && *stop) return false;
    count = BlockSize(from, first);
    const Block block(from, first, count);
    Updates updates;
    for (size_t i = first; i < first + count; ++i) {
      const auto runs = block.RunsOf(i);
      // Under stop_at an instance's runs end together, so they can only start again together.
      const bool restarts = header.grid.stop_at && std::ranges::any_of(runs, [](const auto& run) {
                              return run.assigned && !run.finished;
                            });
      for (size_t s = 0; s < runs.size(); ++s) {
        if (source.with_unfinished ? runs[s].checkpoints == 0 : restarts || !runs[s].finished) {
          continue;
        }
        const size_t pair =
            source.placement.instances.at(i) * header.solvers() + source.placement.solvers.at(s);
        updates[pair] = block.Take({i, s}, layout);
      }
    }
    writer.Commit(updates);
  }
  return true;
}

}  // namespace

bool CreateResults(const WorkFolder& folder, const Header& header, size_t slots,
                   std::span<const Source> sources, const std::atomic<bool>* stop) {
  try {
    if (!CreateEmpty(folder.draft(), header, slots, stop)) return false;
  } catch (const h5::Error& error) {
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", folder.results().string(), error.what()));
  }
  if (!sources.empty()) {
    Writer writer{Reader(folder.draft())};
    for (const Source& source : sources) {
      if (!CopyRuns(source, header, writer, stop)) return false;
    }
    writer.Sync();
    // A file that was kept private stays private as it grows.
    if (sources.front().path == folder.results()) {
      std::filesystem::permissions(folder.draft(),
                                   std::filesystem::status(folder.results()).permissions());
    }
  }
  RenameDurably(folder.draft(), folder.results());
  return true;
}

}  // namespace nearnash::store
