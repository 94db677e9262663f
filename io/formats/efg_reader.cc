#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/base/hash.h"
#include "io/formats/reading.h"
#include "io/formats/tokens.h"
#include "io/text/payoffs.h"
#include "nearnash/game_builder.h"

namespace nearnash::formats {
namespace {

constexpr Index kUnknown = ~Index{0};

// From a file's numbers for its infosets or outcomes. They mostly count up from 1, and then an
// array serves; but they may be anything.
class NumberMap {
 public:
  explicit NumberMap(size_t array_limit) : array_limit_(array_limit) {}

  // kUnknown at first.
  Index& operator[](uint64_t number) {
    if (number >= array_limit_) return large_.try_emplace(number, kUnknown).first->second;
    if (number >= array_.size()) array_.resize(number + 64, kUnknown);
    return array_[number];
  }

 private:
  struct Hash {
    size_t operator()(uint64_t number) const noexcept { return Mix(0, number); }
  };

  size_t array_limit_;
  std::vector<Index> array_;
  std::unordered_map<uint64_t, Index, Hash> large_;
};

// Most outcomes are used once, so all that is kept of one is where the text describes it. Its
// numbers are read again, and stored, when it is first repeated.
class Outcomes {
 public:
  Outcomes(std::string_view text, size_t players)
      : text_(text), places_(text.size() / 8), given_(players), stored_(players) {
    places_[0] = kStored;
  }

  // Takes OUTCOME ["name"] [{ payoffs }]. The result is empty for outcome 0, and otherwise good
  // until the next call.
  std::span<const Rational> Read(Tokens& tokens) {
    const uint64_t number = tokens.Integer("an outcome number");
    tokens.RawLabel();
    const bool described = tokens.Accept('{');
    if (number == 0 && !described) return {};
    const auto offset = static_cast<Index>(text_.size() - tokens.remaining());
    if (described) tokens.Payoffs(given_);
    Index& place = places_[number];
    if (place == kUnknown) {
      if (!described) {
        throw InputError(fmt::format("outcome {} is used before it is described", number));
      }
      place = offset;
      return given_;
    }
    const std::span<const Rational> known = Recall(place);
    if (described && !std::ranges::equal(known, given_)) {
      throw InputError(
          number == 0 ? "outcome 0 stands for no outcome, and cannot have payoffs"
                      : fmt::format("outcome {} differs from its earlier description", number));
    }
    return known;
  }

 private:
  static constexpr Index kStored = Index{1} << 31;  // Above any offset in a file.

  std::span<const Rational> Recall(Index& place) {
    const size_t n = given_.size();
    if (place < kStored) {
      stored_.resize(stored_.size() + n);
      Tokens(text_.substr(place)).Payoffs(std::span(stored_).last(n));
      place = kStored + stored_.size() / n - 1;
    }
    return std::span(stored_).subspan((place - kStored) * n, n);
  }

  std::string_view text_;
  NumberMap places_;  // An offset in the text, or kStored plus a row of stored_.
  std::vector<Rational> given_;
  std::vector<Rational> stored_;
};

class EfgReader {
 public:
  EfgReader(const Source& source, Tokens& tokens, Rounder& rounder, Header header)
      : source_(source),
        tokens_(tokens),
        rounder_(rounder),
        players_(header.players.size()),
        player_wanted_(fmt::format("a player from 1 to {}", players_)),
        builder_(std::move(header.title), header.players),
        infosets_(players_ + 1, NumberMap(source.text().size() / (4 * (players_ + 1)))),
        outcomes_(source.text(), players_),
        earned_(players_),
        rounded_(players_) {
    rounder_.Start(players_);
    numbers_.probabilities = {1};
  }

  Reading Read() && {
    std::string comment = tokens_.Label();
    // The first part of the file foretells its size, which spares most of the copying.
    constexpr size_t kParts = 16;
    const size_t all = tokens_.remaining();
    while (!builder_.complete() && tokens_.remaining() >= all - all / kParts) ReadNode();
    builder_.Reserve(1.1 * kParts);
    while (!builder_.complete()) ReadNode();
    if (!tokens_.AtEnd()) tokens_.Reject("the end of file after the last node");

    Game game = std::move(builder_).Finish(rounder_.offsets());
    game.comment = std::move(comment);
    rounder_.Complete(game, std::move(numbers_));
    return {.game = std::move(game), .format = "efg", .warning = std::move(warning_)};
  }

 private:
  void ReadNode() {
    if (tokens_.Accept('t')) return ReadTerminal();
    const bool decision = tokens_.Accept('p');
    if (!decision) tokens_.Expect('c', "a node (c, p or t)");
    tokens_.RawLabel();
    if (decision) {
      const size_t player = tokens_.Integer(player_wanted_, 1, players_) - 1;
      builder_.Decision(player, ReadInfoset(player));
    } else {
      builder_.Chance(ReadInfoset(players_));
    }
    Earn(outcomes_.Read(tokens_));
  }

