#include "engine/learn/panels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>

#include "engine/base/hash.h"
#include "engine/learn/public_labels.h"

namespace nearnash {
namespace {

// One step of a line whose lanes share their columns costs about as much as gathering this many
// terms, or scattering this many rows, whatever the width of a vector.
constexpr size_t kTermsInStep = 2;
constexpr size_t kRowsInStep = 4;
// Shorter rows would lose more by being scattered than they gain by sharing their columns.
constexpr size_t kShortestLoose = 3;
constexpr size_t kMostLanes = 8;

class PanelFinder : Panels {
 public:
  PanelFinder(const Arrangement& arrangement, size_t player, std::span<const Index> labels)
      : form_(*arrangement.forms[0]),
        layout_(arrangement.layout),
        tree_(layout_.trees[player]),
        span_(layout_.span()),
        labels_(labels) {
    CutRows(SortTerms(player), arrangement.sequences[player]);
    const bool sums_by_terminal = !arrangement.terms.empty() || !arrangement.products.empty();
    if (!sums_by_terminal) DropZeros(arrangement, player);
    if (arrangement.across == Across::kHistories) FindHeads(arrangement.sequences[1 - player]);
  }

  Panels Find() && {
    lanes.reserve(parts.size() + span_);
    lines.reserve(parts.size() / span_ + 1);
    panels.reserve(lines.capacity());
    std::vector<Candidate> candidates;
    candidates.reserve(lines.capacity());
    if (span_ == 1) {
      for (Index p = 0; p < parts.size(); ++p) {
        lanes.push_back(p);
        candidates.push_back(Propose(p, parts[p].terms, {p, true}));
      }
    } else {
      FindLines(candidates);
    }
    Stack(candidates);
    return std::move(*this);
  }

 private:
  // A row, or a line whose lanes share their columns. In order, those with like columns adjoin.
  struct Candidate {
    std::array<uint64_t, 2> order;
    Range columns;
    Index part;  // Of a line, any one.
    Line line;
    Reading reading = Reading::kShared;
  };

