#include "engine/holdem/runouts.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <map>

#include "nearnash/error.h"

namespace nearnash::holdem {
namespace {

using ByHand = std::array<uint16_t, kHands>;

// The lowest of the cards or hands that are alike stands for them all.
template <class CardOrHand>
CardOrHand Lowest(CardOrHand given, std::span<const Renaming> renamings) {
  CardOrHand lowest = given;
  for (const Renaming& rename : renamings) lowest = std::min(lowest, rename(given));
  return lowest;
}

CardSet BoardOf(const Spot& spot, const Runout& runout) {
  return SetOf(spot.board) | SetOf(runout.dealt);
}

std::vector<CardSet> LowestHands(const Range& range, SuitGroup suits) {
  const std::vector<Renaming> renamings = RenamingsIn(suits);
  std::vector<CardSet> hands;
  for (const Hand hand : range.hands) {
    if (Lowest(hand, renamings) == hand) hands.push_back(hand.set());
  }
  return hands;
}

// `fill` where the player lacks the hand, and otherwise number(member's position).
template <class Number>
ByHand Tabulate(const Hands& hands, size_t fill, const Number& number) {
  ByHand table;
  table.fill(static_cast<uint16_t>(fill));
  for (size_t m = 0; m < hands.members.size(); ++m) {
    table[Hand{hands.members[m].high, hands.members[m].low}.index()] = number(m);
  }
  return table;
}

ByHand SlotsByHand(const Hands& hands) {
  return Tabulate(hands, hands.slots, [&](size_t m) { return hands.members[m].slot; });
}

// Sets the members, tiers and slots.
void RankHands(const Spot& spot, Runout& runout) {
  struct Entry {
    uint64_t order;
    uint16_t player, position;
    uint32_t strength() const { return order >> 32; }
  };
  // Neighbours that share a card wait for each other in a sweep, so ties are scattered. The step is
  // near the golden section of the hands, and has no factor in common with their number.
  constexpr uint64_t kScatter = 821;
  const CardSet board = BoardOf(spot, runout);
  const std::vector<Renaming> renamings = RenamingsIn(runout.suits);
  std::vector<Entry> entries;
  for (size_t p = 0; p < spot.players(); ++p) {
    const size_t first = entries.size();
    for (size_t h = 0; h < spot.ranges[p].size(); ++h) {
      const Hand hand = spot.ranges[p].hands[h];
      if ((hand.set() & board) != 0) continue;
      const uint64_t strength = runout.street == kRiver ? Strength(board | hand.set()) : 0;
      const uint64_t slot = Lowest(hand, renamings).index() * kScatter % kHands * kMaxSeats + p;
      entries.push_back({strength << 32 | slot << 16 | hand.index(), static_cast<uint16_t>(p),
                         static_cast<uint16_t>(h)});
    }
    runout.hands[p].members.reserve(entries.size() - first);
    runout.slots[p].hands.resize(runout.hands[p].slots);
    runout.slots[p].sizes.resize(runout.hands[p].slots);
  }
  std::ranges::sort(entries, {}, &Entry::order);

  const auto end_tier = [&] {
    for (size_t p = 0; p < spot.players(); ++p) {
      runout.hands[p].tier_ends.push_back(runout.hands[p].members.size());
    }
  };
  std::array<uint16_t, kMaxSeats> used{};
  unsigned in_tier = 0;  // A bit for each player.
  for (size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    unsigned players = 0;
    for (; end < entries.size() && entries[end].strength() == entries[begin].strength(); ++end) {
      players |= 1U << entries[end].player;
    }
    if (in_tier != 0 && !std::has_single_bit(in_tier | players)) end_tier();
    in_tier = players;
    for (size_t e = begin; e < end; ++e) {
      const auto [order, p, position] = entries[e];
      if (e == begin || order >> 16 != entries[e - 1].order >> 16) {
        runout.slots[p].hands[used[p]++] = position;
      }
      const auto slot = static_cast<uint16_t>(used[p] - 1);
      const Hand hand = spot.ranges[p].hands[position];
      runout.hands[p].members.push_back({slot, hand.high, hand.low});
      ++runout.slots[p].sizes[slot];
    }
  }
  end_tier();
}

void ListQueries(Hands& own, const Hands& opponent) {
  const ByHand twins = SlotsByHand(opponent);
  own.queries.reserve(own.slots);
  own.query_ends.reserve(own.tier_ends.size());
  size_t m = 0;
  for (const size_t end : own.tier_ends) {
    for (; m < end; ++m) {
      const auto [slot, high, low] = own.members[m];
      if (slot == own.queries.size())
        own.queries.push_back({twins[Hand{high, low}.index()], high, low});
    }
    own.query_ends.push_back(own.queries.size());
  }
  own.queries.resize(own.slots, {static_cast<uint16_t>(opponent.slots), 0, 0});
  own.query_ends.back() = own.slots;
}

void ListNeighbours(Hands& own, const Hands& next, const Hands& last) {
  own.neighbours.reserve(2 * own.members.size());
  for (size_t card = 0; card <= kDeck; ++card) {
    own.neighbour_starts.push_back(own.neighbours.size());
    for (size_t m = 0; m < own.members.size(); ++m) {
      const auto [slot, high, low] = own.members[m];
      if (high == card || low == card) {
        own.neighbours.push_back({static_cast<uint16_t>(m), high == card ? low : high});
      }
    }
  }
  const ByHand nexts = Tabulate(next, next.members.size(), std::identity());
  const ByHand lasts = Tabulate(last, last.members.size(), std::identity());
  own.triangle_starts.push_back(0);
  for (const auto [slot, high, low] : own.members) {
    own.twins.push_back({nexts[Hand{high, low}.index()], lasts[Hand{high, low}.index()]});
    for (Card c = 0; c < kCards; ++c) {
      if (c == high || c == low) continue;
      for (const auto& [a, b] : {std::pair(high, low), std::pair(low, high)}) {
        const uint16_t i = nexts[MakeHand(a, c).index()], j = lasts[MakeHand(b, c).index()];
        if (i < next.members.size() && j < last.members.size()) own.triangles.push_back({i, j});
      }
    }
    own.triangle_starts.push_back(own.triangles.size());
  }
  own.triangles.shrink_to_fit();
}

}  // namespace

std::vector<Runout> OutlineRunouts(const Spot& spot, SuitGroup suits) {
  std::vector<Runout> runouts = {{.street = spot.first_street(), .suits = suits}};
  for (size_t r = 0; runouts[r].street < kRiver; ++r) {
    const Runout parent = runouts[r];
    const std::vector<Renaming> renamings = RenamingsIn(parent.suits);
    const auto unseen = static_cast<double>(kCards - parent.street - 2 * spot.players());
    std::array<int, kCards> alike{};
    for (Card card = 0; card < kCards; ++card) ++alike[Lowest(card, renamings)];
    runouts[r].first_child = runouts.size();
    for (Card card = 0; card < kCards; ++card) {
      if (alike[card] == 0 || (BoardOf(spot, parent) & SetOf(card)) != 0) continue;
      runouts.push_back({.dealt = parent.dealt,
                         .street = parent.street + 1,
                         .suits = Fixing(parent.suits, card),
                         .step_chance = alike[card] / unseen,
                         .chance = parent.chance * alike[card] / unseen});
      runouts.back().dealt.push_back(card);
      ++runouts[r].children;
    }
  }
  for (size_t p = 0; p < spot.players(); ++p) {
    std::map<SuitGroup, std::vector<CardSet>> lowest;
    for (Runout& runout : runouts) {
      const auto [known, is_new] = lowest.try_emplace(runout.suits);
      if (is_new) known->second = LowestHands(spot.ranges[p], runout.suits);
      const CardSet dealt = SetOf(runout.dealt);
      runout.hands[p].slots = WholeBlocks(
          std::ranges::count_if(known->second, [&](CardSet hand) { return (hand & dealt) == 0; }));
    }
  }
  return runouts;
}

void CompleteRunouts(const Spot& spot, std::vector<Runout>& runouts) {
  const auto complete = [&](size_t r) {
    RankHands(spot, runouts[r]);
    auto& hands = runouts[r].hands;
    for (size_t p = 0; p < spot.players(); ++p) {
      if (spot.players() == 2) {
        ListQueries(hands[p], hands[1 - p]);
      } else {
        ListNeighbours(hands[p], hands[(p + 1) % 3], hands[(p + 2) % 3]);
      }
    }
  };
  // Isolated, so that a cancellation elsewhere cannot leave it half done.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(size_t{0}, runouts.size(), complete, context);
  });
  for (const Runout& parent : runouts) {
    for (size_t p = 0; p < spot.players() && parent.children > 0; ++p) {
      const ByHand slots = SlotsByHand(parent.hands[p]);
      for (Runout& child : std::span(runouts).subspan(parent.first_child, parent.children)) {
        child.slots[p].parents.resize(child.hands[p].slots);
        for (const auto [slot, high, low] : child.hands[p].members) {
          child.slots[p].parents[slot] = slots[Hand{high, low}.index()];
        }
      }
    }
  }
}

