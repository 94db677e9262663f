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
// A game of fewer terminals has too few histories to lay across. With more, the coefficients, which
// the histories seldom share, would not stay in the second cache.
constexpr size_t kLeastTerminalsAcross = 500;
constexpr size_t kMostTerminalsAcross = 40'000;
// A second layout costs about a hundred iterations, and may save a quarter of each.
constexpr uint64_t kLeastIterationsAcross = 1000;

// Rough cycles for an iteration, where the lanes are infosets.
double Cycles(const Layout& layout) {
  // For a vector of sequences, and for each lane of a list that is not a whole vector.
  constexpr double kSequence = 8, kParent = 2.5, kRow = 1.5;
  const size_t span = layout.span();
  const auto scattered = [&](const std::vector<Offset>& lists) {
    size_t lanes = 0;
    for (size_t at = 0; at < lists.size(); at += span)
      lanes += lists[at + 1] == kWholeVector ? 0 : span;
    return static_cast<double>(lanes);
  };
  double cycles = kSequence * layout.by_sequence / span;
  for (size_t i = 0; i < layout.trees.size(); ++i) {
    const TermLayout& terms = layout.terms[i];
    cycles += kParent * scattered(layout.trees[i].parents) + kRow * scattered(terms.rows);
    for (const Tile& tile : terms.tiles) {
      // A column costs one, and a coefficient half of that.
      const double columns = tile.reading == Reading::kGathered ? span : 1;
      cycles += (columns + 0.5 * tile.lines) * tile.steps * tile.panels;
    }
  }
  return cycles;
}

}  // namespace

Arrangement Arrange(std::vector<const SequenceForm*> forms, Spread spread, Extras extras,
                    Outlook outlook, Forced forced) {
  const SequenceForm& form = *forms[0];
  const size_t width = spread == Spread::kOneLane ? 1 : CurrentSimdTarget().width;
  const size_t n = form.players();
  Arrangement arrangement{.layout = {.spread = width == 1 ? Spread::kOneLane : spread,
                                     .width = width,
                                     .opponents = std::max<size_t>(n - 1, 1),
                                     .trees = std::vector<TreeLayout>(n),
                                     .terms = std::vector<TermLayout>(n)},
                          .across = forced.across.value_or(Across::kTypes),
                          .forms = std::move(forms),
                          .sequences = Places(n),
                          .infosets = Places(n),
                          .terms = Places(extras.joint ? n : 0),
                          .products = Places(extras.products ? n : 0)};
  // Lanes that are runs mean a grid, whose other runs keep the threads busy.
  const size_t threads = arrangement.layout.spread == Spread::kRuns ? 1 : Threads();
  const size_t expected = std::max(std::lround(outlook.share * static_cast<double>(threads)), 1L);
  const bool large = form.terminals() >= kLeastTerminalsToShare;
  std::vector<std::vector<Index>> labels(n);
  InParallel(n, large, [&](size_t i) { labels[i] = PublicLabels(form, i); });
  const size_t sequences =
      std::ranges::max_element(form.sides, {}, &SequenceForm::Side::sequences)->sequences();
  const size_t regions =
      forced.regions.value_or(std::clamp<size_t>(sequences / kLeastRegion, 1, expected));
  // Shares of tiles cost nothing, and let the threads help that come free at the end of a grid.
  const size_t shares = expected > 1 ? expected : threads;
  const bool two_ways = !forced.across && arrangement.layout.span() > 1 && n == 2 &&
                        outlook.iterations >= kLeastIterationsAcross &&
                        form.terminals() >= kLeastTerminalsAcross &&
                        form.terminals() <= kMostTerminalsAcross;
  Arrangement other = two_ways ? arrangement : Arrangement();
  const Regions found = ArrangeTrees(labels, regions, large, arrangement);
  ArrangeTerms(labels, found, shares, large, extras, arrangement);
  if (!two_ways) return arrangement;

  // Whether the two players' histories line up shows only in the finished layout.
  other.across = Across::kHistories;
  const Regions its_regions = ArrangeTrees(labels, regions, large, other);
  if (other.layout.by_sequence > arrangement.layout.by_sequence ||
      other.sequences == arrangement.sequences) {
    return arrangement;
  }
  ArrangeTerms(labels, its_regions, shares, large, extras, other);
  return std::move(Cycles(other.layout) < Cycles(arrangement.layout) ? other : arrangement);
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
