#include "engine/learn/term_layout.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <tuple>

#include "engine/base/hash.h"
#include "engine/base/threads.h"
#include "engine/learn/panels.h"

namespace nearnash {
namespace {

// Equal coefficients are looked for among about this many recent steps, which stay in cache.
constexpr size_t kRecentSteps = 2048;
// A tile ends after about this much of Tile::work, for threads to share.
constexpr size_t kTileWork = 1024;
// A terminal of less reach weighs nothing in the steering, but its floor must be finite.
constexpr double kLeastReach = 1e-290;

// Handing work to another thread costs a microsecond or two. This much of Tile::work is about five.
constexpr size_t kLeastShare = 4096;
// A thread's share is its region's tiles, unless one would then have this many times an even share.
constexpr double kMostInRegion = 1.3;

// The lengths of a player's own arrays, besides TermLayout::terms.
struct TermExtents {
  size_t products = 0;
  size_t rows = 0;
};

class TermArranger {
 public:
  using Panel = Panels::Panel;

  TermArranger(size_t player, Panels found, Extras extras, Arrangement& arrangement)
      : player_(player),
        found_(std::move(found)),
        extras_(extras),
        arrangement_(arrangement),
        layout_(arrangement.layout),
        span_(layout_.span()),
        form_(*arrangement.forms[0]),
        terms_(arrangement.layout.terms[player]),
        recent_(std::bit_ceil(std::min<size_t>(form_.terminals(), kRecentSteps)) * 2, kNone) {}

  TermExtents Run(const Regions& regions, size_t threads) {
    if (extras_.joint) arrangement_.terms[player_].resize(form_.terminals());
    if (extras_.products) arrangement_.products[player_].resize(form_.terminals());
    terms_.carries = std::move(found_.carries);

    size_t indices = 0;
    size_t terms = 0;
    for (const Panel& panel : found_.panels) {
      indices += panel.steps.size * IndicesInStep(panel);
      terms += size_t{panel.steps.size} * panel.lines * layout_.width;
    }
    // Pages that are never touched cost nothing, whereas growing would hold two copies.
    terms_.indices.reserve(indices);
    terms_.rows.reserve(found_.lanes.size());
    terms_.owners.reserve(found_.lanes.size());
    for (Vectors* table : Tables()) table->reserve(terms);
    terms_.shares = {0};
    for (const std::span<Panel> region : SortIntoRegions(regions)) {
      for (const std::span<const Panel> panels : CutTiles(region)) AddTile(panels);
      terms_.shares.push_back(terms_.tiles.size());
    }
    EvenOutShares(threads);
    return {products_, found_.spare + layout_.width};
  }

 private:
  static constexpr Index kNone = ~Index{0};

  std::span<Vectors* const> Tables() const { return {tables_.data(), extras_.steering ? 3U : 1U}; }
  size_t IndicesInStep(const Panel& panel) const {
    return 1 + layout_.opponents * (panel.gathers ? span_ : 1);
  }

  // A row of the trunk goes where the plans that it reads are.
  Index RegionOf(const Panel& panel, const Regions& regions) const {
    const auto lanes = std::span(found_.lanes).subspan(found_.lines[panel.line].lanes, span_);
    const Index first = std::ranges::min(lanes);
    if (first == Panels::kPadding) return 0;
    const Panels::RowPart& part = found_.parts[first];
    Index region = regions[player_][part.sequence];
    for (size_t j = 0; j < form_.players() && region == kTrunk && part.terms.size > 0; ++j) {
      const Index z = found_.terminals[part.terms.begin + part.terms.size / 2];
      region = regions[j][form_.sides[j].last[z]];
    }
    return region == kTrunk ? 0 : region;
  }

  std::vector<std::span<Panel>> SortIntoRegions(const Regions& regions) {
    if (regions.empty()) return {found_.panels};
    for (Panel& panel : found_.panels) panel.region = RegionOf(panel, regions);
    std::ranges::sort(found_.panels, {}, &Panel::region);
    std::vector<std::span<Panel>> sorted;
    for (std::span rest(found_.panels); !rest.empty(); rest = rest.subspan(sorted.back().size()))
      sorted.emplace_back(rest.begin(),
                          std::ranges::upper_bound(rest, sorted.size(), {}, &Panel::region));
    return sorted;
  }

