#include "engine/game/stakes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "engine/game/exact.h"
#include "nearnash/profile.h"

namespace nearnash {
namespace {

// How often a responder expects the others to move at random. Cautious play shuns an action that
// some reply would punish, and bold play one that pays only if another player blunders. Each can
// run into a penalty that the other avoids, so the narrower span counts.
constexpr double kCautious = 0.5;
constexpr double kBold = 1e-100;
// Payoffs within this many mean absolute deviations of play are on its scale. A penalty of 20
// times the other payoffs' range is beyond them, since the deviation is at most half that range.
constexpr double kDeviations = 32;
// So are those at most this many times as far out as one that is. That crosses the gaps between
// ordinary payoffs, but not the rungs of a ladder of penalties in powers of ten.
constexpr double kWidestGap = 4;
// A few payoffs can lie close together by accident: m of them are g times closer than the next with
// probability g^(1 - m). A wider gap is crossed too, unless the odds against it are these.
constexpr double kOddsOfAccident = 256;
// Where a span is this many times what best responses gain, its width comes from payoffs that no
// choice in play decides. In random games that happens by accident to a few players in a thousand.
constexpr double kMostGainsInSpan = 1024;
// With finely graded actions, as in an auction, responses nearly settle and gain little. But there
// both random play's loss and the spread of sensible play are at least this share of the span,
// whereas a ladder of penalties has only the first and an imposed cost only the second. A game can
// have both, so such a span is narrowed too, but only to the most gains that any span may hold.
constexpr double kOrdinaryShare = 1.0 / 32;
// A span that holds more reaches this many gains each way, about an ordinary game's range.
constexpr double kGainsEachWay = 4;
// Responses can gain next to nothing where they differ only far down a long play. So it also
// reaches this share of the lesser of that loss and spread, where rounding still allows the default
// target.
constexpr double kLeastShareOfPlay = 1e-5;
// Payoffs that differ by less than this share are one number, computed in two ways.
constexpr double kSamePayoff = 0x1p-48;
// A span this many widths from 0 leaves a gain of 1e-9 of it only three digits.
constexpr double kFarthestWidths = 1e4;
// Room that saves a small game from growing its vectors.
constexpr size_t kUsualDepth = 8;
constexpr size_t kUsualEndings = 16;

bool FarFromZero(const PayoffSpan& span) {
  return span.width() > 0 && std::abs(span.low) > kFarthestWidths * span.width();
}

struct Ending {
  size_t terminal;
  double probability;

  bool operator==(const Ending&) const = default;
};

// Best-response dynamics, from uniform play.
class Responses {
 public:
  explicit Responses(const Game& game) : game_(game), profile_(UniformProfile(game)) {}

  // Adds the endings of the present profile to `endings`, unless that is null, and then makes
  // player i's strategy a best response. Returns whether that changed it.
  bool Respond(size_t i, double tremble, std::vector<Ending>* endings) {
    Walk(i, tremble, endings);
    std::vector<double>& strategy = profile_[i];
    bool changed = false;
    losses_.assign(values_.size(), 0);
    margin_ = 0;
    const std::vector<Infoset>& infosets = game_.players[i].infosets;
    for (size_t k = infosets.size(); k-- > 0;) {
      const Infoset& infoset = infosets[k];
      const Index end = infoset.first + infoset.actions;
      Index best = infoset.first;
      for (Index s = best + 1; s < end; ++s) {
        const bool kept = values_[s] == values_[best] && strategy[s] > strategy[best];
        if (kept || values_[s] > values_[best]) best = s;
      }
      values_[infoset.parent] += values_[best];
      double least = HUGE_VAL;
      for (Index s = infoset.first; s < end; ++s) {
        const double given_up = values_[best] - values_[s];
        losses_[infoset.parent] += strategy[s] * (given_up + losses_[s]);
        if (given_up > 0) least = std::min(least, given_up);
      }
      if (least < HUGE_VAL) margin_ += least;
      if (strategy[best] == 1) continue;
      changed = true;
      for (Index s = infoset.first; s < end; ++s) strategy[s] = s == best ? 1 : 0;
    }
    return changed;
  }

  // What the last response gained, by the responder's beliefs.
  double gain() const { return losses_[0]; }
  // What it gained over the next best actions, summed over the infosets.
  double margin() const { return margin_; }

 private:
  // A node on the way down. The responder believes that an action which is played with probability
  // p is reached with probability base + slope p, its own moves aside.
  struct Open {
    const double* played;  // By the mover's sequence.
    Index next, end;
    Index last;  // The responder's last sequence.
    bool own;
    double reach, base, slope;
  };

