// Infosets are placed from the top down. Where the children of a vector of sequences fill a block,
// each keeps its parent's lane, and a pass moves whole vectors between them. The rest are pooled by
// their public labels, so that a block's lanes are the types at one history, or one type at
// several.
#include "engine/learn/tree_layout.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "engine/base/threads.h"
#include "engine/learn/public_labels.h"

namespace nearnash {
namespace {

// A wave is cut into stretches of about this many doubles, which fit in the nearest cache.
constexpr size_t kStretchDoubles = 4096;
// Padding one lane in so many costs less than gathering and scattering.
constexpr size_t kLanesForPadding = 4;
// A region is made of about this many branches or more, so that the regions come out nearly equal.
constexpr size_t kBranchesInRegion = 16;

// A parent adds up its children wave by wave, and within a wave by label and number. That order
// depends on the form alone, so every spread gives the same bits.
struct Entry {
  uint64_t wave;  // The height, whether it is at the top, and the number of actions.
  Index label;
  Index infoset;
  Offset parent = 0;
  Index elders = 0;  // Siblings before it in its wave.
  // Across histories.
  Index block = 0;
  Index lane = 0;
};

std::vector<Entry> TopDown(const SequenceForm::Side& side, std::span<const Index> labels) {
  struct Below {
    Index height = 0;
    Index label = kNoLabel;
  };
  std::vector<Below> below(side.sequences());
  std::vector<Entry> entries(side.infosets.size());
  for (auto i = static_cast<Index>(entries.size()); i-- > 0;) {
    const Infoset& infoset = side.infosets[i];
    Below own;
    Index label = kNoLabel;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      own = {std::max(own.height, below[s].height), std::min(own.label, below[s].label)};
      label = std::min(label, labels[s]);
    }
    if (label == kNoLabel) label = own.label;
    Below& parent = below[infoset.parent];
    parent = {std::max(parent.height, own.height + 1), std::min(parent.label, label)};
    const uint64_t level = uint64_t{own.height} * 2 + (infoset.parent == 0 ? 1 : 0);
    entries[i] = {level << 32 | infoset.actions, label, i};
  }
  std::ranges::sort(entries, std::greater<>(), &Entry::wave);
  return entries;
}

// Removes the first entries, for which key(entry) is the same, and returns them.
template <class Key>
std::span<Entry> TakeAlike(std::span<Entry>& entries, const Key& key) {
  size_t size = 1;
  while (size < entries.size() && key(entries[size]) == key(entries[0])) ++size;
  return std::exchange(entries, entries.subspan(size)).first(size);
}

uint64_t WaveOf(const Entry& entry) { return entry.wave; }
Index LabelOf(const Entry& entry) { return entry.label; }

// Removes the infosets that have over `most` sequences at and below them, and returns them. Their
// later siblings go too, since a parent adds up the regions' values before the trunk's.
std::span<Entry> TakeTrunk(const SequenceForm::Side& side, std::span<Entry>& entries, size_t most) {
  std::vector<size_t> below(side.sequences(), 1);
  const auto size = [&](const Infoset& infoset) {
    const size_t* own = &below[infoset.first];
    return std::accumulate(own, own + infoset.actions, size_t{0});
  };
  std::vector<uint64_t> first_wave(side.sequences(), UINT64_MAX);  // Of its children in the trunk.
  for (size_t e = entries.size(); e-- > 0;) {
    const Infoset& infoset = side.infosets[entries[e].infoset];
    below[infoset.parent] += size(infoset);
    if (size(infoset) > most)
      first_wave[infoset.parent] = std::min(first_wave[infoset.parent], entries[e].wave);
  }
  const auto rest = std::stable_partition(entries.begin(), entries.end(), [&](const Entry& entry) {
    const Infoset& infoset = side.infosets[entry.infoset];
    return infoset.parent == 0 ? size(infoset) > most : entry.wave >= first_wave[infoset.parent];
  });
  const std::span trunk(entries.begin(), rest);
  entries = entries.subspan(trunk.size());
  return trunk;
}

class TreeArranger {
 public:
  TreeArranger(size_t player, Arrangement& arrangement)
      : side_(arrangement.forms[0]->sides[player]),
        layout_(arrangement.layout),
        span_(layout_.span()),
        across_(arrangement.across),
        tree_(arrangement.layout.trees[player]),
        sequences_(arrangement.sequences[player]),
        infosets_(arrangement.infosets[player]) {}

