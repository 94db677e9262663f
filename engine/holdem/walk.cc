#include "engine/holdem/walk.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

#include "engine/base/cpu_time.h"
#include "kernels/layout.h"
#include "kernels/targets.h"

namespace nearnash::holdem {
namespace {

// Threads share out the cards of the first deal. These go in fixed groups, each with its own sum,
// so the bits do not depend on the threads. A sum costs about a tenth of what a river does.
size_t CardsInGroup(const Spot& spot) { return spot.first_street() == kTurn ? 3 : 1; }

size_t TableRows(const Forest& forest) { return WholeBlocks(forest.exits[0].size()); }

template <class Item>
void FetchAll(std::span<const Item> items) {
  constexpr size_t kCacheLine = 64;
  const std::span<const std::byte> bytes = std::as_bytes(items);
  for (size_t at = 0; at < bytes.size(); at += kCacheLine) __builtin_prefetch(&bytes[at]);
}

// A board's tables have left the cache since the last pass. With small ranges, waiting for them one
// by one would take a tenth of the time. `later` are the boards after the one that is being begun.
void FetchTables(std::span<const Runout> later) {
  if (later.size() > 1) FetchAll(later.subspan(1, 1));
  for (size_t p = 0; p < 2 && !later.empty(); ++p) {
    const auto fetch = [](const auto&... tables) { (FetchAll(std::span(tables)), ...); };
    const Hands& hands = later[0].hands[p];
    const Slots& slots = later[0].slots[p];
    fetch(hands.members, hands.tier_ends, hands.queries, hands.query_ends, slots.hands,
          slots.parents, slots.sizes);
  }
}

}  // namespace

template <class T>
class Walk<T>::Pass {
 public:
  Pass(const Spot& spot, const Storage& storage, std::vector<Forest> forests, size_t channels)
      : spot_(spot),
        runouts_(storage.runouts()),
        forests_(std::move(forests)),
        ranges_(UnitRanges(spot)),
        deal_weight_(DealWeight(ranges_)),
        channels_(channels),
        stride_(RowStride(spot)),
        first_(MakeLevel(forests_[0])),
        later_([this] {
          std::vector<Level> levels;
          for (size_t s = 1; s < forests_.size(); ++s) levels.push_back(MakeLevel(forests_[s]));
          return levels;
        }) {
    const size_t groups = (runouts_[0].children + CardsInGroup(spot) - 1) / CardsInGroup(spot);
    group_sums_.assign(groups, first_.value_tables);
  }

  std::vector<double> Run(size_t player, Walker<T>& walker, double unit) {
    const FlushDenormals flush;
    player_ = player;
    walker_ = &walker;
    unit_ = unit;
    for (size_t k = 0; k < opponents(); ++k) std::fill_n(first_.reach[k].data(), stride_, 1);
    WalkBoard(runouts_[0], &first_);

    const Slots& slots = runouts_[0].slots[player];
    std::vector<double> payoffs(channels_);
    for (size_t c = 0; c < channels_; ++c) {
      T* const values = first_.values[c].data();
      for (size_t s = 0; s < slots.sizes.size(); ++s) {
        payoffs[c] += slots.sizes[s] * ranges_[player].weights[slots.hands[s]] * values[s];
      }
      payoffs[c] /= deal_weight_;
      std::fill_n(values, stride_, 0);
    }
    return payoffs;
  }

  std::atomic<double> borrowed_seconds = 0;

 private:
  using Buffer = std::vector<T, CacheLineAllocator<T>>;

  // The rows of one street. Whatever takes values out of them leaves 0 there for the next board.
  struct Level {
    std::vector<Buffer> reach, reach_tables, weights;  // By opponent.
    std::vector<Buffer> values, value_tables;          // By channel.
    Buffer factors;
  };

  Level MakeLevel(const Forest& forest) const {
    const auto buffers = [&](size_t count, size_t rows) {
      return std::vector<Buffer>(count, Buffer(rows * stride_));
    };
    return {.reach = buffers(opponents(), forest.rows),
            .reach_tables = buffers(opponents(), TableRows(forest)),
            .weights = buffers(opponents(), 1),
            .values = buffers(channels_, forest.rows),
            .value_tables = buffers(channels_, TableRows(forest)),
            .factors = Buffer(stride_)};
  }

