// A pair of points of the two best-response polytopes is an equilibrium if every label is tight in
// one of them. Following Audet, Hansen, Jaumard and Savard (2001), the search branches on which
// one, and drops a branch as soon as either face is empty. That meets far fewer vertices than the
// polytopes have. It ends at pairs of faces that cover all labels, and whose vertices are extreme.
#include "engine/equilibria/bimatrix.h"

#include <tbb/task_group.h>
#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "engine/equilibria/face.h"

namespace nearnash::equilibria {
namespace {

// Branches this near the root become tasks: enough to balance any number of cores, and few enough
// that the waiting tableaux take little memory.
constexpr int kDeepestTask = 12;
// Added to both distances, so that a label which is tight at one vertex still ranks by the other.
constexpr double kDistanceFloor = 0.01;

// A player's payoffs as positive integers with no common factor, by [own][opponent's] strategy.
IntegerMatrix PositivePayoffs(const StrategicForm& form, size_t player) {
  const size_t columns = form.strategies[1].size();
  std::vector<mpq_class> payoffs;
  mpz_class denominator = 1;
  for (size_t cell = player; cell < form.payoffs.size(); cell += 2) {
    denominator = lcm(denominator, payoffs.emplace_back(form.payoffs[cell].ToFraction()).get_den());
  }
  const mpq_class lowest = *std::ranges::min_element(payoffs);
  mpz_class divisor = 0;
  for (mpq_class& payoff : payoffs) {
    payoff = (payoff - lowest) * denominator;
    divisor = gcd(divisor, payoff.get_num());
  }
  if (divisor == 0) divisor = 1;
  IntegerMatrix matrix(form.strategies[player].size());
  for (size_t cell = 0; cell < payoffs.size(); ++cell) {
    matrix[player == 0 ? cell / columns : cell % columns].emplace_back(
        payoffs[cell].get_num() / divisor + 1);
  }
  return matrix;
}

// A face, less the parts that earlier branches have covered.
struct Region {
  Face face;
  std::vector<size_t> slack;  // Labels that must not be tight.

  bool Tighten(size_t label) {
    return face.Tighten(label) &&
           std::ranges::none_of(slack, [&](size_t other) { return face.tight()[other]; });
  }
};

class Enumeration {
 public:
  Enumeration(size_t most, const std::function<bool(size_t)>& stop) : most_(most), stop_(stop) {}

  ExtremeEquilibria Run(const StrategicForm& form) && {
    const size_t rows = form.strategies[0].size();
    const Region first{Face(PositivePayoffs(form, 1), 0, rows, poll_)};
    const Region second{Face(PositivePayoffs(form, 0), rows, 0, poll_)};
    try {
      tasks_.run_and_wait([&] { Branch(first, second, 0); });
    } catch (const CutShort&) {
      return Collect(false);
    }
    return Collect(true);
  }

 private:
  using Vertices = std::set<const Mixture*>;
  struct CutShort : std::exception {};

  void Poll() {
    if (full_ || stop_(found_)) throw CutShort();
  }

  void Branch(Region first, Region second, int depth) {
    while (true) {
      Poll();
      // The label that is furthest from being covered empties a face soonest.
      const std::vector<double> to_first = first.face.Distances();
      const std::vector<double> to_second = second.face.Distances();
      size_t label = 0;
      double furthest = 0;
      for (size_t k = 0; k < to_first.size(); ++k) {
        if (first.face.tight()[k] || second.face.tight()[k]) continue;
        const double distance = (to_first[k] + kDistanceFloor) * (to_second[k] + kDistanceFloor);
        if (distance > furthest) std::tie(label, furthest) = std::pair(k, distance);
      }
      if (furthest == 0) return Record(first.face, second.face);

      if (std::isinf(to_second[label])) {
        if (!first.Tighten(label)) return;
        continue;
      }
      if (!std::isinf(to_first[label])) {
        if (Region part = first; part.Tighten(label)) Spawn(std::move(part), second, ++depth);
        first.slack.push_back(label);
      }
      if (!second.Tighten(label)) return;
    }
  }

  void Spawn(Region first, const Region& second, int depth) {
    if (depth > kDeepestTask) return Branch(std::move(first), second, depth);
    tasks_.run([this, own = std::move(first), second, depth] { Branch(own, second, depth); });
  }

