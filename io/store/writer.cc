#include "io/store/writer.h"

#include <fcntl.h>

#include <algorithm>
#include <stdexcept>

namespace nearnash::store {

Writer::Writer(const Reader& reader)
    : schema_(reader.ShareSchema()),
      row_(reader.header().grid.measures, reader.header().players),
      solvers_(reader.header().solvers()),
      checkpoints_(reader.header().checkpoints()),
      players_(reader.header().players),
      offsets_(reader.Offsets().value()),
      counters_(reader.ReadCounters()),
      file_(reader.path(), O_RDWR) {
  for (const Iterate iterate : schema_->iterates()) {
    tags_.push_back(
        reader.Read<int32_t>(Schema::TagsName(iterate), 0, reader.header().instances()));
  }
}

void Writer::Commit(const Updates& updates) {
  WriteValues(updates);
  out_.Sync();
  WriteRecorded(updates);
  out_.Sync();
  WriteFinished(updates);
}

void Writer::Write(const Updates& updates) {
  WriteValues(updates);
  WriteRecorded(updates);
  WriteFinished(updates);
  if (out_.unsynced_bytes() >= kSyncBytes) out_.Sync();
}

void Writer::Sync() {
  out_.Flush();
  file_.Sync();
}

// Each step goes through one dataset at a time, in the file's order, so that its writes join up.
void Writer::WriteValues(const Updates& updates) {
  WriteRows(updates);
  for (const Iterate iterate : schema_->iterates()) WriteProfiles(updates, iterate);
  WriteStates(updates);
  WriteSummaries(updates);
}

std::vector<double> Writer::Read(const std::string& name, uint64_t first, size_t count) const {
  std::vector<double> values(count);
  file_.Read(Base(name) + first * sizeof(double), std::as_writable_bytes(std::span(values)));
  return values;
}

std::optional<size_t> Writer::SlotOf(size_t pair, Iterate iterate) const {
  const std::span tags = tags_[static_cast<size_t>(iterate)];
  return ActiveSlot(tags.subspan(pair * schema_->slots(), schema_->slots()),
                    counters_.recorded[pair]);
}

RunHistory Writer::History(size_t pair) const {
  const size_t recorded = counters_.recorded[pair];
  if (recorded == 0) return {};
  RunHistory history{.finished = counters_.finished[pair] != 0,
                     .rows = std::vector<double>(recorded * row_.size()),
                     .cost = {.cpu_seconds = Read(kCpuSeconds, pair, 1)[0]},
                     .state = Read(kStates, schema_->StateStart(pair), schema_->StateSize(pair))};
  for (const Series& series : schema_->series()) {
    const size_t width = series.width;
    const auto values = Read(series.name, pair * checkpoints_ * width, recorded * width);
    if (!series.column) {
      history.cost.iterating_seconds = values.back();
      continue;
    }
    for (size_t k = 0; k < recorded; ++k) {
      const auto row = std::span(history.rows).subspan(k * row_.size(), row_.size());
      std::copy_n(&values[k * width], width, row_.Of(row, *series.column).begin());
    }
  }
  const Pair place{pair / solvers_, pair % solvers_};
  const size_t slot = SlotOf(pair, Iterate::kAverage).value();
  history.best_average = {
      static_cast<size_t>(tags_[0][pair * schema_->slots() + slot]),
      Read(Schema::ProfilesName(Iterate::kAverage), schema_->ProfileStart(place, slot),
           schema_->ProfileSize(place.instance))};
  return history;
}

void Writer::Restart(size_t pair) {
  counters_.recorded[pair] = 0;
  out_.Write(Base(kRecorded), pair, &counters_.recorded[pair]);
  out_.Sync();
}

void Writer::WriteRows(const Updates& updates) {
  std::vector<int32_t> checksums;  // Of the new checkpoints, in order.
  for (const auto& [pair, update] : updates) {
    if (counters_.recorded[pair] + update.seconds.size() > checkpoints_) {
      throw std::logic_error("a run has too many checkpoints");
    }
    checksums.resize(checksums.size() + update.seconds.size());
  }
  // Calls write(update, the index of its first checkpoint in the file, its checksums).
  const auto each = [&](auto write) {
    for (std::span<int32_t> rest = checksums; const auto& [pair, update] : updates) {
      write(update, pair * checkpoints_ + counters_.recorded[pair],
            rest.first(update.seconds.size()));
      rest = rest.subspan(update.seconds.size());
    }
  };

  std::vector<double> values;
  for (const Series& series : schema_->series()) {
    const uint64_t base = Base(series.name);
    each([&](const RunUpdate& update, uint64_t first, std::span<int32_t> sums) {
      values.resize(sums.size() * series.width);
      for (size_t k = 0, at = 0; series.column && k < sums.size(); ++k) {
        const auto row = std::span(update.rows).subspan(k * row_.size(), row_.size());
        for (const double value : row_.Of(row, *series.column)) values[at++] = value;
      }
      if (!series.column) values = update.seconds;
      series.AddChecksums(first, values, sums);
      out_.Write(base, first * series.width, values.data(), values.size());
    });
  }
  const uint64_t base = Base(kCheckpointChecksums);
  each([&](const RunUpdate& /*update*/, uint64_t first, std::span<int32_t> sums) {
    out_.Write(base, first, sums.data(), sums.size());
  });
}

// A crash may leave a torn slot whose tag is not yet recorded. The resumed run finds the same best
// profile again, and rewrites that slot before it records that far.
void Writer::WriteProfiles(const Updates& updates, Iterate iterate) {
  const size_t slots = schema_->slots();
  std::vector<int32_t>& tags = tags_[static_cast<size_t>(iterate)];
  std::vector<std::pair<size_t, int32_t>> changed;  // Slots, with their checksums.
  const uint64_t base = Base(Schema::ProfilesName(iterate));
  for (const auto& [pair, update] : updates) {
    const std::optional<StoredProfile>& best = update.best[static_cast<size_t>(iterate)];
    if (!best) continue;
    const Pair place{pair / solvers_, pair % solvers_};
    if (best->packed.size() != schema_->ProfileSize(place.instance)) {
      throw std::logic_error("a profile does not fit its game");
    }
    const std::optional<size_t> active = SlotOf(pair, iterate);
    const size_t slot = active ? (*active + 1) % slots : 0;
    out_.Write(base, schema_->ProfileStart(place, slot), best->packed.data(), best->packed.size());
    changed.emplace_back(pair * slots + slot, ProfileChecksum(pair, *best));
    tags[pair * slots + slot] = static_cast<int32_t>(best->checkpoint);
  }
  const uint64_t tags_base = Base(Schema::TagsName(iterate));
  for (const auto& [index, checksum] : changed) out_.Write(tags_base, index, &tags[index]);
  const uint64_t checksums_base = Base(Schema::ChecksumsName(iterate));
  for (const auto& [index, checksum] : changed) out_.Write(checksums_base, index, &checksum);
}

void Writer::WriteStates(const Updates& updates) {
  const uint64_t base = Base(kStates);
  for (const auto& [pair, update] : updates) {
    if (update.state.size() > schema_->StateSize(pair)) continue;
    out_.Write(base, schema_->StateStart(pair), update.state.data(), update.state.size());
  }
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
  each(kRunChecksums, [&](uint64_t base, size_t pair, const RunUpdate& update) {
    if (!update.finished) return;
    const RunRecord run{.checkpoints = counters_.recorded[pair] + update.seconds.size(),
                        .cost = update.cost,
                        .verified = update.verified,
                        .target = update.target.substr(0, sizeof(h5::ShortName))};
    const int32_t checksum = RunChecksum(pair, run, TagsOf(tags_, pair, schema_->slots()));
    out_.Write(base, pair, &checksum);
  });
}

void Writer::WriteRecorded(const Updates& updates) {
  const uint64_t recorded = Base(kRecorded);
  for (const auto& [pair, update] : updates) {
    counters_.recorded[pair] += static_cast<int32_t>(update.seconds.size());
    out_.Write(recorded, pair, &counters_.recorded[pair]);
  }
}

void Writer::WriteFinished(const Updates& updates) {
  const uint64_t finished = Base(kFinished);
  for (const auto& [pair, update] : updates) {
    if (!update.finished) continue;
    counters_.finished[pair] = 1;
    out_.Write(finished, pair, &counters_.finished[pair]);
  }
  out_.Flush();
}

}  // namespace nearnash::store