  Open Enter(Node node, size_t i, double tremble, Index last, double reach, double belief) const {
    const Infoset& infoset = game_.mover(node).infosets[node.infoset];
    const Index end = infoset.first + infoset.actions;
    belief = std::max(belief, kBold);  // In a deep tree it would underflow.
    if (node.mover == Node::kChance) {
      return {game_.probabilities.data(), infoset.first, end, last, false, reach, 0, belief};
    }
    const double* played = profile_[node.mover].data();
    if (node.mover == i) return {played, infoset.first, end, last, true, reach, belief, 0};
    const double base = belief * tremble / infoset.actions;
    return {played, infoset.first, end, last, false, reach, base, belief * (1 - tremble)};
  }

  // Sets values_ to player i's gradient. Unlike Gradients, its work at a terminal does not grow
  // with the number of players. Inlined, or with calls on its usual path, it keeps the beliefs in
  // memory and takes half as long again.
  [[gnu::noinline]] void Walk(size_t i, double tremble, std::vector<Ending>* endings) {
    const size_t n = game_.players.size();
    values_.assign(game_.players[i].sequences, 0);
    double* const values = values_.data();
    const double* const payoffs = game_.payoffs.data() + i;
    const Node* node = game_.nodes.data();
    size_t terminal = 0;
    size_t depth = 0;
    Index last = 0;
    double reach = endings != nullptr ? 1 : 0;
    double belief = 1;
    while (true) {
      Open top = Enter(*node++, i, tremble, last, reach, belief);
      // Most nodes are terminals in a run, which loops of their own keep in registers.
      while (node->mover == Node::kTerminal) {
        const size_t first_terminal = terminal;
        Index s = top.next;
        if (top.own) {
          for (; s < top.end && node->mover == Node::kTerminal; ++s, ++node, ++terminal)
            values[s] += top.base * payoffs[terminal * n];
        } else {
          double shared = 0;
          for (; s < top.end && node->mover == Node::kTerminal; ++s, ++node, ++terminal)
            shared += (top.base + top.slope * top.played[s]) * payoffs[terminal * n];
          values[top.last] += shared;
        }
        if (top.reach > 0) [[unlikely]]
          AddEndings(first_terminal, top.reach, {top.played + top.next, top.played + s}, *endings);
        top.next = s;
        if (s < top.end) break;
        if (depth == 0) return;
        top = open_[--depth];
      }
      const Index s = top.next++;
      last = top.own ? s : top.last;
      reach = top.reach * top.played[s];
      belief = top.base + top.slope * top.played[s];
      if (top.next == top.end) continue;  // No need to come back, so a chain takes no memory.
      if (depth == open_.size()) [[unlikely]]
        open_.resize(2 * depth);
      open_[depth++] = top;
    }
  }

  [[gnu::noinline]] static void AddEndings(size_t terminal, double reach,
                                           std::span<const double> played,
                                           std::vector<Ending>& endings) {
    for (size_t a = 0; a < played.size(); ++a) {
      if (reach * played[a] > 0) endings.push_back({terminal + a, reach * played[a]});
    }
  }

  const Game& game_;
  Profile profile_;
  std::vector<double> values_;
  std::vector<double> losses_;  // By sequence: what the old strategy gives up after it.
  double margin_ = 0;
  std::vector<Open> open_ = std::vector<Open>(kUsualDepth);
};

// The most that a player's responses gained.
struct ResponseGains {
  double over_uniform = 0;
  double first = 0;               // Over uniform play or the next best actions, whichever is less.
  std::array<double, 2> later{};  // By manner.