  // With one region the trunk is the whole tree.
  void AddTrunk(std::span<const Index> labels, size_t regions) {
    sequences_.resize(side_.sequences());
    infosets_.resize(side_.infosets.size());
    tree_.sequences = layout_.width;  // The empty sequence has a vector to itself.
    tree_.parents.reserve(side_.infosets.size() + span_);
    tree_.copies.reserve(side_.infosets.size() + span_);
    tree_.regions = {0};
    entries_ = TopDown(side_, labels);
    if (regions == 1) return AddWaves(entries_);
    rest_ = entries_;
    AddWaves(TakeTrunk(side_, rest_, side_.sequences() / (regions * kBranchesInRegion * span_)));
  }

  // A branch is all that hangs from one vector of the trunk, or the subtree of an infoset at the
  // top.
  Branches FindBranches() const {
    Branches branches{std::vector<Index>(side_.sequences(), kTrunk),
                      static_cast<Index>(tree_.sequences / layout_.width)};
    for (const Entry& entry : rest_) {
      const Infoset& infoset = side_.infosets[entry.infoset];
      Index own = infoset.parent == 0 ? branches.count++ : branches.of[infoset.parent];
      if (own == kTrunk) own = sequences_[infoset.parent] / layout_.width;
      std::fill_n(&branches.of[infoset.first], infoset.actions, own);
    }
    return branches;
  }

  void AddRegions(std::span<const Index> region_of, size_t regions) {
    const auto region = [&](const Entry& e) { return region_of[side_.infosets[e.infoset].first]; };
    std::ranges::stable_sort(rest_, {}, region);
    const size_t trunk = tree_.stretches.size();
    for (size_t r = 0; r < regions && (r > 0 || !rest_.empty()); ++r) {
      if (!rest_.empty() && region(rest_[0]) == r) AddWaves(TakeAlike(rest_, region));
      tree_.regions.push_back(tree_.stretches.size() - trunk);
    }
    std::rotate(tree_.stretches.begin(), tree_.stretches.begin() + trunk, tree_.stretches.end());
  }

 private:
  Offset VectorOf(const Entry& entry) const { return entry.parent & ~(layout_.width - 1); }

  void AddWaves(std::span<Entry> entries) {
    const size_t first = tree_.stretches.size();
    while (!entries.empty()) AddWave(TakeAlike(entries, WaveOf));
    std::ranges::reverse(std::span(tree_.stretches).subspan(first));
  }

  void AddWave(std::span<Entry> wave) {
    for (Entry& entry : wave) entry.parent = sequences_[side_.infosets[entry.infoset].parent];
    std::ranges::sort(wave, {},
                      [](const Entry& e) { return std::tie(e.parent, e.label, e.infoset); });
    const Infoset& first = side_.infosets[wave[0].infoset];
    const bool top = first.parent == 0;
    for (size_t e = 1; e < wave.size() && !top; ++e) {
      if (wave[e].parent == wave[e - 1].parent) wave[e].elders = wave[e - 1].elders + 1;
    }

    const size_t enough =
        std::max<size_t>(kStretchDoubles / (first.actions * layout_.runs()), span_);
    while (!wave.empty()) {
      // The children of one vector stay in one stretch, to keep their lanes and their order.
      size_t size = std::min(enough, wave.size());
      while (!top && size < wave.size() && VectorOf(wave[size]) == VectorOf(wave[size - 1])) ++size;
      tree_.stretches.push_back(
          {first.actions, 0, blocks_, static_cast<Offset>(tree_.sequences), top});
      std::span stretch = std::exchange(wave, wave.subspan(size)).first(size);
      if (!top && across_ == Across::kHistories)
        stretch = PoolHistories(KeepLanes(stretch, Across::kHistories));
      Pool(top || span_ == 1 ? stretch : KeepLanes(stretch, Across::kTypes));
    }
  }

