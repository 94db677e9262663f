#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "io/formats/reading.h"
#include "io/formats/tokens.h"
#include "io/text/payoffs.h"
#include "nearnash/game_builder.h"

namespace nearnash::formats {
namespace {

// Steps through the profiles in the file's order, the first player fastest.
class FileOrder {
 public:
  explicit FileOrder(std::span<const size_t> actions) : wheels_(actions.size()) {
    for (size_t i = actions.size(), stride = 1; i-- > 0; stride *= actions[i]) {
      wheels_[i] = {actions[i], stride, 0};
    }
  }

  // As Matrix counts it.
  size_t profile() const { return profile_; }
  void Next() {
    for (Wheel& wheel : wheels_) {
      profile_ += wheel.stride;
      if (++wheel.action < wheel.actions) return;
      profile_ -= wheel.stride * std::exchange(wheel.action, 0);
    }
  }

 private:
  struct Wheel {
    size_t actions, stride, action;
  };

  std::vector<Wheel> wheels_;
  size_t profile_ = 0;
};

class NfgReader {
 public:
  NfgReader(Tokens& tokens, Rounder& rounder) : tokens_(tokens), rounder_(rounder) {}

  Matrix Read() && {
    Header header = ReadHeader(tokens_, '1');
    matrix_.title = std::move(header.title);
    matrix_.players = std::move(header.players);
    ReadStrategies();
    matrix_.comment = tokens_.Label();
    if (tokens_.Accept('{')) {
      ReadOutcomeBody();
    } else {
      ReadPayoffBody();
    }
    return std::move(matrix_);
  }

 private:
  size_t players() const { return matrix_.players.size(); }

  void ReadStrategies() {
    tokens_.Expect('{', "'{' and the players' strategies");
    for (size_t i = 0; i < players(); ++i) {
      auto& labels = matrix_.actions.emplace_back();
      if (tokens_.At('{')) {
        labels = tokens_.LabelList();
        counts_.push_back(labels.size());
      } else {
        counts_.push_back(tokens_.Integer(fmt::format("the strategies of player {}", i + 1)));
      }
      if (counts_[i] == 0) throw InputError(fmt::format("player {} has no strategies", i + 1));
    }
    tokens_.Expect('}', fmt::format("'}}' after the strategies of {} players", players()));
    profiles_ = CountProfiles(counts_);
  }

  // Throws unless the rest of the file is `expected` numbers, of which `found` have been taken.
  void CheckCount(size_t found, size_t expected, std::string_view what) {
    for (; !tokens_.AtEnd(); ++found) {
      if (found >= expected && !Rational::Parse(tokens_.peek())) {
        tokens_.Reject(fmt::format("the end of file after {} {}", expected, what));
      }
      tokens_.Number(fmt::format("one of the {}", what));
    }
    if (found == expected) return;
    throw InputError(
        fmt::format("expected {} {}, found {} before the end of file", expected, what, found));
  }

  // Each profile has `width` tokens, and take(profile, i) takes the i-th.
  template <class Take>
  void ReadProfiles(size_t width, std::string_view what, Take&& take) {
    const size_t expected = profiles_ * width;
    // A short file must not make us allocate what its header claims.
    if (tokens_.remaining() < 2 * expected - 1) CheckCount(0, expected, what);
    for (size_t i = 0; i < players(); ++i) {
      if (matrix_.actions[i].empty()) matrix_.actions[i] = NumberedLabels(counts_[i]);
    }
    matrix_.Allocate(rounder_);
    FileOrder order(counts_);
    for (size_t found = 0; found < expected; order.Next()) {
      for (size_t i = 0; i < width; ++i, ++found) {
        if (tokens_.AtEnd()) CheckCount(found, expected, what);
        take(order.profile(), i);
      }
    }
    CheckCount(expected, expected, what);
  }

  void ReadPayoffBody() {
    ReadProfiles(players(), "payoffs", [&](size_t profile, size_t player) {
      matrix_.Set(rounder_, profile, player, tokens_.Number("a payoff"));
    });
  }

  void ReadOutcomeBody() {
    const size_t n = players();
    std::vector<Rational> outcomes(n);  // Outcome 0 pays nothing.
    outcomes.reserve(std::min((profiles_ + 1) * n, tokens_.remaining() / 2));
    while (!tokens_.Accept('}')) {
      tokens_.Expect('{', "an outcome in braces, or '}'");
      tokens_.RawLabel();
      outcomes.resize(outcomes.size() + n);
      tokens_.Payoffs(std::span(outcomes).last(n));
    }
    const size_t last = outcomes.size() / n - 1;
    const std::string wanted = fmt::format("an outcome number from 0 to {}", last);
    ReadProfiles(1, "outcome numbers", [&](size_t profile, size_t) {
      const size_t outcome = tokens_.Integer(wanted, 0, last);
      for (size_t i = 0; i < n; ++i) matrix_.Set(rounder_, profile, i, outcomes[outcome * n + i]);
    });
  }

  Tokens& tokens_;
  Rounder& rounder_;
  Matrix matrix_;
  std::vector<size_t> counts_;
  size_t profiles_ = 0;
};

}  // namespace

Reading ReadNfg(Source source, bool exact) {
  Rounder rounder(exact);
  Matrix matrix = ReadCentred(source, rounder, [&] {
    return ReadTokens(source, [&](Tokens& tokens) { return NfgReader(tokens, rounder).Read(); });
  });
  source.Release();
  return {.game = std::move(matrix).Finish(rounder), .format = "nfg"};
}

}  // namespace nearnash::formats
