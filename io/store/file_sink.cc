#include "io/store/file_sink.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engine/base/hash.h"
#include "io/store/checksum.h"

namespace nearnash::store {
namespace {

// Updates are committed early at the first size, and runs wait for the disk at the second. Running
// pairs' profiles and states do not count: each replaces its predecessor, so they cannot pile up.
constexpr size_t kCommitBytes = 2 << 20;
constexpr size_t kMostBytes = 4 << 20;

void Keep(std::optional<StoredProfile>& best, size_t checkpoint, std::span<const double> packed) {
  if (!best) best.emplace();
  best->checkpoint = checkpoint;
  best->packed.assign(packed.begin(), packed.end());
}

}  // namespace

FileSink::FileSink(const Reader& reader, SavedStates& states, double commit_every_seconds)
    : writer_(reader),
      path_(reader.path().string()),
      states_(states),
      interval_(commit_every_seconds) {
  // What a killed writer left in the page cache must be safe before anything builds on it.
  writer_.Sync();
  const Header& header = reader.header();
  if (header.instances() < header.grid_instances) places_ = header.places;
  const uint64_t settings =
      HashText(HashText(0, header.grid.measures.ToString()), header.arithmetic);
  instance_keys_.reserve(header.instances());
  for (size_t i = 0; i < header.instances(); ++i) {
    instance_keys_.push_back(
        HashInstance(settings, header.grid.instances[i], header.facts.fingerprint(i)));
    has_nothing_to_choose_.push_back(header.facts.shared(i).packed_size == 0);
  }
  for (const Solver& solver : header.grid.solvers) {
    solver_keys_.push_back(
        HashSolver(solver.DependsOnHorizon() ? header.grid.iterations() : 0, solver));
  }

  // A method without iterations cannot take up where it was. Nor need it find the same answer.
  const Counters& stored = writer_.counters();
  for (size_t pair = 0; pair < header.pairs(); ++pair) {
    if (stored.finished[pair] != 0) {
      ++finished_;
    } else if (stored.recorded[pair] > 0 &&
               !(header.grid.solvers[pair % header.solvers()].iterates && writer_.HasBest(pair))) {
      writer_.Restart(pair);
    }
  }
  thread_ = std::thread([this] { WriteUntilClosed(); });
}

size_t FileSink::IndexOf(Pair pair) const {
  if (places_.empty()) return pair.instance * solver_keys_.size() + pair.solver;
  const auto place = static_cast<int64_t>(pair.instance);
  const auto found = std::ranges::lower_bound(places_, place);
  if (found == places_.end() || *found != place) {
    throw std::logic_error("a pair of another shard was run");
  }
  return (found - places_.begin()) * solver_keys_.size() + pair.solver;
}

uint64_t FileSink::StateKey(size_t pair) const {
  return Mix(instance_keys_[pair / solver_keys_.size()], solver_keys_[pair % solver_keys_.size()]);
}

std::unique_lock<std::mutex> FileSink::WaitForRoom() {
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return failure_ || pending_bytes_ < kMostBytes; });
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

RunUpdate& FileSink::UpdateOf(size_t pair) {
  const auto [entry, added] = pending_.try_emplace(pair);
  if (added) AddBytes(sizeof(*entry));
  return entry->second;
}

void FileSink::AddBytes(size_t bytes) {
  pending_bytes_ += bytes;
  if (pending_bytes_ >= kCommitBytes) wake_writer_.notify_one();
}

void FileSink::OnCheckpoint(const CheckpointEvent& event) {
  const size_t pair = IndexOf(event.pair);
  const auto lock = WaitForRoom();
  RunUpdate& update = UpdateOf(pair);
  update.rows.insert(update.rows.end(), event.row.begin(), event.row.end());
  update.seconds.push_back(event.cost.iterating_seconds);
  update.cost = event.cost;
  // In a game with no choices, the only profile is empty and so cannot announce itself.
  const bool only = event.checkpoint == 0 && has_nothing_to_choose_[pair / solver_keys_.size()];
  if (only || !event.best_average.empty()) {
    Keep(update.best[static_cast<size_t>(Iterate::kAverage)], event.checkpoint, event.best_average);
  }
  if (only || !event.best_current.empty()) {
    Keep(update.best[static_cast<size_t>(Iterate::kCurrent)], event.checkpoint, event.best_current);
  }
  AddBytes(event.row.size_bytes());
}

void FileSink::OnFinish(const FinishEvent& event) {
  const size_t pair = IndexOf(event.pair);
  std::vector<double> state = Seal(StateKey(pair), event.state);
  const auto lock = WaitForRoom();
  ++finished_;
  unsaved_states_.erase(StateKey(pair));
  RunUpdate& update = UpdateOf(pair);
  update.cost = event.cost;
  update.finished = true;
  update.verified = event.verified;
  update.target = event.target;
  update.state = std::move(state);
  AddBytes(update.state.size() * sizeof(double));
  for (const auto& best : update.best) AddBytes(best ? best->packed.size() * sizeof(double) : 0);
}

void FileSink::OnFailure(Pair pair, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  failures_[{pair.instance, pair.solver}] = cause;
}

void FileSink::Save(Pair pair, std::vector<double>&& state) {
  const size_t index = IndexOf(pair);
  const auto lock = WaitForRoom();
  unsaved_states_[StateKey(index)] = std::move(state);
}

RunHistory FileSink::Load(Pair pair) {
  const size_t index = IndexOf(pair);
  RunHistory history = writer_.History(index);
  // One in the work folder is later than the one with which a shorter run finished.
  std::vector<double> state = states_.Load(StateKey(index));
  history.state = state.empty() ? Unseal(StateKey(index), history.state) : std::move(state);
  return history;
}

void FileSink::WriteUntilClosed() {
  try {
    for (bool last = false; !last;) {
      std::unique_lock lock(mutex_);
      wake_writer_.wait_for(lock, interval_,
                            [&] { return closing_ || pending_bytes_ >= kCommitBytes; });
      last = closing_;
      const Updates updates = std::exchange(pending_, {});
      const States states = std::exchange(unsaved_states_, {});
      pending_bytes_ = 0;
      lock.unlock();
      has_room_.notify_all();
      Commit(updates, states);
    }
    writer_.Sync();
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    has_room_.notify_all();
  }
}

// A state is saved only after the checkpoints that came before it.
void FileSink::Commit(const Updates& updates, const States& states) {
  writer_.Commit(updates);
  if (!writer_.IsAtPath())
    throw std::runtime_error(path_ + ": was deleted, moved or replaced during the run");
  for (const auto& [pair, update] : updates) {
    if (update.finished) states_.Drop(StateKey(pair));
  }
  states_.Save(states);
}

void FileSink::Join() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  wake_writer_.notify_one();
  thread_.join();
}

void FileSink::Close() {
  Join();
  if (failure_) std::rethrow_exception(failure_);
}

size_t FileSink::finished() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return finished_;
}

}  // namespace nearnash::store
