// The strategies of a spot's first streets, which are what a grid keeps of an answer.
#pragma once

#include <span>
#include <vector>

#include "engine/holdem/answer.h"
#include "engine/holdem/inspect.h"
#include "engine/holdem/spot.h"

namespace nearnash::holdem {

// The decisions with a choice, in preorder, each after every run of cards in increasing order.
std::vector<Place> KeptPlaces(const Spot& spot, int last_street);

// The strategies are probabilities, [place][action][hand].
size_t KeptSize(const Spot& spot, int last_street);
void AppendKept(const Spot& spot, const Answer& answer, int last_street, std::vector<double>& kept);

class KeptStrategies {
 public:
  // `spot` must outlive this. Throws InputError unless there are KeptSize numbers.
  KeptStrategies(const Spot& spot, int last_street, std::vector<double> kept);

  // The places must not be past the last street.
  std::vector<double> Strategy(const Place& place) const;
  // Values and equities would need the later streets, and are NaN.
  Inspection Inspect(const Place& place) const;
  // By action: how often the player takes it, given that play comes there. NaN if it never does.
  std::vector<double> ActionFrequencies(const Place& place) const;

 private:
  std::vector<std::vector<double>> Reach(const Place& place) const;  // [player][hand]
  std::vector<Range> Weighted(const std::vector<std::vector<double>>& reach) const;

  const Spot& spot_;
  std::vector<size_t> offsets_;  // By node.
  std::vector<double> kept_;
};

// By action, the mean of a strategy over hands of these frequencies. NaN if they are all 0.
std::vector<double> MeanStrategy(std::span<const double> strategy,
                                 std::span<const double> frequencies);

}  // namespace nearnash::holdem
