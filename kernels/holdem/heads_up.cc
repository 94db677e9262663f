// Terminals of two players. The opponent's weight on the hands that miss the hand ab is its total,
// less its sums on the cards a and b, plus its weight on ab itself. Read before ab's tier joins
// those sums, after it has, and at the end, that gives the weights W, W + E and W + E + S on the
// weaker, equal and stronger hands.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/holdem/heads_up.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/holdem/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::holdem::HWY_NAMESPACE {

template <class P, class T>
HWY_NOINLINE void SweepHeadsUp(const Meeting<T>& meeting, std::span<const Term> terms) {
  const Hands& own = *meeting.hands;
  const auto& opponent = meeting.opponents[0];
  const Hands& theirs = *opponent.hands;
  P* const by_card = P::Scratch(kDeck + theirs.slots + 1 + own.slots);
  P* const reach = by_card + kDeck;
  P* const won = reach + theirs.slots + 1;

  P::Read(P::RowsOf(opponent.reach, terms, [](const Term& term) { return term.reach[0]; }),
          opponent.weights, theirs.slots, reach);
  reach[theirs.slots].Set(P::Zero());
  for (size_t c = 0; c < kDeck; ++c) by_card[c].Set(P::Zero());

  const Holding* const members = theirs.members.data();
  const Holding* const queries = own.queries.data();
  P total = P::Zero();
  const auto join = [&](size_t begin, size_t end) HWY_ATTR {
    for (size_t m = begin; m < end; ++m) {
      const Holding member = members[m];
      const P weight = reach[member.slot];
      total += weight;
      by_card[member.high] += weight;
      by_card[member.low] += weight;
    }
  };
  const auto missing = [&](Holding query)
                           HWY_ATTR { return total - by_card[query.high] - by_card[query.low]; };
  const auto payoff = [&](size_t outcome) HWY_ATTR {
    return P::Of(terms, [=](const Term& term) { return term.factors[0][outcome]; });
  };
  const P equal = payoff(1);
  const P stronger = payoff(2);
  const auto values = P::RowsOf(meeting.values, terms, [](const Term& term) { return term.value; });
  const auto add_flat = [&](const typename P::Pointers& rows, size_t count,
                            const P& factor) HWY_ATTR {
    P::AddTo(rows, count, own.slots, [=](size_t s, size_t k) HWY_ATTR {
      const auto [twin, a, b] = queries[s];
      return factor.v[k] * (total.v[k] - by_card[a].v[k] - by_card[b].v[k] + reach[twin].v[k]);
    });
  };
  if (!std::ranges::any_of(terms, [](const Term& term) { return term.ranks(0); })) {
    join(0, theirs.members.size());
    return add_flat(values, terms.size(), equal);
  }

  const P before = payoff(0) - equal;
  const P after = equal - stronger;
  size_t first_query = 0, first_member = 0;
  for (size_t tier = 0; tier < own.query_ends.size(); ++tier) {
    const size_t query_end = own.query_ends[tier], member_end = theirs.tier_ends[tier];
    for (size_t s = first_query; s < query_end; ++s) won[s].Set(before * missing(queries[s]));
    join(first_member, member_end);
    for (size_t s = first_query; s < query_end; ++s) won[s].AddProduct(after, missing(queries[s]));
    first_query = query_end;
    first_member = member_end;
  }
  P::AddTo(values, terms.size(), own.slots, [=](size_t s, size_t k) HWY_ATTR {
    const auto [twin, a, b] = queries[s];
    return hn::MulAdd(stronger.v[k], total.v[k] - by_card[a].v[k] - by_card[b].v[k],
                      hn::MulAdd(equal.v[k], reach[twin].v[k], won[s].v[k]));
  });

  size_t folds = 0;
  for (size_t i = 0; i < terms.size(); ++i) folds = terms[i].fold_payoff != 0 ? i + 1 : folds;
  if (folds == 0) return;
  add_flat(P::RowsOf(meeting.values, terms, [](const Term& term) { return term.fold_value; }),
           folds, P::Of(terms, [](const Term& term) { return term.fold_payoff; }));
}

template <class T>
void HeadsUp(const Meeting<T>& meeting, const Terms& terms) {
  ForEachBatch<T>(terms.products, [&](auto pack, std::span<const Term> batch) HWY_ATTR {
    SweepHeadsUp<typename decltype(pack)::type>(meeting, batch);
  });
}

void SingleHeadsUp(const Meeting<float>& meeting, const Terms& terms) { HeadsUp(meeting, terms); }
void DoubleHeadsUp(const Meeting<double>& meeting, const Terms& terms) { HeadsUp(meeting, terms); }

}  // namespace nearnash::holdem::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearnash::holdem {

HWY_EXPORT(SingleHeadsUp);
HWY_EXPORT(DoubleHeadsUp);

void AddHeadsUp(const Meeting<float>& meeting, const Terms& terms) {
  HWY_DYNAMIC_DISPATCH(SingleHeadsUp)(meeting, terms);
}

void AddHeadsUp(const Meeting<double>& meeting, const Terms& terms) {
  HWY_DYNAMIC_DISPATCH(DoubleHeadsUp)(meeting, terms);
}

}  // namespace nearnash::holdem
#endif