  // The least of the later ones that is above `noise`, or else the first, or else infinity.
  double Scale(double noise) const {
    double scale = HUGE_VAL;
    for (const double gain : later) scale = gain > noise ? std::min(scale, gain) : scale;
    return std::isinf(scale) && first > noise ? first : scale;
  }
};

// Of cautious and of bold play. In each manner, play counts from when every player has responded,
// for one profile per player. A walk finds the endings of the profile before its response, and so
// one more walk is needed, unless the last response changed nothing.
std::array<std::vector<Ending>, 2> EndingsOfPlay(const Game& game, std::span<ResponseGains> gains) {
  const size_t n = game.players.size();
  const size_t turns = 2 * n - 1;
  std::array<std::vector<Ending>, 2> endings;
  Responses responses(game);
  std::vector<Ending> latest;  // What the last walk found, from turn n on.
  latest.reserve(kUsualEndings);
  for (std::vector<Ending>& play : endings) play.reserve(kUsualEndings);
  size_t unchanged = 0;  // Responses in a row.
  for (size_t turn = 0; turn <= 2 * turns; ++turn) {
    const bool known = unchanged > 0 && turn > n;  // `latest` is still right.
    // A player who has responded in this manner has nothing new to answer if nobody has moved.
    const bool settled = turn % turns >= n && unchanged >= n - 1;
    if (known && (settled || turn == 2 * turns)) {
      ++unchanged;
    } else {
      if (!known) latest.clear();
      const bool changed = responses.Respond(turn % n, turn < turns ? kCautious : kBold,
                                             known || turn < n ? nullptr : &latest);
      unchanged = changed ? 0 : unchanged + 1;
      ResponseGains& own = gains[turn % n];
      if (turn < n) {
        own.over_uniform = responses.gain();
        own.first = std::min(responses.gain(), responses.margin());
      } else {
        double& most = own.later[turn < turns ? 0 : 1];
        most = std::max(most, responses.gain());
      }
    }
    if (turn == 0 || (turn - 1) % turns < n - 1) continue;
    std::vector<Ending>& play = endings[(turn - 1) / turns];
    play.insert(play.end(), latest.begin(), latest.end());
  }
  return endings;
}

// Player i's payoffs, by terminal.
struct OwnPayoffs {
  const Game& game;
  size_t i;

