// From a file's exact payoffs to a game's centred doubles.
#pragma once

#include <string>
#include <vector>

#include "engine/base/rational.h"
#include "engine/game/exact.h"
#include "io/text/source.h"
#include "nearnash/game.h"

namespace nearnash::formats {

// Throws InputError if a player's payoffs differ so little that doubles would lose its gains.
void CheckRanges(const Game& game);

// Rounds each payoff once, after any shift has been taken out exactly. Whether one is needed shows
// only after the last payoff, so such a file is read a second time; see ReadCentred.
class Rounder {
 public:
  explicit Rounder(bool exact) : exact_(exact) {}

  bool keeps_exact() const { return exact_; }

  // Starts a reading.
  void Start(size_t players);
  // The first call for a player must be for the first terminal. Throws InputError past the limit.
  double Round(size_t player, const Rational& payoff);
  // After a first reading: whether it lost digits, which a second will keep.
  bool Centre();
  // After the last reading.
  void CheckRanges(const Source& source) const;

  // For GameBuilder::Finish or MatrixGame.
  std::vector<double> offsets() const;
  // Gives the game what those cannot.
  void Complete(Game& game, ExactNumbers numbers) const;

 private:
  struct Side {
    bool seen = false;
    bool whole = true;  // Doubles hold all the payoffs, and can centre them by themselves.
    bool centred = false;
    bool varies = false;
    double lowest = 0;
    double highest = 0;
    Rational first;
  };

  void CountBits(const Rational& payoff);

  bool exact_;
  size_t long_bits_ = 0;
  bool second_ = false;
  std::vector<Side> sides_;
};

// Returns read(), which passes the payoffs through the rounder.
template <class Read>
auto ReadCentred(const Source& source, Rounder& rounder, Read&& read) {
  if (auto first = read(); !rounder.Centre()) {
    rounder.CheckRanges(source);
    return first;
  }
  auto second = read();
  rounder.CheckRanges(source);
  return second;
}

// A one-shot game while it is being read.
struct Matrix {
  // Call it once the actions are known. Throws InputError past the limits.
  size_t profiles() const;
  void Allocate(Rounder& rounder);
  // Profiles count with the last player's action fastest.
  void Set(Rounder& rounder, size_t profile, size_t player, const Rational& payoff);
  Game Finish(const Rounder& rounder) &&;

  std::string title;
  std::string comment;
  std::vector<std::string> players;
  std::vector<std::vector<std::string>> actions;
  std::vector<double> payoffs;
  std::vector<Rational> exact_payoffs;
};

// "1", "2", ..., for actions that have no names.
std::vector<std::string> NumberedLabels(size_t count);

}  // namespace nearnash::formats
