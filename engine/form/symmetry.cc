// Colour refinement. Two infosets stay in one class while their parents are in one class and,
// action by action, they lead to the same multiset of terminal colours and of child classes. A
// terminal's colour is its chance reach, its payoffs and its sequences' classes. Equal sums of
// coefficients would do for a two-player gradient, but not for C0, DPRM+ or three players.
//
// Multisets are compared by 64-bit hashes, and only between infosets whose parents are in one
// class.
#include "engine/form/symmetry.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/base/hash.h"

namespace nearnash {
namespace {

using Side = SequenceForm::Side;

// Each round carries a difference through the whole of one player's tree and across to the others,
// so real games settle in a few. Giving up after this many keeps the time linear for any input.
constexpr int kMostRounds = 48;

// Numbers the distinct items in order of first appearance.
class Numbering {
 public:
  explicit Numbering(size_t items) : slots_(std::bit_ceil(items + items / 2 + 1), kFree) {}

  template <class Same>
  Index Find(Index item, uint64_t hash, Same&& same) {
    for (size_t at = hash;; ++at) {
      Index& slot = slots_[at & (slots_.size() - 1)];
      if (slot == kFree) {
        slot = static_cast<Index>(firsts_.size());
        firsts_.push_back(item);
        return slot;
      }
      if (same(firsts_[slot])) return slot;
    }
  }

  const std::vector<Index>& firsts() const { return firsts_; }

 private:
  static constexpr Index kFree = ~Index{0};
  std::vector<Index> slots_;
  std::vector<Index> firsts_;
};

struct Partition {
  std::vector<Index> class_of;   // By sequence.
  std::vector<Infoset> classes;  // The merged infosets.
};

uint64_t Colour(const SequenceForm& form, const std::vector<Partition>& partitions, size_t z) {
  uint64_t colour = MixReal(0, form.reach[z]);
  for (size_t i = 0; i < form.players(); ++i) {
    const Side& side = form.sides[i];
    colour = MixReal(colour + partitions[i].class_of[side.last[z]], side.payoffs[z]);
  }
  return colour;
}

// `below` arrives as the sum of the terminal colours at each sequence.
Partition Split(const Side& side, const Partition& old, std::vector<uint64_t>& below) {
  const std::vector<Infoset>& infosets = side.infosets;
  std::vector<uint64_t> colours(infosets.size());
  for (size_t i = infosets.size(); i-- > 0;) {
    uint64_t colour = old.class_of[infosets[i].first];
    for (Index a = 0; a < infosets[i].actions; ++a)
      colour = Mix(colour, below[infosets[i].first + a]);
    colours[i] = colour;
    below[infosets[i].parent] += colour;
  }

  Partition split{.class_of = std::vector<Index>(side.sequences(), 0)};
  Numbering numbering(infosets.size());
  Index sequences = 1;
  for (Index i = 0; i < infosets.size(); ++i) {
    const Infoset& infoset = infosets[i];
    const Index parent = split.class_of[infoset.parent];
    const Index number = numbering.Find(i, Mix(colours[i], parent), [&](Index other) {
      return colours[other] == colours[i] && infosets[other].actions == infoset.actions &&
             split.class_of[infosets[other].parent] == parent;
    });
    if (number == split.classes.size()) {
      split.classes.push_back({parent, sequences, infoset.actions});
      sequences += infoset.actions;
    }
    for (Index a = 0; a < infoset.actions; ++a) {
      split.class_of[infoset.first + a] = split.classes[number].first + a;
    }
  }
  return split;
}

// The coarsest stable partition, or nothing if it merges nothing.
std::vector<Partition> Refine(const SequenceForm& form) {
  std::vector<Partition> partitions;
  size_t infosets = 0;
  for (const Side& side : form.sides) {
    partitions.push_back({.class_of = std::vector<Index>(side.sequences(), 0)});
    infosets += side.infosets.size();
  }
  size_t previous = 0;
  for (int round = 0; round < kMostRounds && infosets > form.players(); ++round) {
    std::vector<std::vector<uint64_t>> below;
    for (const Side& side : form.sides) below.emplace_back(side.sequences(), 0);
    for (size_t z = 0; z < form.terminals(); ++z) {
      const uint64_t colour = Colour(form, partitions, z);
      for (size_t i = 0; i < form.players(); ++i) below[i][form.sides[i].last[z]] += colour;
    }
    size_t classes = 0;
    for (size_t i = 0; i < form.players(); ++i) {
      partitions[i] = Split(form.sides[i], partitions[i], below[i]);
      classes += partitions[i].classes.size();
    }
    if (classes == infosets) break;
    if (classes == std::exchange(previous, classes)) return partitions;
  }
  return {};
}

template <class T>
void Keep(std::vector<T>& values, const std::vector<Index>& kept) {
  std::vector<T> smaller(kept.size());
  std::ranges::transform(kept, smaller.begin(), [&](Index z) { return values[z]; });
  values = std::move(smaller);
}

void MergeTerminals(SequenceForm& form, const std::vector<Partition>& partitions) {
  Numbering numbering(form.terminals());
  std::vector<Index> members;
  for (Index z = 0; z < form.terminals(); ++z) {
    const Index number = numbering.Find(z, Colour(form, partitions, z), [&](Index other) {
      for (size_t i = 0; i < form.players(); ++i) {
        const Side& side = form.sides[i];
        const std::vector<Index>& class_of = partitions[i].class_of;
        if (side.payoffs[other] != side.payoffs[z] ||
            class_of[side.last[other]] != class_of[side.last[z]]) {
          return false;
        }
      }
      return form.reach[other] == form.reach[z];
    });
    if (number == members.size()) members.push_back(0);
    ++members[number];
  }
  form.members = std::move(members);
  Keep(form.reach, numbering.firsts());
  for (Side& side : form.sides) {
    Keep(side.last, numbering.firsts());
    Keep(side.payoffs, numbering.firsts());
  }
}

void MergeSequences(Side& side, Partition partition) {
  for (Index& s : side.last) s = partition.class_of[s];
  for (Index& s : side.class_of) s = partition.class_of[s];
  side.counts.assign(std::ranges::max(partition.class_of) + 1, 0);
  for (const Index s : partition.class_of) ++side.counts[s];
  side.infosets = std::move(partition.classes);
  side.copies.clear();
  for (const Infoset& infoset : side.infosets) {
    side.copies.push_back(side.counts[infoset.first] / side.counts[infoset.parent]);
  }
}

}  // namespace

void MergeSymmetries(SequenceForm& form) {
  std::vector<Partition> partitions = Refine(form);
  if (partitions.empty()) return;
  MergeTerminals(form, partitions);
  for (size_t i = 0; i < form.players(); ++i)
    MergeSequences(form.sides[i], std::move(partitions[i]));
}

}  // namespace nearnash
