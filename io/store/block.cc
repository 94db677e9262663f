#include "io/store/block.h"

#include <algorithm>
#include <limits>

namespace nearnash::store {
namespace {

size_t BlockEnd(const Header& header, size_t first) {
  const size_t row = RowLayout(header.grid.measures, header.players).size();
  const size_t bytes =
      header.solvers() * (sizeof(RunUpdate) + header.checkpoints() * row * sizeof(double));
  return std::min(first + 1 + kBlockBytes / bytes, header.instances());
}

}  // namespace

std::vector<double> Block::Window::Read(const Reader& from, uint64_t first, uint64_t count) {
  constexpr uint64_t kAhead = kBlockBytes / sizeof(double);
  if (count == 0) return {};
  if (count >= kAhead) return from.Read<double>(name, first, count);
  if (first < begin || first + count > begin + values.size()) {
    begin = first;
    values = from.Read<double>(name, first, std::min(kAhead, end - first));
  }
  const double* own = &values[first - begin];
  return {own, own + count};
}

Block::Block(const Reader& from, size_t first, Runs runs)
    : from_(from),
      first_(first),
      end_(BlockEnd(from.header(), first)),
      records_(from.ReadRecords(first, end_ - first, runs)),
      states_{kStates, from.schema().StateStart(end_ * from.header().solvers())} {
  for (const Iterate iterate : from.schema().iterates()) {
    profiles_.push_back(
        {from.Read<int32_t>(Schema::TagsName(iterate), first, end_ - first),
         from.ReadProfileChecksums(iterate, first, end_ - first),
         {Schema::ProfilesName(iterate), from.schema().ProfileStart({end_, 0}, 0)}});
  }
}

size_t Block::IndexOf(Pair pair) const {
  return from_.header().grid.index({pair.instance - first_, pair.solver});
}

std::span<const RunRecord> Block::RunsOf(size_t instance) const {
  return std::span(records_.runs).subspan(IndexOf({instance, 0}), from_.header().solvers());
}

std::span<const double> Block::C1Of(Pair pair) const {
  const size_t run = IndexOf(pair);
  return std::span(records_.columns.at(Column::kC1))
      .subspan(run * from_.header().checkpoints(), records_.runs[run].checkpoints);
}

std::optional<StoredProfile> Block::Best(Pair pair, Iterate iterate) {
  const Schema& schema = from_.schema();
  Profiles& profiles = profiles_[static_cast<size_t>(iterate)];
  const size_t first = IndexOf(pair) * schema.slots();
  const auto recorded = static_cast<int32_t>(records_.runs[IndexOf(pair)].checkpoints);
  const auto slot = ActiveSlot(std::span(profiles.tags).subspan(first, schema.slots()), recorded);
  if (!slot) return std::nullopt;
  StoredProfile best{static_cast<size_t>(profiles.tags[first + *slot]),
                     profiles.window.Read(from_, schema.ProfileStart(pair, *slot),
                                          schema.ProfileSize(pair.instance))};
  from_.CheckProfile(pair, best, profiles.checksums[first + *slot]);
  return best;
}

std::vector<double> Block::Rows(Pair pair, const RowLayout& layout) const {
  const Header& header = from_.header();
  const size_t count = records_.runs[IndexOf(pair)].checkpoints;
  std::vector<double> rows(count * layout.size(), std::numeric_limits<double>::quiet_NaN());
  for (const auto& [column, values] : records_.columns) {
    const size_t width = Info(column).per_player ? header.players : 1;
    const double* next = &values[IndexOf(pair) * header.checkpoints() * width];
    for (size_t k = 0; k < count; ++k, next += width) {
      const auto row = std::span(rows).subspan(k * layout.size(), layout.size());
      const auto cells = layout.Of(row, column);
      std::copy_n(next, std::min(width, cells.size()), cells.begin());
    }
  }
  return rows;
}

RunUpdate Block::Take(Pair pair, const RowLayout& layout) {
  const Schema& schema = from_.schema();
  const RunRecord& run = records_.runs[IndexOf(pair)];
  const double* seconds = &records_.seconds[IndexOf(pair) * from_.header().checkpoints()];
  const size_t in_file = from_.header().grid.index(pair);
  RunUpdate update{
      .rows = Rows(pair, layout),
      .seconds = {seconds, seconds + run.checkpoints},
      .cost = run.cost,
      .finished = run.finished,
      .verified = run.verified,
      .target = run.target,
      .state = states_.Read(from_, schema.StateStart(in_file), schema.StateSize(in_file))};
  for (const Iterate iterate : schema.iterates()) {
    update.best[static_cast<size_t>(iterate)] = Best(pair, iterate);
  }
  return update;
}

void CheckWhole(const Reader& reader, Runs runs) {
  const Header& header = reader.header();
  for (size_t i = 0; i < header.instances();) {
    for (Block block(reader, i, runs); i < block.end(); ++i) {
      for (size_t s = 0; s < header.solvers(); ++s) {
        for (const Iterate iterate : reader.schema().iterates()) block.Best({i, s}, iterate);
      }
    }
  }
}

}  // namespace nearnash::store
