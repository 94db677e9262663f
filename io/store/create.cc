#include "io/store/create.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/grid/selection_score.h"
#include "io/store/block.h"
#include "io/store/empty_file.h"
#include "io/store/failure_note.h"

namespace nearnash::store {
namespace {

// Copies one file's runs into a new one.
class Copier {
 public:
  Copier(const Source& source, const Header& header, Writer& writer)
      : source_(source),
        from_(source.path),
        header_(header),
        writer_(writer),
        layout_(header.grid.measures, header.players),
        further_(header.grid.iterations() > from_.header().grid.iterations()) {}

  bool Copy(const std::atomic<bool>* stop) {
    for (size_t i = 0; i < from_.header().instances();) {
      if (stop != nullptr && *stop) return false;
      for (Block block(from_, i, source_.runs); i < block.end(); ++i) CopyInstance(block, i);
    }
    writer_.Write(updates_);
    return true;
  }

 private:
  void CopyInstance(Block& block, size_t instance) {
    const Grid& grid = header_.grid;
    const std::span<const RunRecord> runs = block.RunsOf(instance);
    // Under stop_at an instance's runs end together, so they can only start again together.
    const bool unfinished = std::ranges::any_of(
        runs, [](const RunRecord& run) { return run.assigned && !run.finished; });
    if (grid.stop_at && unfinished && source_.runs == Runs::kFinishedOnly) return;
    if (grid.stop_at && further_ && std::ranges::any_of(grid.solvers, &Solver::DependsOnHorizon))
      return;
    const bool goes_on = further_ && !Stopped(block, instance);

    for (size_t s = 0; s < runs.size(); ++s) {
      const std::optional<Pair> pair = source_.placement.Of({instance, s});
      if (!pair || runs[s].checkpoints == 0) continue;
      const size_t index = grid.index(*pair);
      if (header_.assigned[index] == 0 || writer_.counters().recorded[index] > 0) continue;
      RunUpdate update = block.Take({instance, s}, layout_);
      const Solver& solver = grid.solvers[pair->solver];
      if (goes_on && solver.iterates) {
        if (solver.DependsOnHorizon() || !KeepsItsBest(update, pair->instance)) continue;
        update.finished = false;
        update.verified = {};
      }
      Add(index, std::move(update));
    }
  }

  bool Stopped(const Block& block, size_t instance) const {
    const std::optional<double>& stop_at = header_.grid.stop_at;
    for (size_t s = 0; stop_at && s < from_.header().solvers(); ++s) {
      if (std::ranges::any_of(block.C1Of({instance, s}),
                              [&](double c1) { return c1 <= *stop_at; })) {
        return true;
      }
    }
    return false;
  }

  // Format 1 chose the best average in payoff units, and may have dropped the one that is best now.
  bool KeepsItsBest(const RunUpdate& update, size_t instance) const {
    const InstanceFacts facts = header_.facts[instance];
    std::vector<double> scores;
    for (size_t at = 0; at < update.rows.size(); at += layout_.size()) {
      scores.push_back(
          SelectionScore(facts, layout_, std::span(update.rows).subspan(at, layout_.size())));
    }
    const auto& best = update.best[static_cast<size_t>(Iterate::kAverage)];
    return best &&
           std::cmp_equal(best->checkpoint, std::ranges::min_element(scores) - scores.begin());
  }

  void Add(size_t index, RunUpdate update) {
    bytes_ += sizeof(update) + (update.rows.size() + update.state.size()) * sizeof(double);
    for (const auto& best : update.best) bytes_ += best ? best->packed.size() * sizeof(double) : 0;
    updates_[index] = std::move(update);
    if (bytes_ < kBlockBytes) return;
    writer_.Write(std::exchange(updates_, {}));
    bytes_ = 0;
  }

  const Source& source_;
  const Reader from_;
  const Header& header_;
  Writer& writer_;
  RowLayout layout_;
  bool further_;  // The new file has more iterations.
  Updates updates_;
  size_t bytes_ = 0;
};

}  // namespace

bool CreateResults(const WorkFolder& folder, const Header& header, size_t slots,
                   std::span<const Source> sources, const std::atomic<bool>* stop) {
  // Open from the start, so that its sync reports any write that has failed since.
  RawFile draft(folder.draft(), O_WRONLY | O_CREAT);
  try {
    if (!CreateEmpty(folder.draft(), header, slots, stop)) return false;
  } catch (const h5::Error& error) {
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", folder.results().string(), error.what()));
  }
  if (!sources.empty()) {
    Writer writer{Reader(folder.draft())};
    for (const Source& source : sources) {
      if (!Copier(source, header, writer).Copy(stop)) return false;
    }
    // A file that was kept private stays private as it grows.
    if (sources.front().path == folder.results()) {
      std::filesystem::permissions(folder.draft(),
                                   std::filesystem::status(folder.results()).permissions());
    }
  }
  draft.Sync();
  RenameDurably(folder.draft(), folder.results());
  NoteFailures(folder, {});
  return true;
}

}  // namespace nearnash::store
