#include "engine/learn/arrangement.h"

#include <algorithm>
#include <cmath>

#include "engine/base/threads.h"
#include "engine/learn/panels.h"
#include "engine/learn/public_labels.h"
#include "engine/learn/term_layout.h"
#include "engine/learn/tree_layout.h"
#include "kernels/targets.h"

namespace nearnash {
namespace {

// A pass over fewer sequences takes less time than handing it to another thread.
constexpr size_t kLeastRegion = 2048;
// Arranging a player's part of fewer takes less time than waking one.
constexpr size_t kLeastTerminalsToShare = 10'000;

}  // namespace

Arrangement Arrange(std::vector<const SequenceForm*> forms, Spread spread, Extras extras,
                    double share, std::optional<size_t> regions) {
  const SequenceForm& form = *forms[0];
  const size_t width = spread == Spread::kOneLane ? 1 : CurrentSimdTarget().width;
  const size_t n = form.players();
  Arrangement arrangement{.layout = {.spread = width == 1 ? Spread::kOneLane : spread,
                                     .width = width,
                                     .opponents = std::max<size_t>(n - 1, 1),
                                     .trees = std::vector<TreeLayout>(n),
                                     .terms = std::vector<TermLayout>(n)},
                          .forms = std::move(forms),
                          .sequences = Places(n),
                          .infosets = Places(n),
                          .terms = Places(extras.joint ? n : 0),
                          .products = Places(extras.products ? n : 0)};
  // Lanes that are runs mean a grid, whose other runs keep the threads busy.
  const size_t threads = arrangement.layout.spread == Spread::kRuns ? 1 : Threads();
  const size_t expected = std::max(std::lround(share * static_cast<double>(threads)), 1L);
  const bool large = form.terminals() >= kLeastTerminalsToShare;
  std::vector<std::vector<Index>> labels(n);
  InParallel(n, large, [&](size_t i) { labels[i] = PublicLabels(form, i); });
  const size_t sequences =
      std::ranges::max_element(form.sides, {}, &SequenceForm::Side::sequences)->sequences();
  if (!regions) regions = std::clamp<size_t>(sequences / kLeastRegion, 1, expected);
  const Regions found = ArrangeTrees(labels, *regions, large, arrangement);
  // Shares of tiles cost nothing, and let the threads help that come free at the end of a grid.
  ArrangeTerms(labels, found, expected > 1 ? expected : threads, large, extras, arrangement);
  return arrangement;
}

Spread SpreadAlone(const SequenceForm& form) {
  // Rough cycles for an infoset or a block of them, and for a term or a vector of them.
  constexpr double kInfoset = 14, kBlock = 45, kTerm = 1.2, kSlot = 3;
  const size_t width = CurrentSimdTarget().width;
  double narrow = 0;
  double wide = 0;
  for (const SequenceForm::Side& side : form.sides) {
    const auto terms = static_cast<double>(form.terminals());
    // A few long rows leave most of a tile empty.
    const double rows = static_cast<double>(side.sequences()) + terms / kLongestPart;
    narrow += kInfoset * side.infosets.size() + kTerm * terms;
    wide += kBlock * CountBlocks(side, width) + kSlot * terms / width * std::max(1.0, width / rows);
  }
  return wide < narrow ? Spread::kInfosets : Spread::kOneLane;
}

}  // namespace nearnash
