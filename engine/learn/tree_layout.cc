#include "engine/learn/tree_layout.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace nearnash {
namespace {

// A wave is cut into stretches of about this many doubles, for threads to share.
constexpr size_t kStretchDoubles = 4096;

// The order of the bottom-up pass. It decides the order in which values are added to a parent, so
// it must depend on the form alone.
struct Entry {
  Index height;
  bool top;
  Index actions;
  Index parent;
  Index infoset;
  Index elders = 0;  // Siblings before it in its stretch.

  auto wave() const { return std::tie(height, top, actions); }
  auto operator<=>(const Entry&) const = default;  // NOLINT(modernize-use-nullptr)
};

std::vector<Entry> BottomUp(const SequenceForm::Side& side) {
  std::vector<Index> heights(side.sequences(), 0);
  std::vector<Entry> entries(side.infosets.size());
  for (auto i = static_cast<Index>(entries.size()); i-- > 0;) {
    const Infoset& infoset = side.infosets[i];
    const auto own = heights.begin() + infoset.first;
    const Index height = *std::max_element(own, own + infoset.actions);
    heights[infoset.parent] = std::max(heights[infoset.parent], height + 1);
    entries[i] = {height, infoset.parent == 0, infoset.actions, infoset.parent, i};
  }
  std::ranges::sort(entries);
  return entries;
}

// Siblings stay in one stretch, so that no two threads add to one parent.
std::span<Entry> FirstStretch(std::span<Entry> entries, size_t runs) {
  const size_t enough = kStretchDoubles / (entries[0].actions * runs);
  size_t size = 1;
  while (size < entries.size() && entries[size].wave() == entries[0].wave() &&
         (size < enough || (!entries[0].top && entries[size].parent == entries[size - 1].parent))) {
    ++size;
  }
  return entries.first(size);
}

// Puts every parent's first child before any second one, and so on. An addition to a parent then
// need not wait for the one just before it, and each parent's additions keep their order.
void SeparateSiblings(std::span<Entry> stretch) {
  for (size_t e = 1; e < stretch.size(); ++e) {
    if (stretch[e].parent == stretch[e - 1].parent) stretch[e].elders = stretch[e - 1].elders + 1;
  }
  std::ranges::stable_sort(stretch, {}, &Entry::elders);
}

}  // namespace

size_t CountBlocks(const SequenceForm::Side& side, size_t span) {
  const std::vector<Entry> entries = BottomUp(side);
  size_t blocks = 0;
  for (size_t e = 0, in_wave = 0; e < entries.size(); ++e) {
    if (e > 0 && entries[e].wave() != entries[e - 1].wave()) in_wave = 0;
    if (in_wave++ % span == 0) ++blocks;
  }
  return blocks;
}

void ArrangeTree(const SequenceForm::Side& side, Arrangement& arrangement) {
  Layout& layout = arrangement.layout;
  const size_t span = layout.span();
  TreeLayout& tree = layout.trees.emplace_back();
  tree.first_sequence = layout.by_sequence;
  tree.first_infoset = layout.by_infoset;
  tree.sequences = layout.width;  // The empty sequence has a vector to itself.
  auto& sequences = arrangement.sequences.emplace_back(side.sequences(), tree.first_sequence);
  auto& infosets = arrangement.infosets.emplace_back(side.infosets.size());

  std::vector<Entry> entries = BottomUp(side);
  uint32_t blocks = 0;
  for (size_t first = 0; first < entries.size();) {
    const std::span stretch = FirstStretch(std::span(entries).subspan(first), layout.runs());
    if (first == 0 || entries[first].wave() != entries[first - 1].wave()) {
      tree.waves.push_back(tree.stretches.size());
    }
    first += stretch.size();
    tree.stretches.push_back({stretch[0].actions, static_cast<uint32_t>(stretch.size()), blocks,
                              static_cast<Offset>(tree.sequences), stretch[0].top});
    SeparateSiblings(stretch);
    for (size_t e = 0; e < stretch.size(); ++e) {
      const Entry& entry = stretch[e];
      const size_t lane = e % span;
      if (lane == 0) {
        ++blocks;
        tree.sequences += entry.actions * layout.width;
        tree.parents.resize(blocks * span, 0);
        tree.copies.resize(blocks * span, 0);
      }
      for (Index a = 0; a < entry.actions; ++a) {
        sequences[side.infosets[entry.infoset].first + a] =
            tree.first_sequence + tree.sequences - (entry.actions - a) * layout.width + lane;
      }
      infosets[entry.infoset] = tree.first_infoset + (blocks - 1) * layout.width + lane;
      tree.parents[(blocks - 1) * span + lane] = entry.parent;
      tree.copies[(blocks - 1) * span + lane] = side.copies[entry.infoset];
    }
  }
  tree.waves.push_back(tree.stretches.size());
  for (Offset& parent : tree.parents) parent = sequences[parent] - tree.first_sequence;

  layout.by_sequence += tree.sequences;
  layout.by_infoset += blocks * layout.width;
}

}  // namespace nearnash
