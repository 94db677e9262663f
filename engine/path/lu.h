// LU factorisations of the path's Newton matrix, whose values change while its pattern stays. It
// has a row and a column for each sequence, and after those for each infoset. An infoset's touch
// only its actions and its parent sequence.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "nearnash/game.h"

namespace nearnash::path {

// Whether to give up. It may be called from another thread than the one that it was given to.
using StopCheck = std::function<bool()>;

// A place that may be nonzero. One whose row or column equals the matrix's size is ignored.
struct Entry {
  Index row;
  Index column;
};

class Lu {
 public:
  virtual ~Lu() = default;

  // Factorises `values`, which it may overwrite. Returns the determinant's sign, or 0 if the
  // matrix is singular or the work was stopped. Throws std::bad_alloc for lack of memory.
  virtual int Factor(const StopCheck& stopped) = 0;
  // Replaces a right-hand side with the solution, of which only the sequences' part is meant. The
  // infosets' part of the right-hand side must be no more than rounding.
  virtual void Solve(std::span<double> vector) = 0;

  std::vector<Index> slots;    // By entry: its place in `values`. Repeated entries share one.
  std::vector<double> values;  // For the caller to fill.
  std::vector<Index> leads;    // By infoset, for the caller to fill: its likeliest sequence.
  bool threaded = false;       // Whether it uses the calling TBB arena.
  double flops = 0;            // Of one factorisation, estimated from the pattern.
};

constexpr double DenseFlops(Index size) { return 2.0 / 3 * size * size * size; }

// Eigen's, with partial pivoting.
std::unique_ptr<Lu> DenseLu(Index size, std::span<const Infoset> infosets,
                            std::span<const Entry> entries);
// KLU's, with one fill-reducing ordering for all factorisations.
std::unique_ptr<Lu> SparseLu(Index size, std::span<const Infoset> infosets,
                             std::span<const Entry> entries);
// Our own, which follows the structure of a game's tree.
std::unique_ptr<Lu> FrontalLu(Index size, std::span<const Infoset> infosets,
                              std::span<const Entry> entries);

enum class Pivoting {
  kDynamic,  // By the values, as in DenseLu and SparseLu.
  kStatic,   // By the pattern, as in FrontalLu: many times as fast, but with fewer digits.
};

inline constexpr double kMostEntries = 5e7;  // About a gigabyte of pattern.

// Whichever suits a matrix in which `coupled` entries link one player to another. Null if each
// factorisation would take over a minute or so.
inline std::unique_ptr<Lu> MakeLu(Index size, std::span<const Infoset> infosets,
                                  std::span<const Entry> entries, size_t coupled,
                                  Pivoting pivoting = Pivoting::kDynamic) {
  constexpr double kMostFlops = 1e11;
  // Matrices this small, or this full, are factorised faster as dense ones.
  constexpr Index kAlwaysDense = 32;
  constexpr double kDenseShare = 0.2;
  const bool dense =
      size <= kAlwaysDense || static_cast<double>(coupled) > kDenseShare * size * size;
  const auto make = pivoting == Pivoting::kStatic ? FrontalLu : dense ? DenseLu : SparseLu;
  if (make == DenseLu && DenseFlops(size) > kMostFlops) return nullptr;
  std::unique_ptr<Lu> lu = make(size, infosets, entries);
  if (lu->flops > kMostFlops) lu.reset();
  return lu;
}

}  // namespace nearnash::path
