// The Sink that streams a grid's events to a results file.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/grid/sink.h"
#include "io/store/reader.h"
#include "io/store/saved_states.h"
#include "io/store/writer.h"

namespace nearnash::store {

// Events gather in memory, and one thread commits them every so often or when they pile up. They
// name instances by their place in the whole grid. A failure to write is thrown by the next call.
class FileSink : public Sink {
 public:
  // How far a reader usually lags behind the runs. Each commit waits for the disk twice.
  static constexpr double kCommitSeconds = 2;

  // `reader` is needed only here; `states` must outlive the sink.
  FileSink(const Reader& reader, SavedStates& states, double commit_every_seconds);
  ~FileSink() override { Join(); }

  void OnCheckpoint(const CheckpointEvent& event) override;
  void OnFinish(const FinishEvent& event) override;
  void OnFailure(Pair pair, const std::string& cause) override;
  void Save(Pair pair, std::vector<double>&& state) override;
  RunHistory Load(Pair pair) override;

  // Commits what is left.
  void Close();
  // The pairs that have finished, including those in earlier calls of the program.
  size_t finished();
  // The causes, by instance and solver. Call it after Close.
  const std::map<std::pair<size_t, size_t>, std::string>& failures() const { return failures_; }

 private:
  size_t IndexOf(Pair pair) const;
  uint64_t StateKey(size_t pair) const;
  std::unique_lock<std::mutex> WaitForRoom();
  RunUpdate& UpdateOf(size_t pair);
  void AddBytes(size_t bytes);
  void WriteUntilClosed();
  void Commit(const Updates& updates, const States& states);
  void Join();

  Writer writer_;
  std::string path_;
  SavedStates& states_;
  std::chrono::duration<double> interval_;
  std::vector<int64_t> places_;  // Empty for a whole grid.
  std::vector<uint64_t> instance_keys_;
  std::vector<uint64_t> solver_keys_;
  std::vector<bool> has_nothing_to_choose_;  // By instance: its packed profile is empty.

  std::mutex mutex_;
  std::condition_variable wake_writer_;
  std::condition_variable has_room_;
  size_t finished_ = 0;
  std::map<std::pair<size_t, size_t>, std::string> failures_;
  Updates pending_;
  States unsaved_states_;
  size_t pending_bytes_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace nearnash::store
