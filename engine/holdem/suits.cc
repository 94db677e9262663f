#include "engine/holdem/suits.h"

#include <algorithm>

namespace nearnash::holdem {
namespace {

constexpr size_t kRenamings = 24;
constexpr SuitGroup kEveryRenaming = (SuitGroup{1} << kRenamings) - 1;

const std::array<Renaming, kRenamings>& AllRenamings() {
  static const auto all = [] {
    std::array<Renaming, kRenamings> renamings;
    Renaming next;
    for (Renaming& renaming : renamings) {
      renaming = next;
      std::ranges::next_permutation(next.suits);
    }
    return renamings;
  }();
  return all;
}

template <class Test>
SuitGroup ThoseThat(SuitGroup group, const Test& test) {
  SuitGroup passed = 0;
  for (size_t i = 0; i < kRenamings; ++i) {
    if ((group >> i & 1) != 0 && test(AllRenamings()[i])) passed |= SuitGroup{1} << i;
  }
  return passed;
}

// Where the range has the renamed hand, or else its size.
size_t ImageOf(const Range& range, size_t h, Renaming rename) {
  const Hand image = rename(range.hands[h]);
  const auto found = std::ranges::lower_bound(range.hands, image);
  return found != range.hands.end() && *found == image ? found - range.hands.begin() : range.size();
}

// Hands whose image has an `ignored` card do not count.
bool KeepsRange(const Range& range, Renaming rename, CardSet ignored = 0) {
  for (size_t h = 0; h < range.size(); ++h) {
    const Hand renamed = rename(range.hands[h]);
    if (((SetOf(renamed.high) | SetOf(renamed.low)) & ignored) != 0) continue;
    const size_t image = ImageOf(range, h, rename);
    if (image == range.size() || range.weights[image] != range.weights[h]) return false;
  }
  return true;
}

bool KeepsLock(const Spot& spot, const Lock& lock, Renaming rename) {
  std::vector<Card> dealt = lock.place.dealt;
  for (Card& card : dealt) card = card == kAnyCard ? card : rename(card);
  const Lock* other = spot.FindLock(lock.place.node, dealt);
  if (other == nullptr || other->place.dealt != dealt) return false;
  const Range& range = spot.ranges[spot.tree.nodes[lock.place.node].player];
  for (size_t h = 0; h < range.size(); ++h) {
    const size_t image = ImageOf(range, h, rename);
    for (size_t row = 0; row < lock.probabilities.size(); row += range.size()) {
      if (lock.probabilities[row + h] != other->probabilities[row + image]) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Renaming> RenamingsIn(SuitGroup group) {
  std::vector<Renaming> renamings;
  for (size_t i = 0; i < kRenamings; ++i) {
    if ((group >> i & 1) != 0) renamings.push_back(AllRenamings()[i]);
  }
  return renamings;
}

bool IsGroup(SuitGroup set) {
  const std::vector<Renaming> members = RenamingsIn(set);
  const auto stays_within = [&](Renaming first) {
    return std::ranges::all_of(members, [&](Renaming product) {
      for (uint8_t& suit : product.suits) suit = first.suits[suit];
      return std::ranges::find(members, product.suits, &Renaming::suits) != members.end();
    });
  };
  return set != 0 && ThoseThat(set, stays_within) == set;
}

SuitGroup Fixing(SuitGroup group, Card card) {
  return ThoseThat(group, [&](Renaming rename) { return rename(card) == card; });
}

SuitGroup SymmetriesOfRanges(const Spot& spot) {
  const CardSet board = SetOf(spot.board);
  return ThoseThat(kEveryRenaming, [&](Renaming rename) {
    return std::ranges::all_of(spot.board,
                               [&](Card c) { return (board & SetOf(rename(c))) != 0; }) &&
           std::ranges::all_of(spot.ranges, [&](const Range& r) { return KeepsRange(r, rename); });
  });
}

SuitGroup Symmetries(const Spot& spot) {
  return ThoseThat(SymmetriesOfRanges(spot), [&](Renaming rename) {
    return std::ranges::all_of(spot.locks,
                               [&](const Lock& lock) { return KeepsLock(spot, lock, rename); });
  });
}

bool RangesIgnoreSuits(const Spot& spot) {
  const CardSet board = SetOf(spot.board);
  return std::ranges::all_of(AllRenamings(), [&](Renaming rename) {
    return std::ranges::all_of(spot.ranges,
                               [&](const Range& r) { return KeepsRange(r, rename, board); });
  });
}

}  // namespace nearnash::holdem
