#include "io/store/writer.h"

#include <fcntl.h>

#include <algorithm>
#include <stdexcept>

namespace nearnash::store {

Writer::Writer(const Reader& reader)
    : schema_(reader.schema()),
      row_(reader.header().grid.measures, reader.header().players),
      solvers_(reader.header().solvers()),
      checkpoints_(reader.header().checkpoints()),
      players_(reader.header().players),
      offsets_(reader.Offsets().value()),
      counters_(reader.ReadCounters()),
      file_(reader.path(), O_RDWR) {
  for (const Iterate iterate : schema_.iterates()) {
    tags_[static_cast<size_t>(iterate)] =
        reader.Read<int32_t>(Schema::TagsName(iterate), 0, reader.header().instances());
  }
  // What a killed writer left in the page cache must be safe before anything builds on it.
  file_.Sync();
}

// Each step goes through one dataset at a time, in the file's order, so that its writes join up.
void Writer::Commit(const Updates& updates) {
  WriteRows(updates);
  for (const Iterate iterate : schema_.iterates()) WriteProfiles(updates, iterate);
  WriteSummaries(updates);
  out_.Sync();
  WriteCounters(updates);
}

std::vector<double> Writer::Read(const std::string& name, uint64_t first, size_t count) const {
  std::vector<double> values(count);
  file_.Read(Base(name) + first * sizeof(double), std::as_writable_bytes(std::span(values)));
  return values;
}

std::optional<size_t> Writer::SlotOf(size_t pair, Iterate iterate) const {
  const std::span tags = tags_[static_cast<size_t>(iterate)];
  return ActiveSlot(tags.subspan(pair * schema_.slots(), schema_.slots()),
                    counters_.recorded[pair]);
}

RunHistory Writer::History(size_t pair) const {
  const size_t recorded = counters_.recorded[pair];
  if (recorded == 0) return {};
  RunHistory history{.finished = counters_.finished[pair] != 0,
                     .rows = std::vector<double>(recorded * row_.size()),
                     .cpu_seconds = Read(kCpuSeconds, pair, 1)[0]};
  for (const ColumnInfo& column : schema_.columns()) {
    const size_t width = column.per_player ? players_ : 1;
    const auto values =
        Read(std::string(column.name), pair * checkpoints_ * width, recorded * width);
    for (size_t k = 0; k < recorded; ++k) {
      const auto row = std::span(history.rows).subspan(k * row_.size(), row_.size());
      std::copy_n(&values[k * width], width, row_.Of(row, column.column).begin());
    }
  }
  const Pair place{pair / solvers_, pair % solvers_};
  const size_t slot = SlotOf(pair, Iterate::kAverage).value();
  history.best_average = {
      static_cast<size_t>(tags_[0][pair * schema_.slots() + slot]),
      Read(Schema::ProfilesName(Iterate::kAverage), schema_.ProfileStart(place, slot),
           schema_.ProfileSize(place.instance))};
  return history;
}

void Writer::Restart(size_t pair) {
  counters_.recorded[pair] = 0;
  out_.Write(Base(kRecorded), pair, &counters_.recorded[pair]);
  out_.Sync();
}

void Writer::WriteRows(const Updates& updates) {
  std::vector<double> values;
  for (const ColumnInfo& column : schema_.columns()) {
    const uint64_t base = Base(std::string(column.name));
    const size_t width = column.per_player ? players_ : 1;
    for (const auto& [pair, update] : updates) {
      const size_t first = counters_.recorded[pair];
      const size_t rows = update.rows.size() / row_.size();
      if (first + rows > checkpoints_) throw std::logic_error("a run has too many checkpoints");
      values.clear();
      for (size_t r = 0; r < rows; ++r) {
        const auto row = std::span(update.rows).subspan(r * row_.size(), row_.size());
        for (const double value : row_.Of(row, column.column)) values.push_back(value);
      }
      out_.Write(base, (pair * checkpoints_ + first) * width, values.data(), values.size());
    }
  }
}

// A crash may leave a torn slot whose tag is not yet recorded. The resumed run finds the same best
// profile again, and rewrites that slot before it records that far.
void Writer::WriteProfiles(const Updates& updates, Iterate iterate) {
  const size_t slots = schema_.slots();
  std::vector<int32_t>& tags = tags_[static_cast<size_t>(iterate)];
  std::vector<size_t> changed;
  const uint64_t base = Base(Schema::ProfilesName(iterate));
  for (const auto& [pair, update] : updates) {
    const std::optional<StoredProfile>& best = update.best[static_cast<size_t>(iterate)];
    if (!best) continue;
    const Pair place{pair / solvers_, pair % solvers_};
    if (best->packed.size() != schema_.ProfileSize(place.instance)) {
      throw std::logic_error("a profile does not fit its game");
    }
    const std::optional<size_t> active = SlotOf(pair, iterate);
    const size_t slot = active ? (*active + 1) % slots : 0;
    out_.Write(base, schema_.ProfileStart(place, slot), best->packed.data(), best->packed.size());
    changed.push_back(pair * slots + slot);
    tags[changed.back()] = static_cast<int32_t>(best->checkpoint);
  }
  const uint64_t tags_base = Base(Schema::TagsName(iterate));
  for (const size_t index : changed) out_.Write(tags_base, index, &tags[index]);
}

void Writer::WriteSummaries(const Updates& updates) {
  const auto each = [&](const char* name, auto write) {
    const uint64_t base = Base(name);
    for (const auto& [pair, update] : updates) write(base, pair, update);
  };
  each(kCpuSeconds, [&](uint64_t base, size_t pair, const RunUpdate& update) {
    out_.Write(base, pair, &update.cost.cpu_seconds);
  });
  each(kGradients, [&](uint64_t base, size_t pair, const RunUpdate& update) {
    out_.Write(base, pair, &update.cost.gradients);
  });
  each(kVerifiedValue, [&](uint64_t base, size_t pair, const RunUpdate& update) {
    out_.Write(base, pair * players_, update.verified.values.data(), update.verified.values.size());
  });
  each(kVerifiedGain, [&](uint64_t base, size_t pair, const RunUpdate& update) {
    out_.Write(base, pair * players_, update.verified.gains.data(), update.verified.gains.size());
  });
  each(kTarget, [&](uint64_t base, size_t pair, const RunUpdate& update) {
    h5::ShortName name{};
    update.target.copy(name.data(), name.size());
    if (update.finished) out_.Write(base, pair, &name);
  });
}

void Writer::WriteCounters(const Updates& updates) {
  const uint64_t recorded = Base(kRecorded);
  for (const auto& [pair, update] : updates) {
    counters_.recorded[pair] += static_cast<int32_t>(update.rows.size() / row_.size());
    out_.Write(recorded, pair, &counters_.recorded[pair]);
  }
  out_.Sync();
  const uint64_t finished = Base(kFinished);
  for (const auto& [pair, update] : updates) {
    if (!update.finished) continue;
    counters_.finished[pair] = 1;
    out_.Write(finished, pair, &counters_.finished[pair]);
  }
  out_.Flush();
}

}  // namespace nearnash::store