  bool NearlyFill(size_t lanes) const { return (span_ - lanes) * kLanesForPadding <= span_; }

  // The types at one history also share their columns, which pays for more padding. A block that is
  // `alone` has nothing to be pooled with.
  bool WorthKeeping(std::span<const Entry> block, bool alone, Across across) const {
    const bool one_history =
        std::ranges::all_of(block, [&](const Entry& e) { return e.label == block[0].label; });
    if (across == Across::kHistories) return !one_history && NearlyFill(block.size());
    return alone || NearlyFill(block.size()) || (one_history && 2 * block.size() > span_);
  }

  // Places the infosets that can keep their parents' lanes, and returns the others.
  std::span<Entry> KeepLanes(std::span<Entry> stretch, Across across) {
    size_t pooled = 0;
    for (std::span rest = stretch; !rest.empty();) {
      std::span family = TakeAlike(rest, [&](const Entry& entry) { return VectorOf(entry); });
      std::ranges::sort(family, {}, [](const Entry& e) { return std::tie(e.elders, e.parent); });
      // No sibling is placed before an elder that is pooled.
      for (bool keeping = true; !family.empty();) {
        const std::span block = TakeAlike(family, [](const Entry& entry) { return entry.elders; });
        keeping = keeping && WorthKeeping(block, block.size() == stretch.size(), across);
        if (!keeping) {
          for (const Entry& entry : block) stretch[pooled++] = entry;
          continue;
        }
        OpenBlock(VectorOf(block[0]));
        for (const Entry& entry : block) Place(entry, entry.parent - VectorOf(entry));
        LastParents()[1] = kWholeVector;
      }
    }
    std::ranges::sort(stretch.first(pooled), {},
                      [](const Entry& e) { return std::tie(e.elders, e.label, e.parent); });
    return stretch.first(pooled);
  }

  // Gives each history a lane, and each of its types a block, while the histories fill a vector.
  // Returns the others, by parent.
  std::span<Entry> PoolHistories(std::span<Entry> rest) {
    std::ranges::sort(rest, {},
                      [](const Entry& e) { return std::tie(e.label, e.parent, e.elders); });
    while (true) {
      std::span after = rest;
      std::map<Offset, Index> latest;  // By parent: a block that no later child may come before.
      Index lanes = 0;
      for (; lanes < span_ && !after.empty(); ++lanes) {
        for (Index next = 0; Entry & entry : TakeAlike(after, LabelOf)) {
          entry.block = latest[entry.parent] = std::max(next, latest[entry.parent]);
          entry.lane = lanes;
          next = entry.block + 1;
        }
      }
      if (!NearlyFill(lanes)) break;
      std::span taken(rest.data(), after.data());
      rest = after;
      std::ranges::sort(taken, {}, &Entry::block);
      while (!taken.empty()) {
        OpenBlock(taken[0].parent);
        for (const Entry& entry : TakeAlike(taken, [](const Entry& e) { return e.block; })) {
          Place(entry, entry.lane);
          LastParents()[entry.lane] = entry.parent;
        }
      }
    }
    std::ranges::sort(rest, {}, &Entry::parent);
    return rest;
  }

  void Pool(std::span<Entry> entries) {
    for (size_t free = 0; !entries.empty();) {
      const std::span alike = TakeAlike(entries, LabelOf);
      if (alike.size() > free && free * kLanesForPadding <= std::max(span_, alike.size())) free = 0;
      for (const Entry& entry : alike) {
        if (free == 0) {
          OpenBlock(entry.parent);
          free = span_;
        }
        const size_t lane = span_ - free--;
        Place(entry, lane);
        LastParents()[lane] = entry.parent;
        // Every lane of the empty sequence has the plan 1.
        if (entry.parent == 0 && span_ > 1) LastParents()[1] = kWholeVector;
      }
    }
  }

