#include "tests/support/random_spot.h"

#include <algorithm>
#include <random>

namespace nearnash::testing {
namespace {

using holdem::Card;

class SpotDrawer {
 public:
  SpotDrawer(SpotKind kind, uint64_t seed) : kind_(kind), seed_(seed), random_(seed) {}

  holdem::Spot Draw() {
    holdem::Setup setup{.pot = 10, .chip = 1};
    // A symmetric board has one or two suits, which leaves the others alike.
    const int suits = kind_.symmetric ? 1 + Below(2) : holdem::kSuits;
    while (setup.first_street() < kind_.street) {
      const Card card = holdem::MakeCard(kFirstRank - 2 + Below(8), Below(suits));
      if (std::ranges::count(setup.board, card) == 0) setup.board.push_back(card);
    }
    for (size_t p = 0; p < kind_.players; ++p) {
      setup.stacks.push_back(kind_.street == holdem::kRiver ? 8 + Below(40) : 4 + Below(14));
      setup.ranges.push_back(DrawRange(setup, p));
      for (holdem::Street& street : setup.streets) {
        // Without sizes, a player's check is a decision with one action.
        if (Below(5) > 0) street.sizes[p].bets = {{holdem::Size::kPercent, 50}};
        if (kind_.street == holdem::kFlop) continue;
        street.sizes[p].raises = {{holdem::Size::kAllIn}};
        if (kind_.street != holdem::kRiver || Below(2) == 0) continue;
        street.sizes[p].bets = {{holdem::Size::kPercent, 30}, {holdem::Size::kPercent, 70}, {}};
      }
    }
    if (seed_ % 3 == 1) setup.rake = {0.1, 2.5};
    if (seed_ % 3 == 2) {
      setup.prizes = {50, 30, 20};
      setup.other_stacks = {25, 7};
    }
    holdem::Spot spot = MakeSpot(std::move(setup));
    if (kind_.locked) AddLocks(spot);
    return spot;
  }

 private:
  static constexpr int kFirstRank = 6;

  int Below(int count) { return static_cast<int>(random_() % static_cast<uint64_t>(count)); }

  // Each player has one pair of its own, so that some deal is possible.
  holdem::Range DrawRange(const holdem::Setup& setup, size_t player) {
    const size_t items = kind_.street == holdem::kRiver ? 24 / kind_.players : 9 / kind_.players;
    holdem::HandWeights weights{};
    const auto add = [&](Card a, Card b) {
      const double weight = (1 + Below(4)) / 4.0;
      weights[holdem::MakeHand(a, b).index()] = weight;
      if (!kind_.symmetric) return;
      // The board has no hearts or spades, which are renamings 0 and 1.
      weights[holdem::RenamingsIn(0b10)[0](holdem::MakeHand(a, b)).index()] = weight;
    };
    add(holdem::MakeCard(static_cast<int>(player), 2),
        holdem::MakeCard(static_cast<int>(player), 3));
    for (size_t k = 0; k < (kind_.symmetric ? items / 2 : items); ++k) {
      const int a = Below(12), b = (a + 1 + Below(11)) % 12;
      add(static_cast<Card>(4 * kFirstRank + a), static_cast<Card>(4 * kFirstRank + b));
    }
    return holdem::MakeRange(weights, holdem::SetOf(setup.board));
  }

  // Locks go by rank, which keeps the suits alike, unless they name a card that is dealt.
  void AddLocks(holdem::Spot& spot) {
    for (uint32_t id = 0; id < spot.tree.nodes.size(); ++id) {
      const holdem::TreeNode& node = spot.tree.nodes[id];
      if (node.children.size() < 2 || (id > 0 && Below(4) > 0)) continue;
      const holdem::Range& range = spot.ranges[node.player];
      holdem::Lock lock{{id, std::vector<Card>(node.street - spot.board.size(), holdem::kAnyCard)},
                        std::vector<uint8_t>(range.size()),
                        std::vector<double>(node.children.size() * range.size())};
      if (!lock.place.dealt.empty() && seed_ % 2 == 1) lock.place.dealt.back() = holdem::kCards - 1;
      const int free = Below(4);
      for (size_t h = 0; h < range.size(); ++h) {
        const int rank = holdem::RankOf(range.hands[h].high);
        if (rank % 4 == free) continue;
        lock.held[h] = 1;
        lock.probabilities[h] += 0.3;
        lock.probabilities[static_cast<size_t>(rank) % node.children.size() * range.size() + h] +=
            0.7;
      }
      spot.locks.push_back(std::move(lock));
    }
  }

  SpotKind kind_;
  uint64_t seed_;
  std::mt19937_64 random_;
};

}  // namespace

holdem::Spot RandomSpot(SpotKind kind, uint64_t seed) { return SpotDrawer(kind, seed).Draw(); }

holdem::Answer RandomAnswer(const holdem::Spot& spot, holdem::AnswerFormat format, uint64_t seed) {
  holdem::Answer answer(spot, format);
  std::mt19937_64 random(seed);
  answer.storage().ForEachDecision([&](const holdem::Runout& runout, uint32_t node) {
    const auto extent = answer.storage().Find(runout, node);
    std::byte* weights = answer.bytes().data() + extent.byte;
    for (size_t i = 0; i < extent.shape.size(); ++i) {
      const auto weight = static_cast<uint16_t>(random() % 4 == 0 ? 0 : random());
      if (extent.shape.narrow) {
        reinterpret_cast<uint16_t*>(weights)[i] = weight;
      } else {
        reinterpret_cast<float*>(weights)[i] = weight;
      }
    }
  });
  return answer;
}

Profile ExplicitProfile(const holdem::Spot& spot, const holdem::Answer& answer,
                        const holdem::Expansion& expansion) {
  return ExpandProfile(expansion,
                       [&](const holdem::Place& place) { return Strategy(spot, answer, place); });
}

}  // namespace nearnash::testing