uint64_t CompletedBytes(const Spot& spot, std::span<const Runout> runouts) {
  constexpr uint64_t kHeadsUpBytes =
      16;  // For a member, its slot, its query and its share of tiers.
  // With twins, neighbours, and a triangle for each other card, both ways round.
  constexpr uint64_t kThreeWayBytes = 32 + 2 * kCards * sizeof(std::array<uint16_t, 2>);
  constexpr uint64_t kAllocationsBytes = 1024;
  uint64_t each = sizeof(Runout) + kAllocationsBytes;
  for (const Range& range : spot.ranges) {
    each += range.size() * (spot.players() == 2 ? kHeadsUpBytes : kThreeWayBytes);
  }
  return each * runouts.size();
}

std::vector<size_t> Sighting::SlotsOf(const Spot& spot, size_t player) const {
  const ByHand by_hand = SlotsByHand(runout->hands[player]);
  std::vector<size_t> slots;
  for (const Hand hand : spot.ranges[player].hands) {
    const size_t slot = by_hand[rename(hand).index()];
    slots.push_back(slot == runout->hands[player].slots ? kBlocked : slot);
  }
  return slots;
}

Sighting FindRunout(const Spot& spot, std::span<const Runout> runouts, const Place& place) {
  if (place.node >= spot.tree.nodes.size() ||
      spot.tree.nodes[place.node].street != spot.board.size() + place.dealt.size()) {
    throw InputError("that point of play is not in the spot");
  }
  Sighting found{runouts.data()};
  for (const Card dealt : place.dealt) {
    if (dealt >= kCards) throw InputError("each card that has been dealt must be named");
    const Card card = found.rename(dealt);
    const Renaming lowering = std::ranges::min(RenamingsIn(found.runout->suits), {},
                                               [&](Renaming rename) { return rename(card); });
    for (uint8_t& suit : found.rename.suits) suit = lowering.suits[suit];
    const auto children = runouts.subspan(found.runout->first_child, found.runout->children);
    const auto child = std::ranges::find(children, lowering(card),
                                         [](const Runout& runout) { return runout.dealt.back(); });
    if (child == children.end()) throw InputError(CardName(dealt) + " is on the board already");
    found.runout = &*child;
  }
  return found;
}

}  // namespace nearnash::holdem