  // Its padding adds 0 to that parent.
  void OpenBlock(Offset parent) {
    ++blocks_;
    ++tree_.stretches.back().blocks;
    tree_.sequences += tree_.stretches.back().actions * layout_.width;
    for (size_t lane = 0; lane < span_; ++lane) {
      tree_.parents.push_back(parent);
      tree_.copies.push_back(0);
    }
  }

  Offset* LastParents() { return &tree_.parents[(blocks_ - 1) * span_]; }

  void Place(const Entry& entry, size_t lane) {
    const Infoset& infoset = side_.infosets[entry.infoset];
    for (Index a = 0; a < infoset.actions; ++a)
      sequences_[infoset.first + a] =
          tree_.sequences - (infoset.actions - a) * layout_.width + lane;
    infosets_[entry.infoset] = (blocks_ - 1) * layout_.width + lane;
    tree_.copies[(blocks_ - 1) * span_ + lane] = side_.copies[entry.infoset];
  }

  const SequenceForm::Side& side_;
  const Layout& layout_;
  size_t span_;
  Across across_;
  TreeLayout& tree_;
  std::vector<Offset>& sequences_;
  std::vector<Offset>& infosets_;
  uint32_t blocks_ = 0;
  std::vector<Entry> entries_;
  std::span<Entry> rest_;  // Below the trunk.
};

// Each tree was arranged as if it were the only one. This puts their arrays end to end.
void JoinTrees(Arrangement& arrangement) {
  Layout& layout = arrangement.layout;
  // An empty array means one that is not kept, so a game without choices gets a vector too.
  layout.by_infoset = layout.width;
  for (size_t i = 0; i < layout.trees.size(); ++i) {
    TreeLayout& tree = layout.trees[i];
    tree.first_sequence = layout.by_sequence;
    tree.first_infoset = layout.by_infoset;
    for (Offset& place : arrangement.sequences[i]) place += tree.first_sequence;
    for (Offset& place : arrangement.infosets[i]) place += tree.first_infoset;
    layout.by_sequence += tree.sequences;
    layout.by_infoset += tree.parents.size() * layout.runs();
  }
}

}  // namespace

size_t CountBlocks(const SequenceForm::Side& side, size_t span) {
  // This many idle lanes of an action cost about as much as a block of two actions does.
  constexpr size_t kIdleActionsInBlock = 16;
  std::vector<Entry> entries = TopDown(side, std::vector<Index>(side.sequences(), 0));
  size_t blocks = 0;
  for (std::span rest(entries); !rest.empty();) {
    const std::span wave = TakeAlike(rest, WaveOf);
    const size_t own = (wave.size() + span - 1) / span;
    const size_t further_actions = side.infosets[wave[0].infoset].actions - 2;
    blocks += own + (own * span - wave.size()) * further_actions / kIdleActionsInBlock;
  }
  return blocks;
}

Regions ArrangeTrees(std::span<const std::vector<Index>> labels, size_t regions, bool large,
                     Arrangement& arrangement) {
  const size_t n = labels.size();
  std::vector<TreeArranger> arrangers;
  arrangers.reserve(n);
  for (size_t i = 0; i < n; ++i) arrangers.emplace_back(i, arrangement);
  std::vector<Branches> branches(regions > 1 ? n : 0);
  InParallel(n, large, [&](size_t i) {
    arrangers[i].AddTrunk(labels[i], regions);
    if (regions > 1) branches[i] = arrangers[i].FindBranches();
  });
  Regions found;
  if (regions > 1) {
    found = AssignRegions(*arrangement.forms[0], std::move(branches), regions);
    InParallel(n, large, [&](size_t i) { arrangers[i].AddRegions(found[i], regions); });
  }
  JoinTrees(arrangement);
  return found;
}

}  // namespace nearnash
