#include "engine/equilibria/face.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace nearnash::equilibria {
namespace {

// Either integer may be far too large for a double.
double RoughQuotient(const mpz_class& top, const mpz_class& bottom) {
  constexpr long kLargestExponent = 200;  // Squares and products of these still fit a double.
  long top_exponent = 0;
  long bottom_exponent = 0;
  const double quotient = mpz_get_d_2exp(&top_exponent, top.get_mpz_t()) /
                          mpz_get_d_2exp(&bottom_exponent, bottom.get_mpz_t());
  const long exponent =
      std::clamp(top_exponent - bottom_exponent, -kLargestExponent, kLargestExponent);
  return std::ldexp(quotient, static_cast<int>(exponent));
}

}  // namespace

Face::Face(const IntegerMatrix& payoffs, size_t first_own, size_t first_opposing,
           const std::function<void()>& poll)
    : poll_(&poll), first_own_(first_own), own_(payoffs[0].size()), tight_(payoffs.size() + own_) {
  mpz_class largest = 1;
  for (const std::vector<mpz_class>& entries : payoffs) {
    rows_.push_back({first_opposing + rows_.size(), 1, entries});
    largest = std::max(largest, *std::ranges::max_element(entries));
  }
  own_unit_ = RoughQuotient(1, largest);
  for (size_t strategy = 0; strategy < own_; ++strategy) columns_.push_back(first_own + strategy);
}

// Minimises the label's slack with the primal simplex method.
bool Face::Tighten(size_t label) {
  const std::optional<size_t> row = RowOf(label);
  for (bool stalled = false; row && rows_[*row].label == label;) {
    const std::optional<size_t> column = Entering(rows_[*row], 1, stalled);
    if (!column) {
      if (rows_[*row].value != 0) return false;
      DropZeroRow(*row);
      break;
    }
    const size_t leaving = Leaving(*column, row);
    stalled = rows_[leaving].value == 0;
    Pivot(leaving, *column);
  }
  if (!tight_[label]) DropColumn(std::ranges::find(columns_, label) - columns_.begin());
  DropImpliedEqualities();
  return true;
}

std::vector<size_t> Face::SlackAtVertex() const {
  std::vector<size_t> labels;
  for (const Row& row : rows_) {
    if (row.value != 0) labels.push_back(row.label);
  }
  std::ranges::sort(labels);
  return labels;
}

std::vector<mpq_class> Face::Mixture() const {
  mpz_class total = 0;
  for (const Row& row : rows_) {
    if (IsOwn(row.label)) total += row.value;
  }
  if (total == 0) return {};
  std::vector<mpq_class> mixture(own_);
  for (const Row& row : rows_) {
    if (IsOwn(row.label)) mixture[row.label - first_own_] = mpq_class(row.value) / total;
  }
  return mixture;
}

std::vector<double> Face::Distances() const {
  std::vector<double> distances(tight_.size());
  for (const Row& row : rows_) {
    if (row.value == 0) continue;
    double square_slope = 0;
    for (size_t c = 0; c < columns_.size(); ++c) {
      if (row.entries[c] <= 0) continue;
      const double slope =
          RoughQuotient(row.entries[c], row.value) * (IsOwn(columns_[c]) ? own_unit_ : 1);
      square_slope += slope * slope;
    }
    distances[row.label] =
        square_slope > 0 ? 1 / std::sqrt(square_slope) : std::numeric_limits<double>::infinity();
  }
  return distances;
}

std::optional<size_t> Face::RowOf(size_t label) const {
  const auto found = std::ranges::find(rows_, label, &Row::label);
  if (found == rows_.end()) return std::nullopt;
  return found - rows_.begin();
}

