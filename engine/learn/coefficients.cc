#include "engine/learn/coefficients.h"

#include <algorithm>
#include <bit>

#include "engine/base/hash.h"

namespace nearnash {
namespace {

// Equal coefficients are looked for among about this many recent steps, which stay in cache.
constexpr size_t kRecentSteps = 8192;
// A terminal of less reach weighs nothing in the steering, but its floor must be finite.
constexpr double kLeastReach = 1e-290;
constexpr Offset kNoEntry = ~Offset{0};

}  // namespace

CoefficientTables::CoefficientTables(const Panels& found, size_t player, bool steering,
                                     Arrangement& arrangement)
    : found_(found),
      player_(player),
      steering_(steering),
      arrangement_(arrangement),
      terms_(arrangement.layout.terms[player]),
      recent_(2 * std::bit_ceil(std::min(found.terminals.size(), kRecentSteps)), kNoEntry) {
  size_t vectors = 0;
  for (const Panels::Panel& panel : found.panels) vectors += size_t{panel.steps.size} * panel.lines;
  // Pages that are never touched cost nothing, whereas growing would hold two copies.
  for (Vectors* table : Tables()) table->reserve(vectors * arrangement.layout.width);
}

void CoefficientTables::Add(const Panels::Panel& panel, std::vector<Offset>& entries) {
  const size_t size = panel.lines * arrangement_.layout.width;
  size_t kept = terms_.payoffs.size();
  Append(panel);
  for (size_t at = kept; at < terms_.payoffs.size(); at += size) {
    uint64_t hash = 0;
    for (const Vectors* table : Tables()) {
      for (size_t k = at; k < at + size; ++k)
        hash = std::rotl(hash, 7) + std::bit_cast<uint64_t>((*table)[k]);
    }
    Offset& seen = recent_[Mix(size, hash) & (recent_.size() - 1)];
    const auto repeats = [&](const Vectors* table) {
      return std::equal(table->data() + at, table->data() + at + size, table->data() + seen);
    };
    if (seen == kNoEntry || seen + size > kept || !std::ranges::all_of(Tables(), repeats)) {
      for (Vectors* table : Tables()) {
        if (kept != at) std::copy_n(table->data() + at, size, table->data() + kept);
      }
      seen = kept;
      kept += size;
    }
    entries.push_back(seen);
  }
  for (Vectors* table : Tables()) table->resize(kept);
}

void CoefficientTables::Append(const Panels::Panel& panel) {
  const Layout& layout = arrangement_.layout;
  const size_t first = terms_.payoffs.size();
  for (Vectors* table : Tables()) {
    table->resize(first + size_t{panel.steps.size} * panel.lines * layout.width,
                  table == &terms_.floors ? 1 : 0);
  }
  for (size_t run = 0; run < layout.runs(); ++run) {
    // Lanes without a game of their own repeat the first.
    const SequenceForm& form = *arrangement_.forms[run < arrangement_.forms.size() ? run : 0];
    const SequenceForm::Side& side = form.sides[player_];
    found_.ForEachTerm(panel, layout.span(), [&](const Panels::Term& term) {
      const Index z = term.terminal;
      const size_t at = first + term.vector * layout.width + term.lane + run;
      const double weight = form.reach[z] * (form.members[z] / side.counts[term.sequence]);
      terms_.payoffs[at] = weight * side.payoffs[z];
      if (!steering_) return;
      terms_.weights[at] = weight;
      terms_.floors[at] = kSteeringEpsilon / std::max(form.reach[z], kLeastReach);
    });
  }
}

}  // namespace nearnash
