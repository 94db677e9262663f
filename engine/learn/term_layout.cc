#include "engine/learn/term_layout.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <tuple>

#include "engine/base/hash.h"

namespace nearnash {
namespace {

// Equal coefficients are looked for among about this many recent ones, which stay in cache.
constexpr size_t kRecentCoefficients = 2048;
constexpr size_t kMostLanes = 8;

struct RowPart {
  Index sequence;
  Index begin;  // In the terminals sorted by sequence.
  Index length;
  Index number;  // Among the parts of its row.
  Offset target;
};

class TermArranger {
 public:
  TermArranger(size_t player, Extras extras, Arrangement& arrangement)
      : player_(player),
        extras_(extras),
        arrangement_(arrangement),
        layout_(arrangement.layout),
        form_(*arrangement.forms[0]),
        terms_(layout_.terms.emplace_back()),
        recent_(std::bit_ceil(std::min<size_t>(form_.terminals(), kRecentCoefficients)) * 2,
                kNone) {}

  void Run() {
    terms_.first_term = layout_.by_term;
    if (extras_.term_places) arrangement_.terms.emplace_back(form_.terminals());
    std::vector<RowPart> parts = CutRows();
    // Equal lengths save padding, and equal part numbers keep a dense matrix's tiles dense.
    std::ranges::sort(parts, {}, [](const RowPart& part) {
      return std::tuple(kLongestPart - part.length, part.number, part.target);
    });
    const size_t tile_rows = kSlices * layout_.span();
    std::vector<std::span<const RowPart>> tiles;
    size_t slots = 0;
    for (size_t row = 0; row < parts.size(); row += tile_rows) {
      tiles.emplace_back(&parts[row], std::min(tile_rows, parts.size() - row));
      slots += parts[row].length * kSlices;
    }
    // Threads take runs of tiles, and in this order seldom write to the same cache line.
    if (layout_.span() > 1) {
      std::ranges::sort(tiles, {}, [](auto rows) { return rows[rows.size() / 2].target; });
    }
    // Pages that are never touched cost nothing, whereas growing would hold two copies.
    terms_.entries.reserve(slots);
    terms_.columns.reserve(slots * layout_.span() * layout_.opponents);
    terms_.payoffs.reserve(slots * layout_.width);
    for (const std::span<const RowPart> rows : tiles) AddTile(rows);
    layout_.by_term += slots * layout_.width;
  }

 private:
  static constexpr Index kNone = ~Index{0};

