#include "engine/holdem/flops.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "engine/base/hash.h"

namespace nearnash::holdem {
namespace {

using FlopCards = std::array<Card, 3>;

// The greatest of the flops that renaming its suits gives.
FlopCards WithStandardSuits(const FlopCards& flop) {
  FlopCards best{};
  std::array<int, kSuits> suits = {0, 1, 2, 3};
  do {
    FlopCards renamed = flop;
    for (Card& card : renamed) card = MakeCard(RankOf(card), suits[SuitOf(card)]);
    std::ranges::sort(renamed, std::greater());
    best = std::max(best, renamed);
  } while (std::ranges::next_permutation(suits).found);
  return best;
}

std::vector<Flop> DistinctFlops() {
  std::map<FlopCards, int> weights;
  for (Card a = 0; a < kCards; ++a) {
    for (Card b = 0; b < a; ++b) {
      for (Card c = 0; c < b; ++c) ++weights[WithStandardSuits({a, b, c})];
    }
  }
  std::vector<Flop> flops;
  flops.reserve(weights.size());
  for (const auto& [cards, weight] : weights) flops.push_back({cards, weight});
  std::ranges::sort(flops, std::greater(), [](const Flop& flop) {
    const auto [a, b, c] = flop.cards;
    return std::tuple(std::set{RankOf(a), RankOf(b), RankOf(c)}.size(),
                      std::set{SuitOf(a), SuitOf(b), SuitOf(c)}.size(), RankOf(a), RankOf(b),
                      RankOf(c), flop.cards);
  });
  return flops;
}

}  // namespace

std::vector<Flop> SampleFlops(size_t count) {
  static const std::vector<Flop> flops = DistinctFlops();
  std::vector<Flop> sample;
  for (size_t k = 0; k < count; ++k) {
    const size_t begin = k * flops.size() / count, end = (k + 1) * flops.size() / count;
    int total = 0;
    for (size_t f = begin; f < end; ++f) total += flops[f].weight;
    size_t drawn = begin;
    for (auto rest = static_cast<int>(Mix(count, k) % total); rest >= flops[drawn].weight;) {
      rest -= flops[drawn++].weight;
    }
    sample.push_back({flops[drawn].cards, total});
  }
  return sample;
}

}  // namespace nearnash::holdem
