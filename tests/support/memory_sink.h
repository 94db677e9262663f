#pragma once

#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "engine/grid/scheduler.h"
#include "engine/grid/tree_game.h"

namespace nearnash::testing {

// Keeps a grid's results, and its saved states, in memory.
class MemorySink : public Sink {
 public:
  struct Run {
    std::vector<std::vector<double>> rows;
    size_t best_checkpoint = 0;
    std::vector<double> best_average;
    std::vector<double> best_current;
    Score verified;
    Cost cost;
    bool finished = false;
    std::vector<double> state;
  };

  void OnCheckpoint(const CheckpointEvent& event) override {
    Run& run = at(event.pair);
    run.rows.resize(event.checkpoint + 1);
    run.rows.back().assign(event.row.begin(), event.row.end());
    run.cost = event.cost;
    if (!event.best_average.empty()) {
      run.best_checkpoint = event.checkpoint;
      run.best_average.assign(event.best_average.begin(), event.best_average.end());
    }
    if (!event.best_current.empty())
      run.best_current.assign(event.best_current.begin(), event.best_current.end());
  }
  void OnFinish(const FinishEvent& event) override {
    Run& run = at(event.pair);
    run.verified = event.verified;
    run.cost = event.cost;
    run.finished = true;
  }
  void Save(Pair pair, std::vector<double>&& state) override { at(pair).state = std::move(state); }
  RunHistory Load(Pair pair) override {
    const Run& run = at(pair);
    RunHistory history{.finished = run.finished,
                       .best_average = {run.best_checkpoint, run.best_average},
                       .cost = run.cost,
                       .state = run.state};
    for (const auto& row : run.rows)
      history.rows.insert(history.rows.end(), row.begin(), row.end());
    return history;
  }

  Run& at(Pair pair) {
    const std::lock_guard lock(mutex_);
    return runs_[{pair.instance, pair.solver}];
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<size_t, size_t>, Run> runs_;
};

// A grid of games that are in memory.
inline PreparedGrid PreparedFor(std::vector<Game> games, Grid grid) {
  for (size_t i = 0; i < games.size(); ++i) grid.instances.push_back({"game", std::to_string(i)});
  auto load = [games = std::move(games)](const Instance& instance) {
    return std::make_shared<const TreeGame>(games[std::stoul(instance.params)]);
  };
  return PrepareGrid(std::move(grid), std::move(load)).value_or(PreparedGrid{});
}

}  // namespace nearnash::testing