  void ReadTerminal() {
    tokens_.RawLabel();
    const std::span<const Rational> own = outcomes_.Read(tokens_);
    for (size_t i = 0; i < players_; ++i) {
      Rational payoff = own.empty() ? 0 : own[i];
      if (!inner_depths_.empty()) (payoff += earned_[i]).CheckSize();
      rounded_[i] = rounder_.Round(i, payoff);
      if (rounder_.keeps_exact()) numbers_.payoffs.push_back(std::move(payoff));
    }
    builder_.Terminal(rounded_);
    ForgetClosedNodes();
  }

  // An inner outcome counts for as long as its node is open.
  void Earn(std::span<const Rational> outcome) {
    if (std::ranges::all_of(outcome, [](const Rational& payoff) { return payoff == 0; })) return;
    inner_depths_.push_back(builder_.depth());
    for (size_t i = 0; i < players_; ++i) {
      inner_payoffs_.push_back(outcome[i]);
      (earned_[i] += outcome[i]).CheckSize();
    }
  }

  void ForgetClosedNodes() {
    while (!inner_depths_.empty() && inner_depths_.back() > builder_.depth()) {
      inner_depths_.pop_back();
      for (size_t i = players_; i-- > 0; inner_payoffs_.pop_back()) {
        earned_[i] -= inner_payoffs_.back();
      }
    }
  }

  // Takes INFOSET ["name"] [{ actions }]. Chance is the mover after the last player.
  Index ReadInfoset(size_t mover) {
    const bool chance = mover == players_;
    const uint64_t number = tokens_.Integer("an infoset number");
    const std::string_view label = tokens_.RawLabel();
    const bool described = tokens_.At('{');
    if (described) chance ? ReadChanceMove() : tokens_.RawLabels(actions_);

    Index& index = infosets_[mover][number];
    if (index != kUnknown) {
      if (described && !Agrees(mover, index)) {
        FailAt(mover, number, "differs from its earlier description");
      }
      return index;
    }
    if (!described) FailAt(mover, number, "is used before it is described");
    if (actions_.empty()) FailAt(mover, number, "has no actions");
    unescaped_.clear();
    for (std::string_view& action : actions_) action = Text(action);
    if (!chance) return index = builder_.AddInfoset(mover, Text(label), actions_, number);

    probabilities_.clear();
    for (Rational& weight : weights_) {
      probabilities_.push_back(weight.ToDouble());
      numbers_.probabilities.push_back(std::move(weight));
    }
    return index = builder_.AddChanceInfoset(Text(label), actions_, probabilities_, number);
  }

  void ReadChanceMove() {
    tokens_.Take();
    actions_.clear();
    weights_.clear();
    Rational total;
    while (tokens_.AtLabel()) {
      actions_.push_back(tokens_.RawLabel());
      weights_.push_back(tokens_.Number("a chance probability"));
      if (weights_.back() < 0) throw InputError("a chance probability is negative");
      (total += weights_.back()).CheckSize();
    }
    tokens_.Expect('}', "a quoted name or '}'");
    if (total == 1) return;

    if (total < Rational(999, 1000) || total > Rational(1001, 1000)) {
      throw InputError(fmt::format("chance probabilities sum to {}, not 1", total.ToDouble()));
    }
    for (Rational& weight : weights_) (weight /= total).CheckSize();
    if (warning_.empty()) {
      warning_ = source_.Message(
          source_.LineOf(tokens_.blamed()),
          fmt::format("chance probabilities miss 1 by {:.3g}; all such moves are rescaled",
                      (total - 1).ToDouble()));
    }
  }

  bool Agrees(size_t mover, Index index) const {
    const Game& game = builder_.game();
    if (mover < players_) return game.players[mover].infosets[index].actions == actions_.size();
    const Infoset& known = game.chance.infosets[index];
    return std::ranges::equal(std::span(numbers_.probabilities).subspan(known.first, known.actions),
                              weights_);
  }

  std::string_view Text(std::string_view raw) {
    return HasEscapes(raw) ? unescaped_.emplace_back(Unescaped(raw)) : raw;
  }

  [[noreturn]] void FailAt(size_t mover, uint64_t number, std::string_view fault) const {
    const std::string owner = mover == players_ ? "chance" : fmt::format("player {}", mover + 1);
    throw InputError(fmt::format("infoset {} of {} {}", number, owner, fault));
  }

  const Source& source_;
  Tokens& tokens_;
  Rounder& rounder_;
  size_t players_;
  std::string player_wanted_;
  GameBuilder builder_;
  std::vector<NumberMap> infosets_;  // By mover.
  Outcomes outcomes_;
  ExactNumbers numbers_;
  std::string warning_;

  // The inner outcomes on the path to the next node, and their sum.
  std::vector<size_t> inner_depths_;
  std::vector<Rational> inner_payoffs_;
  std::vector<Rational> earned_;

  // Of the node at hand; members so that a node allocates nothing.
  std::vector<double> rounded_;
  std::vector<std::string_view> actions_;
  std::deque<std::string> unescaped_;
  std::vector<Rational> weights_;
  std::vector<double> probabilities_;
};

}  // namespace

Reading ReadEfg(const Source& source, bool exact) {
  Rounder rounder(exact);
  return ReadCentred(source, rounder, [&] {
    return ReadTokens(source, [&](Tokens& tokens) {
      return EfgReader(source, tokens, rounder, ReadHeader(tokens, '2')).Read();
    });
  });
}

}  // namespace nearnash::formats
