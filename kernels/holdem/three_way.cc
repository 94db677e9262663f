// Terminals of three players. With the opponents' weights x and y, a hand h = ab meets
//
//   the sum of x_i y_j over the hands i and j that miss h and each other.
//
// Write X for the total of x, X(c) for its sum on the hands with card c, X_h for its sum on those
// that miss h, and Z for the same sums of x_i y_i. Pairs that share a card are counted by that
// card, which counts i = j twice. Collecting terms leaves
//
//   X_h Y_h + K + E(a) + E(b) - x_h (Y(a) + Y(b)) - y_h (X(a) + X(b)) + 3 x_h y_h
//     - sum over c of (x_ac y_bc + x_bc y_ac),
//   K = Z - sum over c of X(c) Y(c),
//   E(a) = X(a) Y(a) - 2 Z(a) + sum over c of (x_ac Y(c) + y_ac X(c)).
//
// So a hand costs a sum over cards, and not over pairs of hands. As the sweep passes an opponent's
// hand, that hand's weight changes from one of the term's factors to the next.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/holdem/three_way.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/holdem/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::holdem::HWY_NAMESPACE {

struct Span {
  size_t begin;
  size_t end;
};

HWY_INLINE Span TierOf(const Hands& hands, size_t tier) {
  return {tier == 0 ? size_t{0} : hands.tier_ends[tier - 1], hands.tier_ends[tier]};
}

HWY_INLINE std::span<const Hands::Neighbour> NeighboursOf(const Hands& hands, size_t card) {
  const Hands::Neighbour* all = hands.neighbours.data();
  return {all + hands.neighbour_starts[card], all + hands.neighbour_starts[card + 1]};
}

// What both sweeps keep.
template <class P, class T>
struct ThreeWay {
  struct Side {
    const Hands* hands;
    P* reach;    // By slot, times the hand's weight.
    P* weights;  // By member, as they count at present. There is one more, which stays 0.
    P* by_card;
    P total;
  };

  HWY_INLINE ThreeWay(const Meeting<T>& meeting, std::span<const Term> terms)
      : own(*meeting.hands) {
    size_t zeroed = 2 * kDeck + own.slots + own.members.size(), slots = 0;
    for (const auto& opponent : meeting.opponents) {
      zeroed += kDeck + opponent.hands->members.size() + 1;
      slots += opponent.hands->slots;
    }
    P* next = P::Scratch(zeroed + slots);
    for (size_t i = 0; i < zeroed; ++i) next[i].Set(P::Zero());
    const auto take = [&](size_t count) { return std::exchange(next, next + count); };
    won = take(own.slots);
    by_member = take(own.members.size());
    for (P*& sums : by_card) sums = take(kDeck);
    for (size_t k = 0; k < 2; ++k) {
      const Hands* hands = meeting.opponents[k].hands;
      sides[k] = {hands, nullptr, take(hands->members.size() + 1), take(kDeck), P::Zero()};
    }
    for (size_t k = 0; k < 2; ++k) {
      const auto& opponent = meeting.opponents[k];
      sides[k].reach = take(opponent.hands->slots);
      P::Read(P::RowsOf(opponent.reach, terms, [=](const Term& term) { return term.reach[k]; }),
              opponent.weights, opponent.hands->slots, sides[k].reach);
    }
  }

  HWY_INLINE void Finish(const Meeting<T>& meeting, std::span<const Term> terms) const {
    P::AddTo(P::RowsOf(meeting.values, terms, [](const Term& term) { return term.value; }),
             terms.size(), own.slots,
             [sums = won](size_t slot, size_t k) HWY_ATTR { return sums[slot].v[k]; });
  }

  const Hands& own;
  Side sides[2];
  P* won;         // By slot. Its members all win the same, so any one of them may set it.
  P* by_member;   // The player's own.
  P* by_card[2];  // Each sweep has its own use for these and the above.
};

template <class P, class T>
class ProductSweep : ThreeWay<P, T> {
  using ThreeWay<P, T>::own;
  using ThreeWay<P, T>::sides;

