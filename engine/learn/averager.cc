#include "engine/learn/averager.h"

#include "engine/learn/trajectory.h"

namespace nearnash {
namespace {

// Which of the optional sums a run keeps.
struct Kept {
  Kept(const Solver& solver, const Measures& measures, size_t players)
      : alternating(solver.dynamics.alternating && players > 1),
        gradients(players > 2),
        seen_products(NeedsSeenProducts(measures, players, alternating)),
        aligned(alternating &&
                (measures.Has(Measure::kAligned) || measures.Has(Measure::kExternalRegret))),
        aligned_products(NeedsAlignedProducts(measures, players)),
        moved_plans(alternating && players == 2),
        joint(measures.Has(Measure::kPinsker)) {}

  bool alternating, gradients, seen_products, aligned, aligned_products, moved_plans, joint;
};

}  // namespace

Profile ReadLane(const Vectors& array, const Places& places, size_t lane, double divisor) {
  Profile read;
  if (array.empty()) return read;
  const double scale = 1 / divisor;
  for (const std::vector<Offset>& own : places) {
    std::vector<double>& values = read.emplace_back();
    // An array that only the first player needs stops short of the others' places.
    if (!own.empty() && own[0] >= array.size()) continue;
    values.resize(own.size());
    for (size_t k = 0; k < own.size(); ++k) values[k] = array[own[k] + lane] * scale;
  }
  return read;
}

Averager::Averager(const Layout& layout, const Solver& solver, const Measures& measures)
    : exponent(solver.weights), plans(layout.by_sequence) {
  const Kept kept(solver, measures, layout.trees.size());
  const auto sums = [&](bool products) {
    return Sums{Vectors(layout.by_infoset), Vectors(kept.gradients ? layout.by_sequence : 0),
                Vectors(products ? layout.by_product : 0)};
  };
  seen = sums(kept.seen_products);
  if (kept.aligned) aligned = sums(kept.aligned_products);
  if (kept.moved_plans) moved_plans.resize(layout.trees[0].sequences);
  if (kept.joint) joint.resize(layout.terms[0].terms);
}

size_t Averager::StateSize(const SequenceForm& form, const Solver& solver,
                           const Measures& measures) {
  const Kept kept(solver, measures, form.players());
  size_t size =
      (kept.moved_plans ? form.sides[0].sequences() : 0) + (kept.joint ? form.terminals() : 0);
  for (const SequenceForm::Side& side : form.sides) {
    const auto sums = [&](bool products) {
      return side.infosets.size() + (kept.gradients ? side.sequences() : 0) +
             (products ? form.terminals() : 0);
    };
    size += side.sequences() + sums(kept.seen_products) +
            (kept.aligned ? sums(kept.aligned_products) : 0);
  }
  return size + sizeof(Weights) / sizeof(double);
}

double Averager::Advance(uint64_t t, uint64_t horizon) {
  other_weight = weights.weight;
  const double factor = weights.Advance(exponent, t, horizon);
  if (factor != 1) {
    ForEachArray(*this, [factor](Vectors& array, auto /*places*/) {
      for (double& sum : array) sum *= factor;
    });
  }
  return factor;
}

bool Averager::Foresee(uint64_t t, uint64_t horizon) {
  Weights next = weights;
  const bool same_scale = next.Advance(exponent, t + 1, horizon) == 1;
  other_weight = next.weight;
  return same_scale;
}

}  // namespace nearnash
