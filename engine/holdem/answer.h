// A profile of a spot, as it is stored.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/holdem/spot.h"
#include "engine/holdem/storage.h"

namespace nearnash::holdem {

// A weight for each (board, decision, action, hand). A hand plays its actions in proportion to the
// positive weights, and uniformly if there is none; but a hand that a lock holds plays the lock.
class Answer {
 public:
  // The uniform profile. To load a stored one, give its format and fill bytes(). Throws InputError
  // if the format merges suits that the spot's board or ranges tell apart.
  Answer(const Spot& spot, AnswerFormat format);
  // From strategies as Strategy() gives them, rounded to single precision. No suits are merged.
  Answer(const Spot& spot, const std::function<std::vector<double>(const Place&)>& strategy);

  AnswerFormat format() const { return storage_->format(); }
  std::span<std::byte> bytes() { return weights_; }
  std::span<const std::byte> bytes() const { return weights_; }
  const Storage& storage() const { return *storage_; }

 private:
  std::shared_ptr<const Storage> storage_;
  Numbers weights_;
};

// [action][hand of the range of the player who acts]. It is all 0 for a hand that the board blocks.
std::vector<double> Strategy(const Spot& spot, const Answer& answer, const Place& place);

// The same by slot, on a stored board. The spot's locks must treat the merged suits alike.
void ReadStrategy(const Spot& spot, const Answer& answer, const Runout& runout, uint32_t node,
                  Rows<double> strategy);

// Nothing if the spot's locks treat the answer's merged suits alike. Otherwise the very same
// profile, with no suits merged.
std::optional<Answer> UnmergeForLocks(const Spot& spot, const Answer& answer);

}  // namespace nearnash::holdem