 public:
  static HWY_NOINLINE void Run(const Meeting<T>& meeting, std::span<const Term> terms) {
    ProductSweep sweep(meeting, terms);
    bool ranks[2];
    P factors[2][3];
    for (size_t k = 0; k < 2; ++k) {
      ranks[k] = std::ranges::any_of(terms, [=](const Term& term) { return term.ranks(k); });
      for (size_t outcome = 0; outcome < 3; ++outcome) {
        factors[k][outcome] =
            P::Of(terms, [=](const Term& term) { return term.factors[k][outcome]; });
      }
      sweep.Reweigh(k, {0, sweep.sides[k].hands->members.size()}, factors[k][2]);
    }
    if (!ranks[0] && !ranks[1]) {
      sweep.Query({0, sweep.own.members.size()});
    } else {
      for (size_t tier = 0; tier < sweep.own.tier_ends.size(); ++tier) {
        const auto pass = [&](size_t outcome) HWY_ATTR {
          for (size_t k = 0; k < 2; ++k) {
            if (ranks[k])
              sweep.Reweigh(k, TierOf(*sweep.sides[k].hands, tier), factors[k][outcome]);
          }
        };
        if (const Span asking = TierOf(sweep.own, tier); asking.begin < asking.end) {
          pass(1);
          sweep.Query(asking);
        }
        pass(0);
      }
    }
    sweep.Finish(meeting, terms);
  }

 private:
  HWY_INLINE ProductSweep(const Meeting<T>& meeting, std::span<const Term> terms)
      : ThreeWay<P, T>(meeting, terms), z_(this->by_card[0]), e_(this->by_card[1]), k_(P::Zero()) {}

  HWY_NOINLINE void Reweigh(size_t side, Span span, const P& factor) {
    const auto x = sides[side], y = sides[1 - side];
    const Holding* const members = x.hands->members.data();
    const auto* const twins = x.hands->twins.data();
    P* const z = z_;
    P total = x.total, k = k_;
    for (size_t m = span.begin; m < span.end; ++m) {
      const Holding member = members[m];
      const P weight = x.reach[member.slot] * factor;
      const P change = weight - x.weights[m];
      // The last player is the next one's next, and the next is the last one's last.
      const P twin = y.weights[twins[m][side]];
      x.weights[m].Set(weight);
      total += change;
      k.AddProduct(change, twin - y.by_card[member.high] - y.by_card[member.low]);
      for (const size_t card : {member.high, member.low}) {
        x.by_card[card] += change;
        z[card].AddProduct(change, twin);
      }
    }
    sides[side].total.Set(total);
    k_.Set(k);
  }

  HWY_INLINE P E(size_t card) const {
    P sums[2] = {sides[0].by_card[card] * sides[1].by_card[card], P::Zero()};
    for (size_t k = 0; k < 2; ++k) {
      const P* const weights = sides[k].weights;
      const P* const others = sides[1 - k].by_card;
      for (const Hands::Neighbour& neighbour : NeighboursOf(*sides[k].hands, card)) {
        sums[k].AddProduct(weights[neighbour.member], others[neighbour.card]);
      }
    }
    return sums[0] + sums[1] - (z_[card] + z_[card]);
  }

  HWY_NOINLINE void Query(Span span) {
    uint64_t cards = 0;
    for (size_t m = span.begin; m < span.end; ++m) {
      cards |= uint64_t{1} << own.members[m].high | uint64_t{1} << own.members[m].low;
    }
    for (; cards != 0; cards &= cards - 1) {
      const auto card = static_cast<size_t>(std::countr_zero(cards));
      e_[card].Set(E(card));
    }
    const auto x = sides[0], y = sides[1];
    for (size_t m = span.begin; m < span.end; ++m) {
      const auto [slot, a, b] = own.members[m];
      P triangles = P::Zero();
      const auto* triangle = own.triangles.data() + own.triangle_starts[m];
      for (const auto* end = own.triangles.data() + own.triangle_starts[m + 1]; triangle != end;
           ++triangle) {
        triangles.AddProduct(x.weights[(*triangle)[0]], y.weights[(*triangle)[1]]);
      }
      const P x_h = x.weights[own.twins[m][0]], y_h = y.weights[own.twins[m][1]];
      const P x_blocked = x.by_card[a] + x.by_card[b] - x_h;
      const P y_blocked = y.by_card[a] + y.by_card[b] - y_h;
      P plus = k_ + e_[a] + e_[b];
      plus.AddProduct(x.total - x_blocked, y.total - y_blocked);
      P minus = x_h * (y_blocked - y_h);
      minus.AddProduct(y_h, x_blocked);
      this->won[slot].Set(plus - minus - triangles);
    }
  }

  P* z_;  // Z(c).
  P* e_;  // E(c), for the cards of the hands being asked about.
  P k_;
};