  size_t opponents() const { return spot_.players() - 1; }
  size_t Opponent(size_t k) const { return (player_ + 1 + k) % spot_.players(); }
  Rows<T> RowsOf(Buffer& buffer) const { return {buffer.data(), stride_}; }
  const Forest& ForestOf(const Runout& runout) const { return forests_[runout.dealt.size()]; }

  // Takes the entries' reach to their values. Later streets use the levels after `level`.
  void WalkBoard(const Runout& runout, Level* level) {
    const Forest& forest = ForestOf(runout);
    Meeting<T> meeting{&runout.hands[player_], RowsOf(level->values[0])};
    for (size_t k = 0; k < opponents(); ++k) {
      const Slots& slots = runout.slots[Opponent(k)];
      const std::vector<double>& weights = ranges_[Opponent(k)].weights;
      for (size_t s = 0; s < slots.hands.size(); ++s) {
        level->weights[k][s] = static_cast<T>(weights[slots.hands[s]] * (k == 0 ? unit_ : 1));
      }
      meeting.opponents[k] = {&runout.hands[Opponent(k)], level->weights[k].data(),
                              RowsOf(level->reach[k])};
    }

    for (const Chunk& chunk : forest.chunks) {
      for (size_t k = 0; k < opponents(); ++k) {
        const Rows<T> reach = RowsOf(level->reach[k]);
        for (const Decision& decision : chunk.decisions[Opponent(k)]) {
          walker_->Descend(runout, Opponent(k), decision, reach[decision.parent],
                           reach.From(decision.first));
        }
      }
      if (opponents() == 1) {
        AddHeadsUp(meeting, chunk.terms[player_]);
      } else {
        AddThreeWay(meeting, chunk.terms[player_]);
      }
      CopyToChannels(chunk, *level);
      if (TableRows(forest) > 0) Deal(runout, level);
      for (size_t c = 0; c < channels_; ++c) {
        const Rows<T> values = RowsOf(level->values[c]);
        for (size_t d = chunk.decisions[player_].size(); d-- > 0;) {
          const Decision& decision = chunk.decisions[player_][d];
          walker_->Ascend(runout, decision, c, values.From(decision.first),
                          values[decision.parent]);
        }
      }
    }
  }

  void CopyToChannels(const Chunk& chunk, Level& level) const {
    const std::vector<Decision>& decisions = chunk.decisions[player_];
    for (size_t c = 1; c < channels_; ++c) {
      const Rows<T> from = RowsOf(level.values[0]), to = RowsOf(level.values[c]);
      const auto copy = [&](size_t begin, size_t end) {
        std::copy(from[begin], from[end], to[begin]);
      };
      copy(chunk.first_entry, chunk.first_entry + chunk.entries);
      if (!decisions.empty())
        copy(decisions[0].first, decisions.back().first + decisions.back().actions);
    }
  }

  // Adds the next street's values to the rows of the lines that go on to it.
  void Deal(const Runout& runout, Level* level) {
    const Forest& forest = ForestOf(runout);
    for (size_t k = 0; k < opponents(); ++k) {
      dealing_.to_table(RowsOf(level->reach[k]), forest.exits[Opponent(k)],
                        runout.hands[Opponent(k)].slots, level->reach_tables[k].data());
    }
    const auto children = std::span(runouts_).subspan(runout.first_child, runout.children);
    const auto add_sums = [&](std::vector<Buffer>& sums) {
      for (size_t c = 0; c < channels_; ++c) {
        dealing_.add_from_table(RowsOf(level->values[c]), forest.exits[player_],
                                runout.hands[player_].slots, sums[c].data());
      }
    };
    if (level != &first_) {
      for (const Runout& child : children)
        WalkChild(runout, *level, child, level + 1, level->value_tables);
      return add_sums(level->value_tables);
    }
    const size_t size = CardsInGroup(spot_);
    Share(group_sums_.size(), [&](size_t group) {
      for (size_t i = group * size; i < std::min(children.size(), (group + 1) * size); ++i) {
        WalkChild(runout, first_, children[i], later_.local().data(), group_sums_[group]);
      }
    });
    for (std::vector<Buffer>& sums : group_sums_) add_sums(sums);
  }