  // Returns where each sequence's terms start.
  std::vector<Index> SortTerms(size_t player) {
    const std::vector<Index>& own = form_.sides[player].last;
    const std::vector<Index> firsts =
        form_.players() == 2 ? std::vector<Index>() : FirstAlike(form_, player);
    const std::vector<Index>& column = form_.players() == 2 ? form_.sides[1 - player].last : firsts;
    std::vector<Index> starts(form_.sides[player].sequences() + 2, 0);
    for (const Index s : own) ++starts[s + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    terminals.resize(own.size());
    columns.reserve(2 * own.size());  // Pages that are never touched cost nothing.
    columns.resize(own.size());
    for (Index z = 0; z < own.size(); ++z) {
      const Index at = starts[own[z] + 1]++;
      terminals[at] = z;
      columns[at] = column[z];
    }
    starts.pop_back();

    std::vector<uint64_t> row;
    for (size_t s = 0; s + 1 < starts.size(); ++s) {
      if (std::is_sorted(columns.data() + starts[s], columns.data() + starts[s + 1])) continue;
      row.clear();
      for (Index t = starts[s]; t < starts[s + 1]; ++t)
        row.push_back(uint64_t{columns[t]} << 32 | terminals[t]);
      std::ranges::sort(row);
      for (size_t k = 0; k < row.size(); ++k) {
        columns[starts[s] + k] = row[k] >> 32;
        terminals[starts[s] + k] = static_cast<Index>(row[k]);
      }
    }
    return starts;
  }

  // A sequence's first part has the sequence's own number.
  void CutRows(std::span<const Index> starts, std::span<const Offset> places) {
    const auto part = [&](Index s, Index begin, Offset target) {
      return RowPart{{begin, std::min(starts[s + 1] - begin, kLongestPart)}, s, target};
    };
    parts.reserve(places.size() + terminals.size() / kLongestPart);
    for (Index s = 0; s < places.size(); ++s)
      parts.push_back(part(s, starts[s], places[s] - tree_.first_sequence));
    spare = tree_.sequences;
    for (Index s = 0; s < places.size(); ++s) {
      for (Index begin = starts[s] + kLongestPart; begin < starts[s + 1]; begin += kLongestPart) {
        parts.push_back(part(s, begin, spare));
        carries.push_back({parts[s].target, spare});
        spare += layout_.runs();
      }
    }
  }

  // A term whose payoff is 0 in every lane adds nothing. The rows are cut already, so the other
  // terms are summed as before.
  void DropZeros(const Arrangement& arrangement, size_t player) {
    for (RowPart& part : parts) {
      const Range all = std::exchange(part.terms, {part.terms.begin, 0});
      for (Index t = all.begin; t < all.begin + all.size; ++t) {
        const auto pays = [&](const SequenceForm* form) {
          return form->sides[player].payoffs[terminals[t]] != 0;
        };
        if (!std::ranges::any_of(arrangement.forms, pays)) continue;
        const Index kept = all.begin + part.terms.size++;
        terminals[kept] = terminals[t];
        columns[kept] = columns[t];
      }
    }
  }

  void FindHeads(std::span<const Offset> places) {
    column_places_ = places;
    heads_.resize(layout_.by_sequence / span_);
    for (Index s = places.size(); s-- > 0;) heads_[places[s] / span_] = s;
  }

  std::span<const Index> Of(Range range) const {
    return {columns.data() + range.begin, range.size};
  }

  Range Unite(Range a, Range b) {
    if (a.size < b.size) std::swap(a, b);
    if (b.size == 0 || std::ranges::equal(Of(a), Of(b))) return a;
    const auto begin = static_cast<Index>(columns.size());
    columns.resize(begin + a.size + b.size);
    const Index* end = std::ranges::set_union(Of(a), Of(b), &columns[begin]).out;
    const auto size = static_cast<Index>(end - &columns[begin]);
    columns.resize(size == a.size ? begin : begin + size);
    return size == a.size ? a : Range{begin, size};
  }

  Candidate Propose(Index part, Range range, Line line) const {
    if (range.size == 0) return {{0, parts[part].target}, range, part, line};
    const uint64_t label = labels_[parts[part].sequence];
    return {
        {label << 32 | Of(range).front(), uint64_t{Of(range).back()} << 32 | parts[part].target},
        range,
        part,
        line};
  }
  static Index LabelOf(const Candidate& candidate) { return candidate.order[0] >> 32; }

  Line AddLanes(std::span<const Index> members, bool whole) {
    const auto first = static_cast<Index>(lanes.size());
    for (size_t k = 0; k < span_; ++k) lanes.push_back(k < members.size() ? members[k] : kPadding);
    return {first, whole};
  }

  struct Size {
    size_t rows = 0;
    size_t terms = 0;
    Index longest = 0;  // The part.
  };
  Size SizeOf(std::span<const Index> members) const {
    Size size;
    for (const Index p : members) {
      if (p == kPadding) continue;
      if (size.rows++ == 0 || parts[p].terms.size > parts[size.longest].terms.size)
        size.longest = p;
      size.terms += parts[p].terms.size;
    }
    return size;
  }

  static size_t MostSteps(Size size, bool whole) {
    return (kRowsInStep * size.terms / kTermsInStep + (whole ? size.rows : 0)) / kRowsInStep;
  }

  // Makes a line of those parts, if they have enough columns in common.
  bool Share(std::span<const Index> members, bool whole, std::vector<Candidate>& candidates) {
    const Size size = SizeOf(members);
    const size_t most = MostSteps(size, whole);
    // Rows with different labels seldom have a column in common.
    size_t least = 0;
    for (Index label = kNoLabel; const Index p : members) {
      if (p != kPadding &&
          std::exchange(label, labels_[parts[p].sequence]) != labels_[parts[p].sequence])
        least += parts[p].terms.size;
    }
    if (least > most) return false;

    const size_t before = columns.size();
    Range all = parts[size.longest].terms;
    for (const Index p : members) {
      if (p != kPadding && p != size.longest && all.size <= most) all = Unite(all, parts[p].terms);
    }
    // Long rows that fill only half of a line do better among the loose ones.
    const bool half_empty = whole && 2 * size.rows <= span_ && all.size > span_;
    if (all.size > most || half_empty) {
      columns.resize(before);
      return false;
    }
    candidates.push_back(Propose(size.longest, all, AddLanes(members, whole)));
    return true;
  }

  // Appends a row's columns as those of an aligned line, if they are all in that lane.
  std::optional<Range> InLane(Range row, size_t lane) {
    const Range aligned{static_cast<Index>(columns.size()), row.size};
    Index laps = 0;
    for (Index t = row.begin; t < row.begin + row.size; ++t) {
      const Offset place = column_places_[columns[t]];
      if (place % span_ != lane) return std::nullopt;
      const Index head = heads_[place / span_];
      if (t > row.begin && laps + head < columns.back()) laps += column_places_.size();
      columns.push_back(laps + head);
    }
    return aligned;
  }

  // Makes a line of a whole vector of rows, if each has its columns in its own lane, and those are
  // in few vectors.
  bool Align(std::span<const Index> members, std::vector<Candidate>& candidates) {
    if (heads_.empty()) return false;
    const Size size = SizeOf(members);
    if (size.terms == 0) return false;
    const size_t before = columns.size();
    std::array<Range, kMostLanes> rows;
    Range all;
    for (size_t lane = 0; lane < span_; ++lane) {
      if (members[lane] == kPadding) continue;
      const std::optional<Range> row = InLane(parts[members[lane]].terms, lane);
      if (row) all = Unite(all, rows[lane] = *row);
      if (!row || all.size > MostSteps(size, true)) {
        columns.resize(before);
        return false;
      }
    }
    for (size_t lane = 0; lane < span_; ++lane) {
      if (members[lane] != kPadding)
        std::ranges::copy(Of(rows[lane]), columns.data() + parts[members[lane]].terms.begin);
    }
    // The lines of one panel have one label in their first lane.
    const Index first = *std::ranges::find_if(members, [](Index p) { return p != kPadding; });
    candidates.push_back(Propose(first, all, AddLanes(members, true)));
    candidates.back().reading = Reading::kAligned;
    return true;
  }

  void AddGathering(std::span<const Index> members, bool whole) {
    const RowPart& longest = parts[SizeOf(members).longest];
    panels.push_back(
        {longest.terms, static_cast<Index>(lines.size()), 1, longest.target, Reading::kGathered});
    lines.push_back(AddLanes(members, whole));
  }

  // Best is a whole vector of rows with the same columns or aligned ones, then loose rows with the
  // same columns, then a whole vector that gathers.
  void FindLines(std::vector<Candidate>& candidates) {
    std::vector<Index> homes(tree_.sequences, kPadding);  // By offset: the part.
    std::vector<Index> rest;
    std::vector<Candidate> loose;
    const auto loosen = [&](Index p) {
      rest.push_back(p);
      if (parts[p].terms.size >= kShortestLoose) loose.push_back(Propose(p, parts[p].terms, {}));
    };
    for (Index p = 0; p < parts.size(); ++p) {
      if (parts[p].target < homes.size()) {
        homes[parts[p].target] = p;
      } else {
        loosen(p);
      }
    }
    std::vector<Offset> unshared;
    for (Offset home = 0; home < homes.size(); home += span_) {
      const std::span members(&homes[home], span_);
      if (Align(members, candidates) || Share(members, true, candidates)) continue;
      unshared.push_back(home);
      for (const Index p : members) {
        if (p != kPadding) loosen(p);
      }
    }

    std::ranges::sort(loose, {}, &Candidate::order);
    std::vector<bool> placed(parts.size(), false);
    for (size_t first = 0, size = 0; first < loose.size(); first += size) {
      std::array<Index, kMostLanes> members{};
      for (size = 0; size < span_ && first + size < loose.size() &&
                     LabelOf(loose[first + size]) == LabelOf(loose[first]);
           ++size) {
        members[size] = loose[first + size].part;
      }
      const std::span alike(members.data(), size);
      if (!Share(alike, false, candidates)) continue;
      for (const Index p : alike) placed[p] = true;
    }

    for (const Offset home : unshared) {
      const std::span members(&homes[home], span_);
      const Size size = SizeOf(members);
      if (2 * span_ * parts[size.longest].terms.size > 3 * size.terms + 2 * span_ ||
          std::ranges::any_of(members, [&](Index p) { return p != kPadding && placed[p]; })) {
        continue;
      }
      AddGathering(members, true);
      for (const Index p : members) {
        if (p != kPadding) placed[p] = true;
      }
    }

    std::erase_if(rest, [&](Index p) { return placed[p]; });
    std::ranges::sort(rest, {},
                      [&](Index p) { return std::pair(parts[p].terms.size, parts[p].target); });
    for (size_t first = 0; first < rest.size(); first += span_)
      AddGathering(std::span(rest).subspan(first, std::min(span_, rest.size() - first)), false);
  }

  // A step costs about one for each line, and one more for its column.
  void Stack(std::vector<Candidate>& candidates) {
    std::ranges::sort(candidates, {}, &Candidate::order);
    for (size_t c = 0; c < candidates.size(); ++c) {
      const Candidate& next = candidates[c];
      lines.push_back(next.line);
      if (c > 0 && LabelOf(next) == LabelOf(candidates[c - 1]) &&
          next.reading == panels.back().reading && panels.back().lines < kMostLines) {
        Panel& panel = panels.back();
        const size_t before = columns.size();
        const Range all = Unite(panel.steps, next.columns);
        const size_t apart = panel.steps.size * (panel.lines + 1) + 2 * next.columns.size;
        if (all.size * (panel.lines + 2) <= apart) {
          panel.steps = all;
          ++panel.lines;
          continue;
        }
        columns.resize(before);
      }
      const auto line = static_cast<Index>(lines.size() - 1);
      panels.push_back({next.columns, line, 1, parts[next.part].target, next.reading});
    }
  }

  const SequenceForm& form_;
  const Layout& layout_;
  const TreeLayout& tree_;
  size_t span_;
  std::span<const Index> labels_;
  // Only where lines may be aligned.
  std::span<const Offset> column_places_;
  std::vector<Index> heads_;  // By vector of the opponent's: its lowest sequence.
};

}  // namespace

std::vector<Index> FirstAlike(const SequenceForm& form, size_t player) {
  constexpr Index kFree = ~Index{0};
  std::vector<Index> firsts(form.terminals());
  if (form.players() == 2) {
    const SequenceForm::Side& other = form.sides[1 - player];
    std::vector<Index> first(other.sequences(), kFree);
    for (Index z = 0; z < firsts.size(); ++z)
      firsts[z] = first[other.last[z]] = std::min(first[other.last[z]], z);
    return firsts;
  }
  size_t most = 1;
  for (size_t j = 0; j < form.players(); ++j) {
    if (j != player) most = std::min(most * form.sides[j].sequences(), form.terminals());
  }
  std::vector<Index> table(std::bit_ceil(most + most / 2 + 1), kFree);
  for (Index z = 0; z < firsts.size(); ++z) {
    uint64_t hash = 0;
    for (size_t j = 0; j < form.players(); ++j) {
      if (j != player) hash = Mix(hash, form.sides[j].last[z]);
    }
    const auto differs = [&](Index other) {
      for (size_t j = 0; j < form.players(); ++j) {
        if (j != player && form.sides[j].last[other] != form.sides[j].last[z]) return true;
      }
      return false;
    };
    const auto slot = [&]() -> Index& { return table[hash & (table.size() - 1)]; };
    while (slot() != kFree && differs(slot())) ++hash;
    firsts[z] = slot() = std::min(slot(), z);
  }
  return firsts;
}

Panels FindPanels(const Arrangement& arrangement, size_t player, std::span<const Index> labels) {
  return PanelFinder(arrangement, player, labels).Find();
}

}  // namespace nearnash
