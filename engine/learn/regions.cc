#include "engine/learn/regions.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>
#include <utility>

namespace nearnash {
namespace {

// A sequence's update takes about as long as this many terms of a gradient.
constexpr double kTermsInSequence = 10;
// Branches that meet are parted once they outweigh an even share by this much. Handing plans from
// one processor socket to another costs more than a lesser imbalance does.
constexpr double kMostInShare = 1.25;

// The branches of all players are numbered together.
struct BranchWork {
  size_t player;
  double work = 0;
};

// Branches that go to one region.
struct Parcel {
  std::vector<Index> branches;
  double work = 0;
};

std::vector<Parcel> Parcels(const SequenceForm& form, std::span<const Branches> branches,
                            std::span<BranchWork> all, size_t regions) {
  boost::disjoint_sets_with_storage<> met(all.size());
  std::vector<Index> latest(form.players(), kTrunk);
  for (size_t z = 0; z < form.terminals(); ++z) {
    Index first = kTrunk;
    bool fresh = false;
    for (size_t i = 0; i < form.players(); ++i) {
      const Index own = branches[i].of[form.sides[i].last[z]];
      fresh = std::exchange(latest[i], own) != own || fresh;
      first = std::min(first, own);
    }
    for (const Index own : latest) {
      if (first == kTrunk) break;
      all[own == kTrunk ? first : own].work += 1;
      if (fresh && own != kTrunk) met.union_set(size_t{first}, size_t{own});
    }
  }

  std::vector<double> together(all.size(), 0);
  for (size_t b = 0; b < all.size(); ++b) together[met.find_set(b)] += all[b].work;
  const double share = std::accumulate(together.begin(), together.end(), 0.0) / regions;
  std::vector<Parcel> parcels(all.size());
  for (size_t b = 0; b < all.size(); ++b) {
    const size_t root = met.find_set(b);
    Parcel& parcel = parcels[together[root] > kMostInShare * share ? b : root];
    parcel.branches.push_back(b);
    parcel.work += all[b].work;
  }
  std::ranges::stable_sort(parcels, std::greater(), &Parcel::work);
  return parcels;
}

}  // namespace

Regions AssignRegions(const SequenceForm& form, std::vector<Branches> branches, size_t regions) {
  std::vector<BranchWork> all;
  for (size_t i = 0; i < form.players(); ++i) {
    const size_t first = all.size();
    all.resize(first + branches[i].count, {i});
    for (Index& branch : branches[i].of) {
      if (branch != kTrunk) all[branch += first].work += kTermsInSequence;
    }
  }

  // Players take turns, so it is each one's work that must be even.
  std::vector<std::vector<double>> loads(regions, std::vector<double>(form.players(), 0));
  std::vector<Index> region_of(all.size());
  for (const Parcel& parcel : Parcels(form, branches, all, regions)) {
    const auto lightest = std::ranges::min_element(loads, {}, [&](const std::vector<double>& load) {
      double overlap = 0;
      for (const Index b : parcel.branches) overlap += load[all[b].player] * all[b].work;
      return overlap;
    });
    for (const Index b : parcel.branches) {
      (*lightest)[all[b].player] += all[b].work;
      region_of[b] = lightest - loads.begin();
    }
  }

  Regions found;
  for (Branches& own : branches) {
    for (Index& branch : own.of) branch = branch == kTrunk ? kTrunk : region_of[branch];
    found.push_back(std::move(own.of));
  }
  return found;
}

}  // namespace nearnash