  template <class Work>
  void Share(size_t parts, const Work& work) {
    const std::thread::id owner = std::this_thread::get_id();
    const auto body = [&](size_t part) {
      const FlushDenormals flush;
      if (std::this_thread::get_id() == owner) return work(part);
      const double begun = ThreadCpuSeconds();
      work(part);
      borrowed_seconds += ThreadCpuSeconds() - begun;
    };
    // Isolation keeps the owner from picking up a whole other run while it waits. In a context of
    // its own, a cancellation elsewhere cannot leave the pass half done.
    tbb::this_task_arena::isolate([&] {
      tbb::task_group_context context(tbb::task_group_context::isolated);
      tbb::parallel_for(size_t{0}, parts, body, tbb::simple_partitioner(), context);
    });
  }

  void WalkChild(const Runout& parent, Level& above, const Runout& child, Level* level,
                 std::vector<Buffer>& sums) {
    if (!walker_->Enters(child)) return;
    FetchTables(std::span(runouts_).subspan(&child - runouts_.data() + 1));
    const size_t entries = ForestOf(child).entries;
    for (size_t k = 0; k < opponents(); ++k) {
      dealing_.from_table(RowsOf(level->reach[k]), entries, child.slots[Opponent(k)].parents,
                          above.reach_tables[k].data());
    }
    WalkBoard(child, level);
    const Slots& slots = child.slots[player_];
    T* const factors = level->factors.data();
    std::ranges::transform(slots.sizes, factors,
                           [chance = static_cast<T>(child.step_chance)](uint8_t size) {
                             return size > 0 ? chance : 0;
                           });
    // A parent slot's value is the mean of its members', which may now lie in several slots.
    for (size_t s = 0; child.suits != parent.suits && s < slots.sizes.size(); ++s) {
      factors[s] *= static_cast<T>(slots.sizes[s]) / parent.slots[player_].sizes[slots.parents[s]];
    }
    for (size_t c = 0; c < channels_; ++c) {
      dealing_.add_to_table(RowsOf(level->values[c]), entries, slots.parents, factors,
                            sums[c].data());
    }
  }

  const Spot& spot_;
  const std::vector<Runout>& runouts_;
  std::vector<Forest> forests_;
  std::vector<Range> ranges_;
  double deal_weight_;
  size_t channels_;
  size_t stride_;
  Dealing<T> dealing_ = ChooseDealing<T>();

  Level first_;
  tbb::enumerable_thread_specific<std::vector<Level>> later_;
  std::vector<std::vector<Buffer>> group_sums_;

  size_t player_ = 0;
  Walker<T>* walker_ = nullptr;
  double unit_ = 1;
};

template <class T>
Walk<T>::Walk(const Spot& spot, const Storage& storage, std::vector<Forest> forests,
              size_t channels)
    : pass_(std::make_unique<Pass>(spot, storage, std::move(forests), channels)) {}

template <class T>
Walk<T>::~Walk() = default;

template <class T>
std::vector<double> Walk<T>::Run(size_t player, Walker<T>& walker, double unit) {
  return pass_->Run(player, walker, unit);
}

template <class T>
double Walk<T>::TakeBorrowedSeconds() {
  return pass_->borrowed_seconds.exchange(0);
}

template <class T>
uint64_t Walk<T>::Bytes(const Spot& spot, std::span<const Forest> forests, size_t channels) {
  constexpr uint64_t kKernelRows = 128;  // The scratch of a sweep.
  const auto threads = static_cast<uint64_t>(tbb::this_task_arena::max_concurrency());
  uint64_t rows =
      threads * kKernelRows + (kCards / CardsInGroup(spot)) * channels * TableRows(forests[0]);
  uint64_t terms = 0;
  for (const Forest& forest : forests) {
    const uint64_t copies = &forest == forests.data() ? 1 : threads;
    rows += copies * (spot.players() - 1 + channels) * (forest.rows + TableRows(forest));
    for (const Chunk& chunk : forest.chunks) {
      for (const Terms& own : chunk.terms) {
        terms += own.products.capacity();
        for (const std::vector<Term>& ordered : own.ordered) terms += ordered.capacity();
      }
    }
  }
  return rows * RowStride(spot) * sizeof(T) + terms * sizeof(Term);
}

template class Walk<float>;
template class Walk<double>;

std::vector<Range> UnitRanges(const Spot& spot) {
  std::vector<Range> ranges = spot.ranges;
  for (Range& range : ranges) {
    const double total = std::accumulate(range.weights.begin(), range.weights.end(), 0.0);
    for (double& weight : range.weights) weight /= total;
  }
  return ranges;
}

}  // namespace nearnash::holdem