// Counts the pairs (i, j) of an outer and a middle hand, with i strictly before j. As j is passed
// it pairs with the earlier hands that miss it. The hand ab then meets all pairs so far, less those
// that hold a and those that hold b, plus those with one of the two in j and the other in i.
template <class P, class T>
HWY_NOINLINE void SweepOrdered(const Meeting<T>& meeting, std::span<const Term> terms,
                               Ordering ordering) {
  const ThreeWay<P, T> sweep(meeting, terms);
  const Hands& own = sweep.own;
  const auto outer = sweep.sides[1 - ordering.middle], middle = sweep.sides[ordering.middle];
  P* const pairs_with = sweep.by_card[0];
  P* const pairs_split = sweep.by_member;
  P* const missing_with = sweep.by_card[1];  // The outer hands that miss j, by a card of theirs.
  const P payoff = P::Of(terms, [](const Term& term) { return term.factors[0][0]; });
  P pairs = P::Zero(), outer_total = P::Zero();

  const size_t tiers = own.tier_ends.size();
  for (size_t step = 0; step < tiers; ++step) {
    const size_t tier = ordering.ascending ? step : tiers - 1 - step;
    for (auto [m, end] = TierOf(own, tier); m < end; ++m) {
      const auto [slot, a, b] = own.members[m];
      sweep.won[slot].Set(payoff * (pairs - pairs_with[a] - pairs_with[b] + pairs_split[m]));
    }
    for (auto [m, end] = TierOf(*middle.hands, tier); m < end; ++m) {
      const auto [slot, c, d] = middle.hands->members[m];
      const P weight = middle.reach[slot];
      // The same hand is in the same tier, so it is not yet among the outer ones.
      const P missing = outer_total - outer.by_card[c] - outer.by_card[d];
      pairs.AddProduct(weight, missing);
      for (size_t e = 0; e < kDeck; ++e) missing_with[e].Set(outer.by_card[e]);
      for (const size_t card : {c, d}) {
        for (const Hands::Neighbour& neighbour : NeighboursOf(*outer.hands, card)) {
          P& sum = missing_with[neighbour.card];
          sum.Set(sum - outer.weights[neighbour.member]);
        }
      }
      for (const size_t card : {c, d}) missing_with[card].Set(missing);
      for (size_t e = 0; e < kDeck; ++e) pairs_with[e].AddProduct(weight, missing_with[e]);
      // This also adds to the player's own cd, which is in this tier and so has been answered.
      for (const size_t card : {c, d}) {
        for (const Hands::Neighbour& neighbour : NeighboursOf(own, card)) {
          pairs_split[neighbour.member].AddProduct(weight, missing_with[neighbour.card]);
        }
      }
    }
    for (auto [m, end] = TierOf(*outer.hands, tier); m < end; ++m) {
      const auto [slot, c, d] = outer.hands->members[m];
      const P weight = outer.reach[slot];
      outer.weights[m].Set(weight);
      outer_total += weight;
      outer.by_card[c] += weight;
      outer.by_card[d] += weight;
    }
  }
  sweep.Finish(meeting, terms);
}

template <class T>
void AddAllThreeWay(const Meeting<T>& meeting, const Terms& terms) {
  ForEachBatch<T>(terms.products, [&](auto pack, std::span<const Term> batch) HWY_ATTR {
    ProductSweep<typename decltype(pack)::type, T>::Run(meeting, batch);
  });
  for (size_t k = 0; k < kOrderings.size(); ++k) {
    ForEachBatch<T>(terms.ordered[k], [&](auto pack, std::span<const Term> batch) HWY_ATTR {
      SweepOrdered<typename decltype(pack)::type>(meeting, batch, kOrderings[k]);
    });
  }
}

void SingleThreeWay(const Meeting<float>& meeting, const Terms& terms) {
  AddAllThreeWay(meeting, terms);
}
void DoubleThreeWay(const Meeting<double>& meeting, const Terms& terms) {
  AddAllThreeWay(meeting, terms);
}

}  // namespace nearnash::holdem::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash::holdem {

HWY_EXPORT(SingleThreeWay);
HWY_EXPORT(DoubleThreeWay);

void AddThreeWay(const Meeting<float>& meeting, const Terms& terms) {
  HWY_DYNAMIC_DISPATCH(SingleThreeWay)(meeting, terms);
}

void AddThreeWay(const Meeting<double>& meeting, const Terms& terms) {
  HWY_DYNAMIC_DISPATCH(DoubleThreeWay)(meeting, terms);
}

}  // namespace nearnash::holdem
#endif