  double operator[](size_t terminal) const {
    return game.payoffs[terminal * game.players.size() + i];
  }
};

// Whether the payoffs, in their own order, already show a chain of small gaps that leads from
// `radius` to all of them. In a large game without penalties the first few hundred mostly do.
bool ChainReachesAll(OwnPayoffs payoffs, double centre, double radius) {
  const Player& player = payoffs.game.players[payoffs.i];
  const double farthest = std::max(player.highest - centre, centre - player.lowest);
  const size_t terminals = payoffs.game.terminals();
  for (size_t z = 0; z < terminals && radius < farthest; ++z) {
    const double distance = std::abs(payoffs[z] - centre);
    if (distance <= radius && kWidestGap * distance > radius) radius = kWidestGap * distance;
  }
  return radius >= farthest;
}

// The payoffs within `radius` of `centre`, and those that a chain of small gaps leads to.
PayoffSpan Neighbourhood(OwnPayoffs payoffs, double centre, double radius) {
  const Player& player = payoffs.game.players[payoffs.i];
  const size_t terminals = payoffs.game.terminals();
  while (!ChainReachesAll(payoffs, centre, radius)) {
    PayoffSpan span{centre, centre};
    double count = 0;
    for (size_t z = 0; z < terminals; ++z) {
      if (std::abs(payoffs[z] - centre) > radius) continue;
      span = {std::min(span.low, payoffs[z]), std::max(span.high, payoffs[z])};
      ++count;
    }
    const double gap =
        std::max(kWidestGap, std::pow(kOddsOfAccident, 1 / std::max(count - 1, 1.0)));
    const double wider = gap * std::max(span.high - centre, centre - span.low);
    if (wider <= radius) return span;
    radius = wider;
  }
  return {player.lowest, player.highest};
}

// Where play always pays the same, the nearest other payoff gives the scale, as far as chance lets
// the other payoffs count.
double NearestDifference(OwnPayoffs payoffs, double centre, double noise) {
  double nearest = payoffs.game.players[payoffs.i].payoff_range();
  const size_t terminals = payoffs.game.terminals();
  for (size_t z = 0; z < terminals; ++z) {
    const double distance = std::abs(payoffs[z] - centre);
    if (distance < nearest && distance > noise) [[unlikely]]
      nearest = distance;
  }
  if (payoffs.game.chance.infosets.empty()) return nearest;
  double weighted = 0;
  ForEachTerminal(payoffs.game, [&](size_t z, double reach, auto) {
    weighted += reach * std::abs(payoffs[z] - centre);
  });
  return weighted > noise ? std::min(nearest, weighted) : nearest;
}

struct ScaleOfPlay {
  PayoffSpan span;
  double deviation = 0;
};

// `endings` are those of one profile for each player.
ScaleOfPlay MeasurePlay(OwnPayoffs payoffs, std::span<const Ending> endings) {
  const Player& player = payoffs.game.players[payoffs.i];
  if (endings.empty() || player.payoff_range() == 0) return {{player.lowest, player.highest}};
  const auto expected = [&](auto function) {
    double sum = 0;
    for (const auto [z, probability] : endings) sum += probability * function(payoffs[z]);
    return sum / static_cast<double>(payoffs.game.players.size());
  };
  // Measured from one of them, equal payoffs have an exact mean.
  const double first = payoffs[std::ranges::max(endings, {}, &Ending::probability).terminal];
  const double mean = first + expected([&](double payoff) { return payoff - first; });
  double deviation = expected([&](double payoff) { return std::abs(payoff - mean); });
  // Near 0, a payoff such as 3 * 0.1 - 0.3 carries the rounding of numbers of ordinary size.
  const double noise = kSamePayoff * std::max(std::abs(mean), std::min(player.payoff_range(), 1.0));
  if (deviation <= noise) deviation = NearestDifference(payoffs, mean, noise);
  const PayoffSpan span = Neighbourhood(payoffs, mean, kDeviations * deviation);
  if (span.width() >= deviation) return {span, deviation};
  // All the deviation comes from large payoffs that are rare.
  return {{std::max(player.lowest, mean - deviation), std::min(player.highest, mean + deviation)},
          deviation};
}

// A ladder of penalties that rises in small steps from the ordinary payoffs passes for ordinary,
// and so does a large cost that chance or another player imposes. Neither shows in what responses
// gain.
PayoffSpan WithinGains(PayoffSpan span, double centre, double deviation,
                       const ResponseGains& gains) {
  const double gain = gains.Scale(kSamePayoff * std::max(-span.low, span.high));
  const double in_play = std::min(deviation, gains.over_uniform);
  const bool ordinary = in_play >= kOrdinaryShare * span.width();
  if (span.width() <= kMostGainsInSpan * gain) return span;
  centre = std::clamp(centre, span.low, span.high);
  const double reach = std::max((ordinary ? kMostGainsInSpan / 2 : kGainsEachWay) * gain,
                                kLeastShareOfPlay * in_play);
  return {std::max(span.low, centre - reach), std::min(span.high, centre + reach)};
}

}  // namespace

std::vector<PayoffSpan> PayoffSpans(const Game& game) {
  const size_t n = game.players.size();
  std::vector<PayoffSpan> spans;
  spans.reserve(n);
  for (const Player& player : game.players) spans.push_back({player.lowest, player.highest});
  if (game.terminals() == 1) return spans;

  std::vector<ResponseGains> gains(n);
  const std::array<std::vector<Ending>, 2> endings = EndingsOfPlay(game, gains);
  const size_t manners = endings[0] == endings[1] ? 1 : 2;
  for (size_t i = 0; i < n; ++i) {
    double least_deviation = HUGE_VAL;
    for (const std::vector<Ending>& play : std::span(endings).first(manners)) {
      const auto [span, deviation] = MeasurePlay({game, i}, play);
      least_deviation = std::min(least_deviation, deviation);
      if (span.width() > 0 && span.width() < spans[i].width()) spans[i] = span;
    }
    if (endings[1].empty()) continue;
    const size_t likeliest = std::ranges::max(endings[1], {}, &Ending::probability).terminal;
    spans[i] = WithinGains(spans[i], OwnPayoffs{game, i}[likeliest], least_deviation, gains[i]);
  }
  return spans;
}

std::vector<double> Stakes(const Game& game) {
  std::vector<double> stakes;
  for (const PayoffSpan& span : PayoffSpans(game)) stakes.push_back(span.width());
  return stakes;
}

bool NeedsRecentring(std::span<const PayoffSpan> spans) {
  return std::ranges::any_of(spans, FarFromZero);
}

void Recentre(Game& game, std::span<PayoffSpan> spans) {
  const size_t n = game.players.size();
  for (size_t i = 0; i < n; ++i) {
    if (!FarFromZero(spans[i])) continue;
    Player& player = game.players[i];
    const double shift = spans[i].low;
    player.offset += shift;
    player.offset_rest = 0;
    const Rational offset = Rational::Binary(player.offset);
    for (size_t at = i; at < game.payoffs.size(); at += n) {
      game.payoffs[at] =
          game.exact ? (game.exact->payoffs[at] - offset).ToDouble() : game.payoffs[at] - shift;
      player.lowest = at == i ? game.payoffs[at] : std::min(player.lowest, game.payoffs[at]);
      player.highest = at == i ? game.payoffs[at] : std::max(player.highest, game.payoffs[at]);
    }
    spans[i] = {0, spans[i].width()};
  }
}

}  // namespace nearnash
