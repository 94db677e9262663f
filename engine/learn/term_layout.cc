#include "engine/learn/term_layout.h"

#include <algorithm>
#include <bit>
#include <span>

#include "engine/base/hash.h"
#include "engine/base/threads.h"
#include "engine/learn/coefficients.h"
#include "engine/learn/panels.h"

namespace nearnash {
namespace {

// A tile ends after about this much of Tile::work, for threads to share.
constexpr size_t kTileWork = 1024;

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
        coefficients_(found_, player, extras.steering, arrangement) {}

  TermExtents Run(const Regions& regions, size_t threads) {
    if (extras_.joint) arrangement_.terms[player_].resize(form_.terminals());
    if (extras_.products) arrangement_.products[player_].resize(form_.terminals());
    terms_.carries = std::move(found_.carries);

    size_t indices = 0;
    for (const Panel& panel : found_.panels) indices += panel.steps.size * IndicesInStep(panel);
    // Pages that are never touched cost nothing, whereas growing would hold two copies.
    terms_.indices.reserve(indices);
    terms_.rows.reserve(found_.lanes.size());
    terms_.owners.reserve(found_.lanes.size());
    terms_.shares = {0};
    for (const std::span<Panel> region : SortIntoRegions(regions)) {
      SortByShape(region);
      AddCoefficients(region);
      if (layout_.opponents == 1) FindTwins(region);
      for (const std::span<const Panel> panels : CutTiles(region)) AddTile(panels);
      terms_.shares.push_back(terms_.tiles.size());
    }
    EvenOutShares(threads);
    return {products_, found_.spare + layout_.width};
  }

 private:
  size_t IndicesInStep(const Panel& panel) const {
    return 1 + layout_.opponents * (panel.reading == Reading::kGathered ? span_ : 1);
  }
  std::span<const Offset> EntriesOf(const Panel& panel) const {
    return {entries_.data() + panel.entries, panel.steps.size};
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

  static uint64_t ShapeOf(const Panel& panel) {
    return panel.steps.size << 12 | panel.lines << 8 | panel.twins << 4 |
           static_cast<Index>(panel.reading);
  }

  static void SortByShape(std::span<Panel> panels) {
    std::ranges::sort(panels, {}, [](const Panel& p) { return ShapeOf(p) << 32 | p.target; });
  }

  void AddCoefficients(std::span<Panel> region) {
    entries_.clear();
    for (Panel& panel : region) {
      panel.entries = entries_.size();
      coefficients_.Add(panel, entries_);
      for (const Offset entry : EntriesOf(panel)) panel.hash = Mix(panel.hash, entry);
    }
  }

  // The panels are sorted by shape, and those of a shape stay together. Twins take the first one's
  // target, which keeps them together too.
  void FindTwins(std::span<Panel> rest) const {
    while (!rest.empty()) {
      const std::span alike(rest.begin(),
                            std::ranges::upper_bound(rest, ShapeOf(rest[0]), {}, ShapeOf));
      rest = rest.subspan(alike.size());
      if (alike[0].steps.size == 0 || alike[0].reading == Reading::kGathered) continue;
      std::ranges::sort(alike, {},
                        [](const Panel& p) { return uint64_t{p.hash} << 32 | p.target; });
      for (std::span left = alike; !left.empty(); left = left.subspan(left[0].twins)) {
        Index equal = 1;
        while (equal < std::min<size_t>(MostTwins(left[0].lines), left.size()) &&
               std::ranges::equal(EntriesOf(left[0]), EntriesOf(left[equal]))) {
          ++equal;
        }
        for (Panel& panel : left.first(std::bit_floor(equal))) {
          panel.twins = std::bit_floor(equal);
          panel.target = left[0].target;
        }
      }
      SortByShape(alike);
    }
  }

  static std::vector<std::span<const Panel>> CutTiles(std::span<const Panel> rest) {
    std::vector<std::span<const Panel>> tiles;
    while (!rest.empty()) {
      const size_t most = kTileWork / (size_t{rest[0].lines} * (rest[0].steps.size + 1));
      size_t size = rest[0].twins;
      while (size < std::min(most, rest.size()) && ShapeOf(rest[size]) == ShapeOf(rest[0]))
        size += rest[0].twins;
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
                            .twins = panels[0].twins,
                            .reading = panels[0].reading,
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
    const bool gathered = panel.reading == Reading::kGathered;
    // Padding, and a lone player, read the player's own empty sequence, which is 1.
    terms_.indices.resize(first_index + steps * stride, arrangement_.sequences[player_][0]);
    Offset* const indices = terms_.indices.data() + first_index;
    for (size_t step = 0; step < steps; ++step) {
      Offset* const own = indices + step * stride;
      own[0] = EntriesOf(panel)[step];
      const Index column = found_.columns[panel.steps.begin + step];
      if (panel.reading == Reading::kShared) WriteColumn(column, own + 1, 1);
      if (panel.reading == Reading::kAligned) {
        const std::vector<Offset>& places = arrangement_.sequences[1 - player_];
        own[1] = places[column % places.size()] / span_ * span_;
      }
    }
    if (gathered || extras_.joint || extras_.products) {
      found_.ForEachTerm(panel, span_, [&](const Panels::Term& term) {
        if (gathered) WriteColumn(term.column, indices + term.step * stride + 1 + term.lane, span_);
        if (extras_.joint) {
          arrangement_.terms[player_][term.terminal] =
              terms_.terms + term.vector * layout_.width + term.lane;
        }
        if (extras_.products) {
          arrangement_.products[player_][term.terminal] =
              products_ + term.step * layout_.width + term.lane;
        }
      });
    }
    for (size_t line = 0; line < panel.lines; ++line) AddLists(found_.lines[panel.line + line]);
    terms_.terms += steps * panel.lines * layout_.width;
    products_ += steps * layout_.width;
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

  size_t player_;
  Panels found_;
  Extras extras_;
  Arrangement& arrangement_;
  const Layout& layout_;
  size_t span_;
  const SequenceForm& form_;
  TermLayout& terms_;
  CoefficientTables coefficients_;
  std::vector<Offset> entries_;  // For the steps of one region.
  size_t products_ = 0;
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