// A column whose entry has this sign: the largest, or Bland's choice, which cannot cycle, if the
// last pivot made no progress.
std::optional<size_t> Face::Entering(const Row& row, int sign, bool stalled) const {
  std::optional<size_t> best;
  for (size_t c = 0; c < columns_.size(); ++c) {
    if (sgn(row.entries[c]) != sign) continue;
    if (!best || (stalled ? columns_[c] < columns_[*best]
                          : sign * cmp(row.entries[c], row.entries[*best]) > 0)) {
      best = c;
    }
  }
  return best;
}

// The ratio test. The polytope is bounded, so some row blocks every column.
size_t Face::Leaving(size_t column, std::optional<size_t> preferred) const {
  size_t best = rows_.size();
  mpz_class own;
  mpz_class other;
  for (size_t r = 0; r < rows_.size(); ++r) {
    if (rows_[r].entries[column] <= 0) continue;
    if (best < rows_.size()) {
      own = rows_[r].value * rows_[best].entries[column];
      other = rows_[best].value * rows_[r].entries[column];
      const bool wins_tie =
          r == preferred || (best != preferred && rows_[r].label < rows_[best].label);
      if (own > other || (own == other && !wins_tie)) continue;
    }
    best = r;
  }
  return best;
}

// Integer pivoting (Edmonds, 1967): every entry stays a minor of the payoffs, so divisions are
// exact.
void Face::Pivot(size_t row, size_t column) {
  (*poll_)();
  Row& pivot_row = rows_[row];
  mpz_class& pivot = pivot_row.entries[column];
  mpz_class product;
  for (Row& other : rows_) {
    if (&other == &pivot_row) continue;
    mpz_class& factor = other.entries[column];
    const auto eliminate = [&](mpz_class& entry, const mpz_class& above) {
      mpz_mul(product.get_mpz_t(), entry.get_mpz_t(), pivot.get_mpz_t());
      mpz_submul(product.get_mpz_t(), factor.get_mpz_t(), above.get_mpz_t());
      mpz_divexact(entry.get_mpz_t(), product.get_mpz_t(), determinant_.get_mpz_t());
    };
    for (size_t c = 0; c < columns_.size(); ++c) {
      if (c != column) eliminate(other.entries[c], pivot_row.entries[c]);
    }
    eliminate(other.value, pivot_row.value);
    factor = -factor;
  }
  std::swap(pivot, determinant_);
  std::swap(pivot_row.label, columns_[column]);
}

void Face::DropColumn(size_t column) {
  tight_[columns_[column]] = true;
  columns_[column] = columns_.back();
  columns_.pop_back();
  for (Row& row : rows_) {
    std::swap(row.entries[column], row.entries.back());
    row.entries.pop_back();
  }
}

// The row's value is 0 and its entries have one sign, so it stays 0 only if their columns do.
void Face::DropZeroRow(size_t row) {
  for (size_t c = columns_.size(); c-- > 0;) {
    if (rows_[row].entries[c] != 0) DropColumn(c);
  }
  tight_[rows_[row].label] = true;
  rows_.erase(rows_.begin() + static_cast<ptrdiff_t>(row));
}

// For a row whose value is 0. Pivots without leaving the vertex until an edge raises that value, or
// the row shows that none can.
bool Face::CanBeSlack(size_t row) {
  while (const std::optional<size_t> column = Entering(rows_[row], -1, true)) {
    const size_t leaving = Leaving(*column, std::nullopt);
    if (rows_[leaving].value != 0) return true;
    Pivot(leaving, *column);
  }
  return false;
}

// In a degenerate game, some tight labels can force others. Finding those keeps `tight_` exact.
void Face::DropImpliedEqualities() {
  std::vector<bool> can_be_slack(tight_.size());
  const auto in_doubt = [&](const Row& row) { return row.value == 0 && !can_be_slack[row.label]; };
  while (true) {
    const size_t row = std::ranges::find_if(rows_, in_doubt) - rows_.begin();
    if (row == rows_.size()) return;
    if (CanBeSlack(row)) {
      can_be_slack[rows_[row].label] = true;
    } else {
      DropZeroRow(row);
    }
  }
}

}  // namespace nearnash::equilibria
