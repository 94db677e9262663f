#include "engine/learn/program_builder.h"

#include <algorithm>

namespace nearnash {

namespace {

constexpr Operand kZero{Area::kNumber, Program::kZero};

}  // namespace

Operand ProgramBuilder::NewNumber(double value) {
  program_.numbers.push_back(value);
  return {Area::kNumber, static_cast<uint16_t>(program_.numbers.size() - 1)};
}

Quantity ProgramBuilder::Constant(double value) {
  return {.operand = value == 0 ? kZero : NewNumber(value), .literal = value};
}

Quantity ProgramBuilder::Apply(Operation operation, std::vector<Quantity> operands) {
  const Extent extent = std::ranges::max(operands, {}, &Quantity::extent).extent;
  if (extent == Extent::kIteration) return Emit(operation, extent, operands);
  for (Quantity& operand : operands) {
    if (operand.operand.area != Area::kNumber) operand = InRow(operand, extent);
  }
  if (operation == Operation::kMax && (operands[0].literal == 0 || operands[1].literal == 0)) {
    operation = Operation::kPositive;
    operands = {operands[operands[0].literal == 0 ? 1 : 0]};
  }
  if (const std::optional<Quantity> fused = Fuse(operation, operands)) return *fused;
  return Emit(operation, extent, operands);
}

Quantity ProgramBuilder::Reduce(Operation operation, const Quantity& operand) {
  return Emit(operation, Extent::kInfoset, {InRow(operand, Extent::kAction)});
}

Quantity ProgramBuilder::InRow(const Quantity& quantity, Extent extent) {
  if (quantity.operand.area == Area::kNumber) return Emit(Operation::kCopy, extent, {quantity});
  return quantity.extent == extent ? quantity : Emit(Operation::kRepeat, extent, {quantity});
}

Quantity ProgramBuilder::Weights(const Quantity& quantity) {
  const Quantity row = InRow(quantity, Extent::kAction);
  const Instruction* last = LastFor(row);
  if (last == nullptr || last->operation != Operation::kPositive) return row;
  const Operand unclipped = last->in[0];
  if (unclipped.area == Area::kTemporary) std::erase(free_, unclipped.index);
  program_.each_infoset.pop_back();
  program_.clips_weights = true;
  Release(row);
  return {unclipped, Extent::kAction};
}

void ProgramBuilder::Store(const Quantity& quantity, Operand state) {
  Quantity row = InRow(quantity, Extent::kAction);
  if (LastFor(row) == nullptr) row = Copy(row);
  LastFor(row)->out = state;
  Release(row);
}

Quantity ProgramBuilder::Emit(Operation operation, Extent extent,
                              const std::vector<Quantity>& operands) {
  Instruction instruction{operation, extent == Extent::kAction};
  std::ranges::transform(operands, instruction.in.begin(), &Quantity::operand);
  if (extent == Extent::kIteration) {
    instruction.out = NewNumber();
    (starting_ ? program_.start : program_.each_iteration).push_back(instruction);
    return {instruction.out};
  }
  // The result takes its row before the operands give up theirs, which a repeat would overrun.
  if (free_.empty()) free_.push_back(static_cast<uint16_t>(program_.temporaries++));
  instruction.out = {Area::kTemporary, free_.back()};
  free_.pop_back();
  for (const Quantity& operand : operands) Release(operand);
  program_.each_infoset.push_back(instruction);
  return {instruction.out, extent, true};
}

// Folds the operation into the last instruction, if that made one of its operands.
std::optional<Quantity> ProgramBuilder::Fuse(Operation operation,
                                             const std::vector<Quantity>& operands) {
  for (size_t k = 0; k < operands.size(); ++k) {
    Instruction* last = LastFor(operands[k]);
    if (last == nullptr) continue;
    if (operation == Operation::kAdd && last->operation == Operation::kMultiply) {
      last->operation = Operation::kMultiplyAdd;
      last->in[2] = operands[1 - k].operand;
      Release(operands[1 - k]);
    } else if (operation == Operation::kPositive && last->operation == Operation::kAdd) {
      last->operation = Operation::kPositiveAdd;
    } else if (operation == Operation::kPositive && last->operation == Operation::kMultiplyAdd) {
      last->operation = Operation::kPositiveMultiplyAdd;
    } else if (operation == Operation::kMultiply && last->operation == Operation::kIfLess &&
               last->in[0] == kZero && last->in[1] == operands[1 - k].operand) {
      *last = {Operation::kScaleBySign,
               last->by_action,
               last->out,
               {last->in[1], last->in[2], last->in[3]}};
    } else {
      continue;
    }
    return operands[k];
  }
  return std::nullopt;
}

// The last instruction, if it made this quantity and nothing else can need that.
Instruction* ProgramBuilder::LastFor(const Quantity& quantity) {
  const bool last = quantity.unnamed && program_.each_infoset.back().out == quantity.operand;
  return last ? &program_.each_infoset.back() : nullptr;
}

void ProgramBuilder::Release(const Quantity& quantity) {
  if (quantity.unnamed) free_.push_back(quantity.operand.index);
}

}  // namespace nearnash