  // Where the regions do not divide the tiles well, as in a matrix game, they are cut by their
  // work.
  void EvenOutShares(size_t threads) {
    if (threads == 1) return;
    std::vector<size_t> before = {0};  // By tile: the work.
    for (const Tile& tile : terms_.tiles) before.push_back(before.back() + tile.work());
    const size_t shares = std::clamp<size_t>(before.back() / kLeastShare, 1, threads);
    size_t most = 0;
    for (size_t k = 1; k < terms_.shares.size(); ++k)
      most = std::max(most, before[terms_.shares[k]] - before[terms_.shares[k - 1]]);
    if (most * shares <= kMostInRegion * before.back()) return;
    terms_.shares = {0};
    for (size_t k = 1; k <= shares; ++k)
      terms_.shares.push_back(std::ranges::lower_bound(before, before.back() * k / shares) -
                              before.begin());
  }

  static std::vector<std::span<const Panel>> CutTiles(std::span<Panel> region) {
    const auto shape = [](const Panel& panel) {
      return panel.steps.size << 8 | panel.lines << 1 | (panel.gathers ? 1 : 0);
    };
    std::ranges::sort(region, {}, [&](const Panel& panel) {
      return uint64_t{shape(panel)} << 32 | panel.target;
    });
    std::vector<std::span<const Panel>> tiles;
    for (std::span<const Panel> rest = region; !rest.empty();) {
      const size_t most = kTileWork / (size_t{rest[0].lines} * (rest[0].steps.size + 1));
      size_t size = 1;
      while (size < std::min(most, rest.size()) && shape(rest[size]) == shape(rest[0])) ++size;
      tiles.push_back(rest.first(size));
      rest = rest.subspan(size);
    }
    // In this order, tiles that write to the same cache lines run close in time, and on one thread.
    std::ranges::sort(tiles, {}, [](auto panels) { return panels[panels.size() / 2].target; });
    return tiles;
  }

  void AddTile(std::span<const Panel> panels) {
    terms_.tiles.push_back({.panels = static_cast<uint32_t>(panels.size()),
                            .lines = panels[0].lines,
                            .steps = panels[0].steps.size,
                            .gathers = panels[0].gathers,
                            .line = static_cast<uint32_t>(terms_.rows.size() / span_),
                            .index = terms_.indices.size(),
                            .term = terms_.terms,
                            .product = products_});
    for (const Panel& panel : panels) AddPanel(panel);
  }

  // The places of a column's sequences, `stride` apart.
  void WriteColumn(Index column, Offset* to, size_t stride) const {
    if (form_.players() == 2) {
      *to = arrangement_.sequences[1 - player_][column];
      return;
    }
    for (size_t j = 0; j < form_.players(); ++j) {
      if (j == player_) continue;
      *to = arrangement_.sequences[j][form_.sides[j].last[column]];
      to += stride;
    }
  }

  void AddPanel(const Panel& panel) {
    const size_t steps = panel.steps.size;
    const size_t stride = IndicesInStep(panel);
    const size_t first_index = terms_.indices.size();
    const size_t first_entry = terms_.payoffs.size();
    // Padding, and a lone player, read the player's own empty sequence, which is 1.
    terms_.indices.resize(first_index + steps * stride, arrangement_.sequences[player_][0]);
    Offset* const indices = terms_.indices.data() + first_index;
    for (Vectors* table : Tables())
      table->resize(first_entry + steps * panel.lines * layout_.width,
                    table == &terms_.floors ? 1 : 0);
    for (size_t step = 0; step < steps && !panel.gathers; ++step)
      WriteColumn(found_.columns[panel.steps.begin + step], indices + step * stride + 1, 1);

    for (size_t line = 0; line < panel.lines; ++line) {
      const Panels::Line own = found_.lines[panel.line + line];
      AddLists(own);
      for (size_t lane = 0; lane < span_; ++lane) {
        if (const Index part = found_.lanes[own.lanes + lane]; part != Panels::kPadding)
          AddRow(panel, found_.parts[part], line, lane, first_entry, indices);
      }
    }
    terms_.terms += steps * panel.lines * layout_.width;
    products_ += steps * layout_.width;
    ShareCoefficients(panel, first_entry, indices);
  }

  void AddLists(Panels::Line line) {
    const Offset home = layout_.trees[player_].first_sequence;
    const size_t first = terms_.rows.size();
    for (size_t lane = 0; lane < span_; ++lane) {
      terms_.rows.push_back(found_.spare);  // Where rows of padding go.
      terms_.owners.push_back(home);
    }
    for (size_t lane = 0; lane < span_; ++lane) {
      const Index index = found_.lanes[line.lanes + lane];
      if (index == Panels::kPadding) continue;
      const Panels::RowPart& part = found_.parts[index];
      const size_t shift = line.whole ? lane : 0;
      terms_.rows[first + lane - shift] = part.target - shift;
      terms_.owners[first + lane - shift] = arrangement_.sequences[player_][part.sequence] - shift;
    }
    if (line.whole && span_ > 1) terms_.rows[first + 1] = terms_.owners[first + 1] = kWholeVector;
  }

