// Turns a rule's expressions, as they are parsed, into a Program.
#pragma once

#include <optional>
#include <vector>

#include "kernels/program.h"

namespace nearnash {

// What a quantity has one number for.
enum class Extent : uint8_t { kIteration, kInfoset, kAction };

struct Quantity {
  Operand operand;
  Extent extent = Extent::kIteration;
  bool unnamed = false;           // A result that is used once, after which its row is free.
  std::optional<double> literal;  // As written in the text.
};

class ProgramBuilder {
 public:
  Operand NewNumber(double value = 0);
  Quantity Constant(double value);
  // Entry by entry. Operands of a lesser extent are repeated.
  Quantity Apply(Operation operation, std::vector<Quantity> operands);
  Quantity Reduce(Operation operation, const Quantity& operand);
  // The quantity in a row of that extent.
  Quantity InRow(const Quantity& quantity, Extent extent);
  Quantity Copy(const Quantity& quantity) {
    return Emit(Operation::kCopy, quantity.extent, {quantity});
  }
  // The row that is to be Program::weights.
  Quantity Weights(const Quantity& quantity);
  void Store(const Quantity& quantity, Operand state);

  // While this is set, operations on numbers belong to the first states.
  void set_starting(bool starting) { starting_ = starting; }
  bool starting() const { return starting_; }
  size_t size() const { return program_.numbers.size() + program_.each_infoset.size(); }
  Program& program() { return program_; }

 private:
  Quantity Emit(Operation operation, Extent extent, const std::vector<Quantity>& operands);
  std::optional<Quantity> Fuse(Operation operation, const std::vector<Quantity>& operands);
  Instruction* LastFor(const Quantity& quantity);
  void Release(const Quantity& quantity);

  Program program_;
  std::vector<uint16_t> free_;  // Temporaries.
  bool starting_ = false;
};

}  // namespace nearnash
