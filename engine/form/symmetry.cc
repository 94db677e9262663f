// Colour refinement. Two infosets stay in one class while their parents are in one class and,
// action by action, they lead to the same multiset of terminal colours and of child classes. A
// terminal's colour is its chance reach, its payoffs and its sequences' classes. Equal sums of
// coefficients would do for a two-player gradient, but not for C0, DPRM+ or three players.
//
// Multisets are compared by 64-bit hashes, and only between infosets whose parents are in one
// class.
#include "engine/form/symmetry.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/hash.h"
#include "engine/base/huge_pages.h"
#include "engine/base/numbering.h"

namespace nearnash {
namespace {

using Side = SequenceForm::Side;

// Each round carries a difference through the whole of one player's tree and across to the others,
// so real games settle in a few. Giving up after this many keeps the time linear for any input.
constexpr int kMostRounds = 48;

// Terminals are coloured so many at a time, so that no hash waits for another.
constexpr size_t kColouredAtOnce = 256;
// New classes come in runs, and a slot takes about this many terminals to arrive from memory.
constexpr size_t kTerminalsAhead = 8;

struct Partition {
  std::vector<Index> class_of;   // By sequence.
  std::vector<Infoset> classes;  // The merged infosets.
};

// [player][sequence]: the sum of the colours of the terminals that it ends.
BySequence<uint64_t> SumColours(const Game& game, const SequenceForm& form,
                                const std::vector<Partition>& partitions) {
  const size_t n = form.players();
  BySequence<uint64_t> sums;
  for (const Side& side : form.sides) sums.push_back(HugeVector<uint64_t>(side.sequences()));
  std::array<uint64_t, kColouredAtOnce> colours;
  for (size_t first = 0; first < form.terminals(); first += colours.size()) {
    const size_t count = std::min(colours.size(), form.terminals() - first);
    const double* reach = &form.reach[first];
    uint64_t of_reach = 0;
    for (size_t k = 0; k < count; ++k) {
      if (k == 0 || reach[k] != reach[k - 1]) of_reach = MixReal(0, reach[k]);
      colours[k] = of_reach;
    }
    for (size_t i = 0; i < form.players(); ++i) {
      const Index* class_of = partitions[i].class_of.data();
      const Index* last = &form.sides[i].last[first];
      const double* payoffs = &game.payoffs[first * n + i];
      for (size_t k = 0; k < count; ++k)
        colours[k] = MixReal(colours[k] + class_of[last[k]], payoffs[k * n]);
    }
    for (size_t i = 0; i < form.players(); ++i) {
      uint64_t* own = sums[i].data();
      const Index* last = &form.sides[i].last[first];
      for (size_t k = 0; k < count; ++k) own[last[k]] += colours[k];
    }
  }
  return sums;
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
  std::vector<uint64_t> class_colours;
  Index sequences = 1;
  for (Index i = 0; i < infosets.size(); ++i) {
    const Infoset& infoset = infosets[i];
    const Index parent = split.class_of[infoset.parent];
    const auto same = [&](Index c) {
      return class_colours[c] == colours[i] && split.classes[c].parent == parent &&
             split.classes[c].actions == infoset.actions;
    };
    const Index number = numbering.Find([&] { return Mix(colours[i], parent); }, same);
    if (number == split.classes.size()) {
      split.classes.push_back({parent, sequences, infoset.actions});
      class_colours.push_back(colours[i]);
      sequences += infoset.actions;
    }
    for (Index a = 0; a < infoset.actions; ++a) {
      split.class_of[infoset.first + a] = split.classes[number].first + a;
    }
  }
  return split;
}

// The coarsest stable partition, or nothing if it merges nothing.
std::vector<Partition> Refine(const Game& game, const SequenceForm& form) {
  std::vector<Partition> partitions;
  size_t infosets = 0;
  for (const Side& side : form.sides) {
    partitions.push_back({.class_of = std::vector<Index>(side.sequences(), 0)});
    infosets += side.infosets.size();
  }
  size_t previous = 0;
  for (int round = 0; round < kMostRounds && infosets > form.players(); ++round) {
    BySequence<uint64_t> below = SumColours(game, form, partitions);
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
void KeepFirst(std::vector<T>& values, size_t count) {
  std::vector<T> kept;
  ReserveHuge(kept, count);
  kept.assign(values.begin(), values.begin() + count);
  values = std::move(kept);
}

// The sequences are merged already. The first member of each class moves to the front.
void MergeTerminals(const Game& game, SequenceForm& form) {
  const size_t n = form.players();
  const size_t terminals = form.terminals();
  // Only the part that is written takes memory.
  ReserveHuge(form.members, terminals);
  for (Side& side : form.sides) ReserveHuge(side.payoffs, terminals);
  Numbering numbering;
  const auto colour_of = [&](size_t z) {
    uint64_t colour = MixReal(0, form.reach[z]);
    for (size_t i = 0; i < n; ++i)
      colour = MixReal(colour + form.sides[i].last[z], game.payoffs[z * n + i]);
    return colour;
  };
  for (size_t z = 0; z < terminals; ++z) {
    const double* payoffs = &game.payoffs[z * n];
    const auto same = [&](Index c) {
      for (size_t i = 0; i < n; ++i) {
        const Side& side = form.sides[i];
        if (side.last[c] != side.last[z] || side.payoffs[c] != payoffs[i]) return false;
      }
      return form.reach[c] == form.reach[z];
    };
    const Index number = numbering.Find([&] { return colour_of(z); }, same);
    if (number < form.members.size()) {
      ++form.members[number];
      continue;
    }
    if (z + kTerminalsAhead < terminals) numbering.Expect(colour_of(z + kTerminalsAhead));
    form.members.push_back(1);
    form.reach[number] = form.reach[z];
    for (size_t i = 0; i < n; ++i) {
      form.sides[i].last[number] = form.sides[i].last[z];
      form.sides[i].payoffs.push_back(payoffs[i]);
    }
  }
  numbering = Numbering();
  const size_t classes = form.members.size();
  KeepFirst(form.members, classes);
  KeepFirst(form.reach, classes);
  for (Side& side : form.sides) {
    KeepFirst(side.last, classes);
    KeepFirst(side.payoffs, classes);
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

bool MergeSymmetries(const Game& game, SequenceForm& form) {
  std::vector<Partition> partitions = Refine(game, form);
  if (partitions.empty()) return false;
  for (size_t i = 0; i < form.players(); ++i)
    MergeSequences(form.sides[i], std::move(partitions[i]));
  MergeTerminals(game, form);
  return true;
}

}  // namespace nearnash
