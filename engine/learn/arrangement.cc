#include "engine/learn/arrangement.h"

#include <algorithm>

#include "engine/learn/public_labels.h"
#include "engine/learn/term_layout.h"
#include "engine/learn/tree_layout.h"
#include "kernels/targets.h"

namespace nearnash {

Arrangement Arrange(std::vector<const SequenceForm*> forms, Spread spread, Extras extras) {
  const SequenceForm& form = *forms[0];
  const size_t width = spread == Spread::kOneLane ? 1 : CurrentSimdTarget().width;
  Arrangement arrangement{.layout = {.spread = width == 1 ? Spread::kOneLane : spread,
                                     .width = width,
                                     .opponents = std::max<size_t>(form.players() - 1, 1)},
                          .forms = std::move(forms)};
  // An empty array means one that is not kept, so a game without choices gets a vector too.
  arrangement.layout.by_infoset = width;
  std::vector<std::vector<Index>> labels(form.players());
  for (size_t i = 0; i < form.players(); ++i) {
    labels[i] = PublicLabels(form, i);
    ArrangeTree(form.sides[i], labels[i], arrangement);
  }
  for (size_t i = 0; i < form.players(); ++i)
    ArrangeTerms(i, FindPanels(arrangement, i, labels[i]), extras, arrangement);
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
