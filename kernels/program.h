// A user's rule, compiled to a straight line of operations on rows of numbers.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace nearnash {

// On the operands a, b, c and d. All but the `if`s give NaN if an operand is NaN.
enum class Operation : uint8_t {
  kCopy,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kPower,
  kMax,
  kMin,
  kAbs,
  kSqrt,
  kExp,
  kLog,
  kIfLess,  // a < b ? c : d.
  kIfLessOrEqual,
  kIfEqual,
  // Common pairs, in one trip through memory. They round as their parts do.
  kPositive,             // [a]+.
  kMultiplyAdd,          // a b + c.
  kPositiveAdd,          // [a + b]+.
  kPositiveMultiplyAdd,  // [a b + c]+.
  kScaleBySign,          // a b where a > 0, and a c elsewhere.
  // From a number for each action to one for the infoset.
  kSum,
  kLargest,
  kSmallest,
  kFirst,
  // The reverse.
  kRepeat,
};

// A number is the same at every infoset. The other areas hold rows.
enum class Area : uint8_t { kNumber, kTemporary, kState, kValues, kStrategy };
inline constexpr size_t kAreas = 5;

struct Operand {
  Area area = Area::kNumber;
  uint16_t index = 0;

  bool operator==(const Operand&) const = default;
};

struct Instruction {
  Operation operation;
  bool by_action;  // Its rows have an entry for each action, and not one for each infoset.
  Operand out;
  std::array<Operand, 4> in;
};

struct Program {
  // The first numbers. Only `start` knows the probability, and `each_iteration` knows no actions.
  enum Number : uint16_t { kZero, kIteration, kHorizon, kActions, kProbability, kGivenNumbers };
  // The first temporaries.
  enum Temporary : uint16_t { kRegrets, kExpected, kGivenTemporaries };

  std::vector<double> numbers = std::vector<double>(kGivenNumbers);  // With the constants in place.
  std::vector<uint16_t> parameters;                                  // The number of each.
  std::vector<uint16_t> first_states;       // Likewise, once `start` has run.
  std::vector<Instruction> each_iteration;  // On numbers alone.
  std::vector<Instruction> start;           // Likewise, for each action.
  std::vector<Instruction> each_infoset;
  size_t temporaries = kGivenTemporaries;
  Operand weights;
  bool clips_weights =
      false;  // They are that row's positive part, which saves a trip through memory.
  Operand passed{Area::kTemporary, kExpected};  // To the infoset's parent.

  bool passes_own_value() const { return passed != Operand{Area::kTemporary, kExpected}; }
};

// What has been wrong with a program's weights, as a set of bits.
using WeightFaults = unsigned;
inline constexpr WeightFaults kNegativeWeight = 1, kHugeWeight = 2, kNaNWeight = 4;

}  // namespace nearnash
