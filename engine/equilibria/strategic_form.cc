#include "engine/equilibria/strategic_form.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/game/treeplex.h"

namespace nearnash::equilibria {
namespace {

// Terminals' payoffs that are added to cells, at some tens of nanoseconds each.
constexpr double kMostAdditions = 1e8;

// Counts like an odometer whose digits are the actions, skipping the infosets that are not reached.
std::vector<PureStrategy> ListStrategies(const Player& player) {
  std::vector<PureStrategy> strategies;
  std::vector<bool> plays(player.sequences);
  plays[0] = true;
  PureStrategy sequences;
  std::vector<size_t> infosets;  // Beside `sequences`.
  for (size_t next = 0;;) {
    for (; next < player.infosets.size(); ++next) {
      const Infoset& infoset = player.infosets[next];
      if (!plays[infoset.parent]) continue;
      plays[sequences.emplace_back(infoset.first)] = true;
      infosets.push_back(next);
    }
    strategies.push_back(sequences);
    for (; !sequences.empty(); sequences.pop_back(), infosets.pop_back()) {
      const Infoset& infoset = player.infosets[infosets.back()];
      plays[sequences.back()] = false;
      if (++sequences.back() < infoset.first + infoset.actions) break;
    }
    if (sequences.empty()) return strategies;
    plays[sequences.back()] = true;
    next = infosets.back() + 1;
  }
}

// [player][sequence]: the strategies that play it.
using Playing = std::vector<std::vector<std::vector<Index>>>;

Playing StrategiesBySequence(const Game& game, const StrategicForm& form) {
  Playing playing;
  for (size_t i = 0; i < game.players.size(); ++i) {
    auto& own = playing.emplace_back(game.players[i].sequences);
    for (Index s = 0; s < form.strategies[i].size(); ++s) {
      own[0].push_back(s);
      for (const Index sequence : form.strategies[i][s]) own[sequence].push_back(s);
    }
  }
  return playing;
}

// Adds the payoffs to each cell that allows a terminal. `cell` has the players before `i`.
void AddToCells(StrategicForm& form, const Playing& playing, std::span<const Index> last,
                std::span<const Rational> payoffs, size_t i, size_t cell) {
  if (i == last.size()) {
    for (size_t j = 0; j < i; ++j) form.payoffs[cell * i + j] += payoffs[j];
    return;
  }
  for (const Index s : playing[i][last[i]]) {
    AddToCells(form, playing, last, payoffs, i + 1, cell * form.strategies[i].size() + s);
  }
}

}  // namespace

size_t InfosetOf(const Player& player, Index sequence) {
  const auto after = std::ranges::upper_bound(player.infosets, sequence, {}, &Infoset::first);
  return after - player.infosets.begin() - 1;
}

std::vector<double> CountStrategies(const Game& game) {
  std::vector<double> counts;
  for (const Player& player : game.players) {
    std::vector<double> below(player.sequences, 1);
    for (size_t k = player.infosets.size(); k-- > 0;) {
      const Infoset& infoset = player.infosets[k];
      const auto own = below.begin() + infoset.first;
      below[infoset.parent] *= std::accumulate(own, own + infoset.actions, 0.0);
    }
    counts.push_back(below[0]);
  }
  return counts;
}

std::optional<StrategicForm> ReducedStrategicForm(const Game& game) {
  const size_t players = game.players.size();
  const std::vector<double> counts = CountStrategies(game);
  const double profiles = std::accumulate(counts.begin(), counts.end(), 1.0, std::multiplies());
  const bool one_shot = IsOneShot(game);
  if (!one_shot &&
      (profiles > kMostTreeProfiles || std::ranges::max(counts) > kMostTreeStrategies)) {
    return std::nullopt;
  }
  StrategicForm form;
  for (const Player& player : game.players) form.strategies.push_back(ListStrategies(player));
  const Playing playing = StrategiesBySequence(game, form);
  double additions = 0;
  ForEachTerminal(game, [&](size_t /*z*/, double /*reach*/, std::span<const Index> last) {
    double cells = 1;
    for (size_t i = 0; i < players; ++i) cells *= static_cast<double>(playing[i][last[i]].size());
    additions += cells;
  });
  if (!one_shot && additions > kMostAdditions) return std::nullopt;

  const std::shared_ptr<const ExactNumbers> numbers = ExactNumbersOf(game);
  form.payoffs.resize(static_cast<size_t>(profiles) * players);
  std::vector<Rational> weighted(players);
  ForEachTerminal(game, numbers->probabilities, [&](size_t z, const Rational& reach, auto last) {
    for (size_t i = 0; i < players; ++i) weighted[i] = reach * numbers->payoffs[z * players + i];
    AddToCells(form, playing, last, weighted, 0, 0);
  });
  return form;
}

void RemoveDominated(StrategicForm& form) {
  const size_t columns = form.strategies[1].size();
  std::array<std::vector<size_t>, 2> kept;
  for (const size_t i : {0, 1}) {
    kept[i].resize(form.strategies[i].size());
    std::iota(kept[i].begin(), kept[i].end(), 0);
  }
  const auto payoff = [&](size_t i, size_t own, size_t other) -> const Rational& {
    return form.payoffs[2 * (i == 0 ? own * columns + other : other * columns + own) + i];
  };
  for (size_t i = 0, idle = 0; idle < 2; i = 1 - i) {
    const std::vector<size_t> rivals = kept[i];
    const size_t removed = std::erase_if(kept[i], [&](size_t own) {
      return std::ranges::any_of(rivals, [&](size_t rival) {
        return std::ranges::all_of(kept[1 - i], [&](size_t other) {
          return payoff(i, rival, other) > payoff(i, own, other);
        });
      });
    });
    idle = removed == 0 ? idle + 1 : 0;
  }
  StrategicForm rest{.strategies = {{}, {}}};
  for (const size_t i : {0, 1}) {
    for (const size_t s : kept[i]) rest.strategies[i].push_back(form.strategies[i][s]);
  }
  for (const size_t row : kept[0]) {
    for (const size_t column : kept[1]) {
      rest.payoffs.insert(rest.payoffs.end(), {payoff(0, row, column), payoff(1, column, row)});
    }
  }
  form = std::move(rest);
}

std::vector<Rational> Behaviour(const Player& player, std::span<const PureStrategy> strategies,
                                std::span<const Rational> mixture) {
  std::vector<Rational> plan(player.sequences);
  for (size_t s = 0; s < strategies.size(); ++s) {
    if (mixture[s] == 0) continue;
    for (const Index sequence : strategies[s]) plan[sequence] += mixture[s];
  }
  return Normalised<Rational>(player.infosets, std::move(plan));
}

std::vector<std::vector<size_t>> PureEquilibria(const StrategicForm& form, size_t most) {
  const size_t players = form.strategies.size();
  const size_t cells = form.payoffs.size() / players;
  std::vector<bool> stable(cells, true);
  std::vector<size_t> strides(players);
  for (size_t i = players, stride = 1; i-- > 0; stride *= form.strategies[i].size()) {
    strides[i] = stride;
    const size_t count = form.strategies[i].size();
    for (size_t first = 0; first < cells; ++first) {
      if (first / stride % count != 0) continue;
      const auto payoff = [&](size_t s) -> const Rational& {
        return form.payoffs[(first + s * stride) * players + i];
      };
      size_t best = 0;
      for (size_t s = 1; s < count; ++s) best = payoff(s) > payoff(best) ? s : best;
      for (size_t s = 0; s < count; ++s) {
        if (payoff(s) < payoff(best)) stable[first + s * stride] = false;
      }
    }
  }
  std::vector<std::vector<size_t>> equilibria;
  for (size_t cell = 0; cell < cells && equilibria.size() < most; ++cell) {
    if (!stable[cell]) continue;
    std::vector<size_t>& chosen = equilibria.emplace_back();
    for (size_t i = 0; i < players; ++i) {
      chosen.push_back(cell / strides[i] % form.strategies[i].size());
    }
  }
  return equilibria;
}

}  // namespace nearnash::equilibria
