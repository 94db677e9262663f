#include "engine/run/tree_layout.h"

#include <algorithm>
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

  auto wave() const { return std::tie(height, top, actions); }
  auto operator<=>(const Entry&) const = default;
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

  const std::vector<Entry> entries = BottomUp(side);
  uint32_t blocks = 0;
  for (size_t e = 0; e < entries.size(); ++e) {
    const Entry& entry = entries[e];
    const bool new_wave = e == 0 || entry.wave() != entries[e - 1].wave();
    if (new_wave) tree.waves.push_back(tree.stretches.size());
    if (new_wave || (tree.sequences - tree.stretches.back().sequence >= kStretchDoubles &&
                     (entry.top || entry.parent != entries[e - 1].parent))) {
      tree.stretches.push_back(
          {entry.actions, 0, blocks, static_cast<Offset>(tree.sequences), entry.top});
    }
    const size_t lane = tree.stretches.back().infosets++ % span;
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
  tree.waves.push_back(tree.stretches.size());
  for (Offset& parent : tree.parents) parent = sequences[parent] - tree.first_sequence;

  layout.by_sequence += tree.sequences;
  layout.by_infoset += blocks * layout.width;
}

}  // namespace nearnash
