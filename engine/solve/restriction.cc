#include "engine/solve/restriction.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "engine/game/treeplex.h"

namespace nearnash::solve {
namespace {

using Side = SequenceForm::Side;

constexpr Index kDropped = ~Index{0};
// A learner's average leaves less than this on the actions that it has given up.
constexpr double kLeastPlayed = 1e-3;

// The sequences whose every action is in the support.
std::vector<bool> Playable(const Side& side, std::vector<bool> kept) {
  kept[0] = true;
  for (const Infoset& infoset : side.infosets) {
    if (!kept[infoset.parent]) std::fill_n(kept.begin() + infoset.first, infoset.actions, false);
  }
  return kept;
}

}  // namespace

bool AddPromising(const SequenceForm& form, const Profile& profile, double nearly,
                  Support& support) {
  const RealizationPlans plans = PlansOf(form.sides, profile);
  const Support before = support;
  support.resize(form.players());
  for (size_t i = 0; i < form.players(); ++i) {
    const Side& side = form.sides[i];
    std::vector<double> values = Gradient(form, i, plans);
    BestResponse(side.infosets, values, side.copies);
    support[i].resize(side.sequences());
    for (const Infoset& infoset : side.infosets) {
      const auto kept = support[i].begin() + infoset.first;
      const auto played = std::span(profile[i]).subspan(infoset.first, infoset.actions);
      const auto own = std::span(values).subspan(infoset.first, infoset.actions);
      const auto best = std::ranges::max_element(own);
      if (*best == std::ranges::min(own)) {  // The others avoid it, or it makes no difference.
        if (std::count(kept, kept + infoset.actions, true) == 0)
          kept[std::ranges::max_element(played) - played.begin()] = true;
      } else if (plans[i][infoset.parent] < kLeastPlayed) {
        kept[best - own.begin()] = true;
      } else {
        const double lost = Gain(std::span(&infoset, 1), values, profile[i]);
        for (Index a = 0; a < infoset.actions; ++a) {
          if (played[a] >= kLeastPlayed || *best - own[a] <= nearly * lost) kept[a] = true;
        }
      }
    }
  }
  return support != before;
}

Restriction::Restriction(const SequenceForm& whole, const Support& support) : whole_(whole) {
  std::vector<Index> terminals(whole.terminals());
  std::iota(terminals.begin(), terminals.end(), 0);
  Support kept;
  for (size_t i = 0; i < whole.players(); ++i) {
    const std::vector<bool>& own = kept.emplace_back(Playable(whole.sides[i], support[i]));
    std::erase_if(terminals, [&](Index z) { return !own[whole.sides[i].last[z]]; });
  }
  for (const Index z : terminals) {
    form_.reach.push_back(whole.reach[z]);
    form_.members.push_back(whole.members[z]);
  }
  for (size_t i = 0; i < whole.players(); ++i) AddSide(i, kept[i], terminals);
}

void Restriction::AddSide(size_t i, const std::vector<bool>& kept,
                          const std::vector<Index>& terminals) {
  const Side& given = whole_.sides[i];
  std::vector<bool> reached(given.sequences());
  for (const Index z : terminals) reached[given.last[z]] = true;
  for (size_t k = given.infosets.size(); k-- > 0;) {
    const Infoset& infoset = given.infosets[k];
    const auto own = reached.begin() + infoset.first;
    if (std::count(own, own + infoset.actions, true) > 0) reached[infoset.parent] = true;
  }

  Side& side = form_.sides.emplace_back(Side{.counts = {1},
                                             .offset = given.offset,
                                             .lowest = given.lowest,
                                             .highest = given.highest,
                                             .span = given.span});
  std::vector<Index>& places = places_.emplace_back(given.sequences(), kDropped);
  places[0] = 0;
  for (const Infoset& infoset : given.infosets) {
    std::vector<Index> left;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
      if (kept[s] && reached[s]) left.push_back(s);
    }
    const Index parent = places[infoset.parent];
    if (left.size() == 1) places[left[0]] = parent;
    if (left.size() <= 1) continue;
    side.infosets.push_back(
        {parent, static_cast<Index>(side.sequences()), static_cast<Index>(left.size())});
    side.copies.push_back(given.counts[infoset.first] / side.counts[parent]);
    for (const Index s : left) {
      places[s] = static_cast<Index>(side.sequences());
      side.counts.push_back(given.counts[s]);
    }
  }
  for (const Index z : terminals) {
    side.last.push_back(places[given.last[z]]);
    side.payoffs.push_back(given.payoffs[z]);
  }
}

SequenceWeights Restriction::Narrow(const Profile& profile) const {
  SequenceWeights part;
  for (size_t i = 0; i < profile.size(); ++i) {
    part.emplace_back(form_.sides[i].sequences());
    // A parent comes before the forced actions that share its place.
    for (size_t s = profile[i].size(); s-- > 0;) {
      if (places_[i][s] != kDropped) part[i][places_[i][s]] = profile[i][s];
    }
  }
  return part;
}

Profile Restriction::Widen(const Profile& part, Profile profile) const {
  for (size_t i = 0; i < profile.size(); ++i) {
    for (const Infoset& infoset : whole_.sides[i].infosets) {
      const auto own = std::span(places_[i]).subspan(infoset.first, infoset.actions);
      if (std::ranges::min(own) == kDropped) continue;
      std::ranges::transform(own, profile[i].begin() + infoset.first, [&](Index place) {
        return place == kDropped ? 0 : place == places_[i][infoset.parent] ? 1 : part[i][place];
      });
    }
  }
  return profile;
}

}  // namespace nearnash::solve
