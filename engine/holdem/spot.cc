#include "engine/holdem/spot.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "engine/base/hash.h"
#include "nearnash/error.h"

namespace nearnash::holdem {
namespace {

// Whether the ranges from `player` on can each be given a hand without the cards `used`.
bool CanDeal(std::span<const Range> ranges, size_t player, CardSet used) {
  if (player == ranges.size()) return true;
  return std::ranges::any_of(ranges[player].hands, [&](Hand hand) {
    return (hand.set() & used) == 0 && CanDeal(ranges, player + 1, used | hand.set());
  });
}

void CheckSetup(const Setup& setup) {
  const size_t n = setup.players();
  if (setup.first_street() < kFlop || setup.first_street() > kRiver) {
    throw InputError("a board has three to five cards");
  }
  if (n < 2 || n > kMaxSeats || setup.ranges.size() != n) {
    throw InputError("a spot has two or three players, each with a stack and a range");
  }
  if (n == 3 && setup.first_street() == kFlop) {
    throw InputError("a spot with three players starts from the turn or the river");
  }
  if (std::ranges::count_if(setup.stacks, [](double stack) { return stack > 0; }) < 2) {
    throw InputError("at least two players must have chips to bet");
  }
  if (n + setup.other_stacks.size() > kMaxEntrants) {
    throw InputError(fmt::format("a tournament may have at most {} players left", kMaxEntrants));
  }
  if (!CanDeal(setup.ranges, 0, 0)) {
    throw InputError("the ranges allow no deal: their hands always share a card");
  }
}

}  // namespace

bool Lock::Covers(uint32_t node, std::span<const Card> dealt) const {
  return node == place.node &&
         std::equal(dealt.begin(), dealt.end(), place.dealt.begin(), place.dealt.end(),
                    [](Card a, Card b) { return a == b || a == kAnyCard || b == kAnyCard; });
}

const Lock* Spot::FindLock(uint32_t node, std::span<const Card> dealt) const {
  const auto found =
      std::ranges::find_if(locks, [&](const Lock& lock) { return lock.Covers(node, dealt); });
  return found == locks.end() ? nullptr : &*found;
}

Spot MakeSpot(Setup setup) {
  CheckSetup(setup);
  Tree tree = BuildTree(setup);
  // Below this share of the first prize, a pot's worth is rounding error.
  constexpr double kLeastWorth = 1e-12;
  for (size_t i = 0; i < tree.players && !setup.prizes.empty(); ++i) {
    if (tree.pots[i] <= kLeastWorth * setup.prizes[0]) {
      throw InputError(
          fmt::format("with these prizes the pot is worth nothing to player {}", i + 1));
    }
  }
  return {std::move(setup), std::move(tree), {}};
}

std::vector<double> DealWeights(std::span<const Range> ranges, size_t player) {
  // The last range's weight on the hands that miss some cards is its total, less that on the hands
  // with each card, plus that on the hands with two of them.
  const size_t n = ranges.size();
  const Range& own = ranges[player];
  const Range& next = ranges[(player + 1) % n];
  const Range& last = ranges[(player + n - 1) % n];
  double total = 0;
  std::array<double, kCards> with_card{};
  HandWeights with_both{};
  for (size_t h = 0; h < last.size(); ++h) {
    total += last.weights[h];
    with_card[last.hands[h].high] += last.weights[h];
    with_card[last.hands[h].low] += last.weights[h];
    with_both[last.hands[h].index()] = last.weights[h];
  }
  const auto meeting = [&](Hand hand) {
    return with_card[hand.high] + with_card[hand.low] - with_both[hand.index()];
  };
  std::vector<double> sums(own.size());
  for (size_t g = 0; g < own.size(); ++g) {
    const Hand first = own.hands[g];
    const double missing_first = total - meeting(first);
    double others = n == 2 ? missing_first : 0;
    for (size_t h = 0; n == 3 && h < next.size(); ++h) {
      const Hand second = next.hands[h];
      if ((first.set() & second.set()) != 0) continue;
      double missing_both = missing_first - meeting(second);
      for (const Card a : {first.high, first.low}) {
        for (const Card b : {second.high, second.low}) {
          missing_both += with_both[MakeHand(a, b).index()];
        }
      }
      others += next.weights[h] * missing_both;
    }
    sums[g] = own.weights[g] * std::max(others, 0.0);
  }
  return sums;
}

double DealWeight(std::span<const Range> ranges) {
  const std::vector<double> sums = DealWeights(ranges, 0);
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

uint64_t Fingerprint(const Spot& spot) {
  uint64_t hash = Mix(spot.players(), SetOf(spot.board));
  for (const Range& range : spot.ranges) {
    hash = Mix(hash, range.size());
    for (size_t h = 0; h < range.size(); ++h) {
      hash = MixReal(Mix(hash, range.hands[h].index()), range.weights[h]);
    }
  }
  for (const TreeNode& node : spot.tree.nodes) {
    hash = Mix(Mix(Mix(hash, node.kind), node.player), node.end);
  }
  for (const double payoff : spot.tree.payoffs) hash = MixReal(hash, payoff);
  for (const double offset : spot.tree.offsets) hash = MixReal(hash, offset);
  return hash;
}

uint64_t FingerprintWithLocks(const Spot& spot) {
  uint64_t hash = Fingerprint(spot);
  for (const Lock& lock : spot.locks) {
    hash = Mix(hash, lock.place.node);
    for (const Card card : lock.place.dealt) hash = Mix(hash, card);
    for (const double probability : lock.probabilities) hash = MixReal(hash, probability);
  }
  return hash;
}

}  // namespace nearnash::holdem