  std::vector<RowPart> CutRows() {
    const SequenceForm::Side& side = form_.sides[player_];
    std::vector<Index> starts(side.sequences() + 2, 0);
    for (const Index s : side.last) ++starts[s + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    terminals_.resize(form_.terminals());
    for (Index z = 0; z < form_.terminals(); ++z) terminals_[starts[side.last[z] + 1]++] = z;

    const TreeLayout& tree = layout_.trees[player_];
    auto spare = static_cast<Offset>(tree.sequences);
    std::vector<RowPart> parts;
    for (Index s = 0; s < side.sequences(); ++s) {
      const Offset home = arrangement_.sequences[player_][s] - tree.first_sequence;
      const Index end = starts[s + 1];
      for (Index begin = starts[s], number = 0; number == 0 || begin < end; begin += kLongestPart) {
        parts.push_back({s, begin, std::min(end - begin, kLongestPart), number, home});
        if (number++ == 0) continue;
        parts.back().target = spare;
        terms_.carries.push_back({home, spare});
        spare += layout_.runs();
      }
    }
    dump_ = spare;
    layout_.by_row = std::max(layout_.by_row, spare + layout_.width);
    return parts;
  }

  Index Terminal(std::span<const RowPart> rows, size_t row, size_t step) const {
    return row < rows.size() && step < rows[row].length ? terminals_[rows[row].begin + step]
                                                        : kNone;
  }

  // Padding reads the player's own empty sequence, which is 1.
  Offset Column(Index z, size_t opponent) const {
    if (z == kNone || form_.players() == 1) return arrangement_.sequences[player_][0];
    const size_t j = opponent + (opponent >= player_ ? 1 : 0);
    return arrangement_.sequences[j][form_.sides[j].last[z]];
  }

  bool IsDense(std::span<const RowPart> rows) const {
    if (layout_.span() == 1 || rows.back().length != rows[0].length) return false;
    for (size_t row = 1; row < rows.size(); ++row) {
      for (size_t step = 0; step < rows[0].length; ++step) {
        for (size_t j = 0; j < layout_.opponents; ++j) {
          if (Column(Terminal(rows, row, step), j) != Column(Terminal(rows, 0, step), j))
            return false;
        }
      }
    }
    return true;
  }

  void AddTile(std::span<const RowPart> rows) {
    const size_t span = layout_.span();
    const Tile tile{rows[0].length, IsDense(rows), terms_.entries.size(), terms_.columns.size()};
    terms_.tiles.push_back(tile);
    for (size_t row = 0; row < kSlices * span; ++row) {
      const bool real = row < rows.size();
      terms_.rows.push_back(real ? rows[row].target : dump_);
      terms_.owners.push_back(arrangement_.sequences[player_][real ? rows[row].sequence : 0]);
    }
    for (size_t step = 0; step < tile.steps; ++step) {
      for (size_t slice = 0; slice < kSlices; ++slice) {
        std::array<Index, kMostLanes> slot{};
        for (size_t k = 0; k < span; ++k) slot[k] = Terminal(rows, slice * span + k, step);
        const size_t listed = !tile.dense ? span : slice == 0 ? 1 : 0;
        for (size_t j = 0; j < layout_.opponents; ++j) {
          for (size_t k = 0; k < listed; ++k) terms_.columns.push_back(Column(slot[k], j));
        }
        AddCoefficients(std::span(slot).first(span));
      }
    }
  }

  void AddCoefficients(std::span<const Index> slot) {
    const size_t width = layout_.width;
    const size_t size = terms_.payoffs.size();
    const size_t term = terms_.first_term + terms_.entries.size() * width;
    const std::array tables = {&terms_.payoffs, &terms_.weights, &terms_.reaches};
    const auto used = std::span(tables).first(extras_.steering ? 3 : 1);
    for (Vectors* table : used) table->resize(size + width, 0);

    uint64_t hash = 0;
    for (size_t lane = 0; lane < width; ++lane) {
      const size_t k = slot.size() == 1 ? 0 : lane;
      const Index z = slot[k];
      if (z == kNone) continue;
      // Lanes without a game of their own repeat the first.
      const SequenceForm& form = *arrangement_.forms[lane < arrangement_.forms.size() ? lane : 0];
      const double weight = form.weight(player_, z);
      const double payoff = terms_.payoffs[size + lane] = weight * form.sides[player_].payoffs[z];
      hash = std::rotl(hash, 7) + std::bit_cast<uint64_t>(payoff);
      if (extras_.term_places) arrangement_.terms.back()[z] = term + k;
      if (extras_.steering) {
        terms_.weights[size + lane] = weight;
        terms_.reaches[size + lane] = form.reach[z];
        hash += std::bit_cast<uint64_t>(weight) * 3 + std::bit_cast<uint64_t>(form.reach[z]) * 5;
      }
    }

    // Most games have few distinct coefficients, and sharing them keeps the gradient in cache.
    Index& seen = recent_[Mix(0, hash) & (recent_.size() - 1)];
    const bool repeated = seen != kNone && std::ranges::all_of(used, [&](const Vectors* table) {
                            return std::equal(table->data() + size, table->data() + size + width,
                                              table->data() + seen);
                          });
    if (repeated) {
      for (Vectors* table : used) table->resize(size);
    } else {
      seen = static_cast<Index>(size);
    }
    terms_.entries.push_back(seen);
  }

  size_t player_;
  Extras extras_;
  Arrangement& arrangement_;
  Layout& layout_;
  const SequenceForm& form_;
  TermLayout& terms_;
  std::vector<Index> terminals_;  // Sorted by the player's last sequence.
  std::vector<Index> recent_;     // By hash: the latest coefficients that had it.
  Offset dump_ = 0;               // Where rows of padding go.
};

}  // namespace

void ArrangeTerms(size_t player, Extras extras, Arrangement& arrangement) {
  TermArranger(player, extras, arrangement).Run();
}

}  // namespace nearnash