  // Every other vertex makes some label tight that is slack at this one.
  void AddVertices(size_t player, Region region, Vertices& vertices) {
    Mixture mixture = region.face.Mixture();
    if (mixture.empty()) return;
    {
      const std::scoped_lock lock(mutex_);
      vertices.insert(&*mixtures_[player].insert(std::move(mixture)).first);
    }
    const std::vector<double> distances = region.face.Distances();
    for (const size_t label : region.face.SlackAtVertex()) {
      if (std::isinf(distances[label]) || std::ranges::count(region.slack, label) != 0) continue;
      if (vertices.size() > most_) return;
      if (Region part = region; part.Tighten(label)) AddVertices(player, std::move(part), vertices);
      region.slack.push_back(label);
    }
  }

  // In a degenerate game one face pairs with many, so its vertices are remembered.
  const Vertices& VerticesOf(size_t player, const Face& face) {
    auto& known = vertices_[player];
    std::unique_lock lock(mutex_);
    if (const auto found = known.find(face.tight()); found != known.end()) return found->second;
    lock.unlock();
    Vertices vertices;
    AddVertices(player, {face}, vertices);
    lock.lock();
    return known.emplace(face.tight(), std::move(vertices)).first->second;
  }

  void Record(const Face& first, const Face& second) {
    const Vertices& rows = VerticesOf(0, first);
    const Vertices& columns = VerticesOf(1, second);
    const std::scoped_lock lock(mutex_);
    for (const Mixture* row : rows) {
      for (const Mixture* column : columns) {
        if (pairs_.size() == most_ && !pairs_.contains({row, column})) {
          full_ = true;
          throw CutShort();
        }
        pairs_.insert({row, column});
        found_ = pairs_.size();
      }
    }
  }

  ExtremeEquilibria Collect(bool complete) const {
    ExtremeEquilibria result{.complete = complete};
    std::map<const Mixture*, size_t> places;
    for (const auto& pair : pairs_) places.insert({{pair[0], 0}, {pair[1], 0}});
    for (const size_t player : {0, 1}) {
      for (const Mixture& mixture : mixtures_[player]) {
        if (!places.contains(&mixture)) continue;
        places[&mixture] = result.mixtures[player].size();
        result.mixtures[player].push_back(mixture);
      }
    }
    for (const auto& pair : pairs_) result.pairs.push_back({places[pair[0]], places[pair[1]]});
    std::ranges::sort(result.pairs);
    SortByComponent(result);
    return result;
  }

  // Two extreme equilibria that share a mixture are joined by a segment of equilibria, and all
  // connections are chains of those (Avis, Rosenberg, Savani and von Stengel, 2010).
  static void SortByComponent(ExtremeEquilibria& result) {
    const size_t rows = result.mixtures[0].size();
    boost::disjoint_sets_with_storage<> joined(rows + result.mixtures[1].size());
    for (const auto& [row, column] : result.pairs) joined.union_set(row, rows + column);
    std::map<size_t, size_t> numbers;
    const auto component = [&](const std::array<size_t, 2>& pair) {
      return numbers.emplace(joined.find_set(pair[0]), numbers.size()).first->second;
    };
    for (const auto& pair : result.pairs) component(pair);
    std::ranges::stable_sort(result.pairs, {}, component);
    for (const auto& pair : result.pairs) result.components.push_back(component(pair));
  }

  size_t most_;
  const std::function<bool(size_t)>& stop_;
  std::function<void()> poll_ = [this] { Poll(); };
  std::atomic<bool> full_ = false;
  std::atomic<size_t> found_ = 0;
  tbb::task_group tasks_;

  std::mutex mutex_;  // Guards the rest.
  std::array<std::set<Mixture, std::greater<>>, 2> mixtures_;
  std::array<std::map<std::vector<bool>, Vertices>, 2> vertices_;  // By a face's tight labels.
  std::set<std::array<const Mixture*, 2>> pairs_;
};

}  // namespace

ExtremeEquilibria EnumerateBimatrix(StrategicForm& form, size_t most,
                                    const std::function<bool(size_t)>& stop) {
  RemoveDominated(form);
  return Enumeration(most, stop).Run(form);
}

}  // namespace nearnash::equilibria