  // `entry` is where the coefficients of the panel start.
  void AddRow(const Panel& panel, Panels::RowPart part, size_t line, size_t lane, size_t entry,
              Offset* indices) {
    const size_t width = layout_.width;
    const Index* const steps = found_.columns.data() + panel.steps.begin;
    const double count = form_.sides[player_].counts[part.sequence];
    for (size_t run = 0; run < layout_.runs(); ++run) {
      // Lanes without a game of their own repeat the first.
      const SequenceForm& form = *arrangement_.forms[run < arrangement_.forms.size() ? run : 0];
      const double* const payoffs = form.sides[player_].payoffs.data();
      for (size_t t = part.terms.begin, step = 0; t < part.terms.begin + part.terms.size;
           ++t, ++step) {
        if (panel.gathers) {
          WriteColumn(found_.columns[t], indices + step * IndicesInStep(panel) + 1 + lane, span_);
        } else {
          while (steps[step] != found_.columns[t]) ++step;
        }
        const Index z = found_.terminals[t];
        const size_t term = (step * panel.lines + line) * width + lane;
        const size_t at = entry + term + run;
        const double weight = form.reach[z] * (form.members[z] / count);
        terms_.payoffs[at] = weight * payoffs[z];
        if (extras_.steering) {
          terms_.weights[at] = weight;
          terms_.floors[at] = kSteeringEpsilon / std::max(form.reach[z], kLeastReach);
        }
        if (extras_.joint) arrangement_.terms[player_][z] = terms_.terms + term;
        if (extras_.products) arrangement_.products[player_][z] = products_ + step * width + lane;
      }
    }
  }

  // Most games have few distinct coefficients, and sharing them keeps the gradient in cache.
  void ShareCoefficients(const Panel& panel, size_t first, Offset* indices) {
    const size_t size = panel.lines * layout_.width;
    size_t kept = first;
    for (size_t step = 0, at = first; step < panel.steps.size; ++step, at += size) {
      uint64_t hash = 0;
      for (const Vectors* table : Tables()) {
        for (size_t k = at; k < at + size; ++k)
          hash = std::rotl(hash, 7) + std::bit_cast<uint64_t>((*table)[k]);
      }
      Index& seen = recent_[Mix(size, hash) & (recent_.size() - 1)];
      const auto repeats = [&](const Vectors* table) {
        return std::equal(table->data() + at, table->data() + at + size, table->data() + seen);
      };
      if (seen == kNone || seen + size > kept || !std::ranges::all_of(Tables(), repeats)) {
        for (Vectors* table : Tables()) {
          if (kept != at) std::copy_n(table->data() + at, size, table->data() + kept);
        }
        seen = kept;
        kept += size;
      }
      indices[step * IndicesInStep(panel)] = seen;
    }
    for (Vectors* table : Tables()) table->resize(kept);
  }

  size_t player_;
  Panels found_;
  Extras extras_;
  Arrangement& arrangement_;
  const Layout& layout_;
  size_t span_;
  const SequenceForm& form_;
  TermLayout& terms_;
  size_t products_ = 0;
  std::array<Vectors*, 3> tables_ = {&terms_.payoffs, &terms_.weights, &terms_.floors};
  std::vector<Index> recent_;  // By hash: the latest coefficients that had it.
};

// Each gradient was arranged as if it were the only one. This puts their arrays end to end.
void JoinTerms(std::span<const TermExtents> extents, Arrangement& arrangement) {
  Layout& layout = arrangement.layout;
  for (size_t i = 0; i < extents.size(); ++i) {
    for (Tile& tile : layout.terms[i].tiles) {
      tile.term += layout.by_term;
      tile.product += layout.by_product;
    }
    const auto shift = [&](Places& places, size_t by) {
      if (places.empty()) return;
      for (Offset& place : places[i]) place += by;
    };
    shift(arrangement.terms, layout.by_term);
    shift(arrangement.products, layout.by_product);
    layout.by_term += layout.terms[i].terms;
    layout.by_product += extents[i].products;
    layout.by_row = std::max(layout.by_row, extents[i].rows);
  }
}

}  // namespace

void ArrangeTerms(std::span<const std::vector<Index>> labels, const Regions& regions,
                  size_t threads, bool large, Extras extras, Arrangement& arrangement) {
  std::vector<TermExtents> extents(labels.size());
  InParallel(labels.size(), large, [&](size_t i) {
    extents[i] = TermArranger(i, FindPanels(arrangement, i, labels[i]), extras, arrangement)
                     .Run(regions, threads);
  });
  JoinTerms(extents, arrangement);
}

}  // namespace nearnash
