// The interpreter of users' rules. Each operation runs over many infosets before the next is
// decoded, so that decoding costs little beside the arithmetic.
#if defined(NEARNASH_KERNELS_PROGRAM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARNASH_KERNELS_PROGRAM_INL_H
#undef NEARNASH_KERNELS_PROGRAM_INL_H
#else
#define NEARNASH_KERNELS_PROGRAM_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include <limits>

#include "kernels/block-inl.h"
#include "kernels/program.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

// Blocks of infosets with the same number of actions. Each array is aligned and has no gaps: block
// b's vector for action a starts at b * block_stride + a * action_stride.
template <class T>
struct Frame {
  size_t actions;
  size_t blocks;
  size_t action_stride;
  size_t block_stride;
  size_t infosets;  // The lanes after these, in the last blocks, are padding.
  T* values;
  T* strategy;
  T* states;
  size_t state_stride;        // From one state's array to the next.
  const T* copies = nullptr;  // By block and lane, if given. Those with 0 are padding too.
};

// A thread has one at a time.
template <class D>
class Interpreter {
 public:
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;

  Interpreter(const Program& program, const double* coefficients)
      : program_(program), memory_(Memory()), numbers_(program.numbers.size() * kStride) {
    if (memory_.size() < numbers_) memory_.resize(numbers_);
    for (size_t k = 0; k < program.numbers.size(); ++k) SetNumber(k, coefficients[k]);
  }

  // Updates the states and the strategies, and calls finish(b, v(I), the value for the parent) for
  // each block. kActions is 0 for a count that is known only at run time.
  template <size_t kActions, class Finish>
  HWY_INLINE void Update(const Frame<T> frame, const Finish& finish) {
    const D d;
    Locate(frame);
    const size_t actions = kActions == 0 ? frame.actions : kActions;
    const size_t stride = frame.action_stride;
    T* const regrets = At({Area::kTemporary, Program::kRegrets});
    T* const expected = At({Area::kTemporary, Program::kExpected});
    for (size_t b = 0, at = 0; b < frame.blocks; ++b, at += frame.block_stride) {
      const auto load = [&](const T* row, size_t a)
                            HWY_ATTR { return hn::Load(d, row + at + a * stride); };
      V mean = load(frame.strategy, 0) * load(frame.values, 0);
      for (size_t a = 1; a < actions; ++a)
        mean = hn::MulAdd(load(frame.strategy, a), load(frame.values, a), mean);
      for (size_t a = 0; a < actions; ++a)
        hn::Store(load(frame.values, a) - mean, d, regrets + at + a * stride);
      hn::Store(mean, d, expected + b * kLanes);
    }

    Execute(frame);

    const T* const weights = At(program_.weights);
    const T* const passed = At(program_.passed);
    Block<D, kActions, Strided> block;
    block.count = actions;
    if constexpr (kActions == 0)
      block.next.data = At({Area::kTemporary, static_cast<uint16_t>(program_.temporaries)});
    const bool clips = program_.clips_weights;
    for (size_t b = 0, at = 0; b < frame.blocks; ++b, at += frame.block_stride) {
      for (size_t a = 0; a < actions; ++a) {
        const V weight = hn::Load(d, weights + at + a * stride);
        block.next.Set(a, clips ? Positive(weight) : weight);
      }
      V lowest = block.next[0];
      for (size_t a = 1; a < actions; ++a) lowest = hn::Min(lowest, block.next[a]);
      const V total = block.Sum(block.next);
      const auto sound = hn::And(lowest >= hn::Zero(d), total < Constant(kTooLarge));
      if (HWY_UNLIKELY(!hn::AllTrue(d, sound))) {
        NoteFaults(lowest, total, b * kLanes, frame.infosets, frame.copies);
        // Other passes multiply the padding's strategies by 0, so these must stay finite.
        for (size_t a = 0; a < actions; ++a)
          block.next.Set(a, hn::IfThenElseZero(sound, block.next[a]));
      }
      block.strategy = {frame.strategy + at, stride};
      block.Normalise();
      finish(b, hn::Load(d, expected + b * kLanes), hn::Load(d, passed + b * kLanes));
    }
  }

  // By lane.
  const std::array<WeightFaults, kWidth<D>>& faults() const { return faults_; }

 private:
  static constexpr size_t kLanes = kWidth<D>;
  static constexpr size_t kStride = 4 * kLanes;  // The loops over rows are unrolled this far.
  // The inverse of a larger sum of weights would be flushed to 0.
  static constexpr T kTooLarge = 1 / std::numeric_limits<T>::min();
  using Numbers = std::vector<T, CacheLineAllocator<T>>;

  struct Strided {
    HWY_INLINE V operator[](size_t a) const { return hn::Load(D(), data + a * stride); }
    HWY_INLINE void Set(size_t a, V v) const { hn::Store(v, D(), data + a * stride); }

    T* data;
    size_t stride;
  };

  // It grows only when a thread meets a longer row or a larger program.
  static HWY_NOINLINE Numbers& Memory() {
    thread_local Numbers memory;
    return memory;
  }

  static HWY_INLINE V Constant(double value) { return hn::Set(D(), static_cast<T>(value)); }

  // Processors differ on the larger of a number and NaN, and a NaN must reach the weights.
  static HWY_INLINE V Max(V a, V b) { return hn::IfThenElse(hn::Or(a < b, hn::IsNaN(b)), b, a); }
  static HWY_INLINE V Min(V a, V b) { return hn::IfThenElse(hn::Or(a > b, hn::IsNaN(b)), b, a); }
  static HWY_INLINE V Positive(V a) { return hn::IfThenZeroElse(a < hn::Zero(D()), a); }

  // Highway's two functions hold only inside their ranges.
  static HWY_INLINE V Exp(V a) {
    const V highest = Constant(sizeof(T) == sizeof(double) ? 706 : 88);
    return hn::IfThenElse(a <= highest, hn::Exp(D(), a), a * Constant(INFINITY));
  }
  static HWY_INLINE V Log(V a) {
    const V zero = hn::Zero(D());
    const V outside =
        hn::IfThenElse(a == zero, Constant(-INFINITY), hn::IfThenElse(a < zero, Constant(NAN), a));
    return hn::IfThenElse(hn::And(a > zero, a < Constant(INFINITY)), hn::Log(D(), a), outside);
  }
  static HWY_INLINE V Power(V a, V b) {
    return hn::IfThenElse(b == hn::Zero(D()), Constant(1), Exp(b * Log(a)));
  }

  HWY_INLINE void SetNumber(size_t k, double value) {
    T* const row = &memory_[k * kStride];
    for (size_t at = 0; at < kStride; at += kLanes) hn::Store(Constant(value), D(), row + at);
  }

  HWY_INLINE void Locate(const Frame<T>& frame) {
    // A spare vector keeps rows from all falling in the same sets of the cache.
    const size_t row = (frame.actions * frame.blocks + 1) * kLanes;
    if (const size_t size = numbers_ + (program_.temporaries + 1) * row; memory_.size() < size)
      memory_.resize(size);
    SetNumber(Program::kActions, static_cast<double>(frame.actions));
    starts_ = {memory_.data(), memory_.data() + numbers_, frame.states, frame.values,
               frame.strategy};
    pitches_ = {kStride, row, frame.state_stride, 0, 0};
  }
  HWY_INLINE T* At(Operand operand) const {
    const auto area = static_cast<size_t>(operand.area);
    return starts_[area] + operand.index * pitches_[area];
  }

  template <class Function>
  HWY_INLINE void Map(const Instruction& instruction, size_t length,
                      const Function& function) const {
    // Unused operands cost nothing.
    const std::array<const T*, 4> in = {At(instruction.in[0]), At(instruction.in[1]),
                                        At(instruction.in[2]), At(instruction.in[3])};
    // A number's short row stands for a whole one, so its offset stays within that.
    const auto mask = [&](size_t k) {
      return instruction.in[k].area == Area::kNumber ? size_t{0} : ~size_t{0};
    };
    const size_t mask_a = mask(0), mask_b = mask(1), mask_c = mask(2), mask_d = mask(3);
    T* const out = At(instruction.out);
    const auto apply = [&](size_t at, size_t k) HWY_ATTR {
      hn::Store(function(hn::Load(D(), in[0] + (at & mask_a) + k),
                         hn::Load(D(), in[1] + (at & mask_b) + k),
                         hn::Load(D(), in[2] + (at & mask_c) + k),
                         hn::Load(D(), in[3] + (at & mask_d) + k)),
                D(), out + at + k);
    };
    size_t at = 0;
    for (; at + kStride <= length; at += kStride) {
      for (size_t k = 0; k < kStride; k += kLanes) apply(at, k);
    }
    for (; at < length; at += kLanes) apply(at, 0);
  }

  template <class Function>
  HWY_INLINE void Reduce(const Instruction& instruction, const Frame<T>& frame, size_t actions,
                         const Function& function) const {
    T* const out = At(instruction.out);
    Strided row{At(instruction.in[0]), frame.action_stride};
    for (size_t b = 0; b < frame.blocks; ++b, row.data += frame.block_stride) {
      V result = row[0];
      for (size_t a = 1; a < actions; ++a) result = function(result, row[a]);
      hn::Store(result, D(), out + b * kLanes);
    }
  }

  HWY_INLINE void Repeat(const Instruction& instruction, const Frame<T>& frame) const {
    const T* const in = At(instruction.in[0]);
    Strided row{At(instruction.out), frame.action_stride};
    for (size_t b = 0; b < frame.blocks; ++b, row.data += frame.block_stride) {
      const V value = hn::Load(D(), in + b * kLanes);
      for (size_t a = 0; a < frame.actions; ++a) row.Set(a, value);
    }
  }

  HWY_NOINLINE HWY_FLATTEN void Execute(const Frame<T> frame) const {
#define NEARNASH_MAP(name, result)                                                \
  case Operation::name:                                                           \
    Map(instruction, length,                                                      \
        [](V a, [[maybe_unused]] V b, [[maybe_unused]] V c, [[maybe_unused]] V d) \
            HWY_ATTR { return result; });                                         \
    break
#define NEARNASH_REDUCE(name, actions, result)                                     \
  case Operation::name:                                                            \
    Reduce(instruction, frame, actions, [](V a, V b) HWY_ATTR { return result; }); \
    break
    for (const Instruction& instruction : program_.each_infoset) {
      const size_t length = frame.blocks * kLanes * (instruction.by_action ? frame.actions : 1);
      switch (instruction.operation) {
        NEARNASH_MAP(kCopy, a);
        NEARNASH_MAP(kAdd, a + b);
        NEARNASH_MAP(kSubtract, a - b);
        NEARNASH_MAP(kMultiply, a * b);
        NEARNASH_MAP(kDivide, a / b);
        NEARNASH_MAP(kPower, Power(a, b));
        NEARNASH_MAP(kMax, Max(a, b));
        NEARNASH_MAP(kMin, Min(a, b));
        NEARNASH_MAP(kAbs, hn::Abs(a));
        NEARNASH_MAP(kSqrt, hn::Sqrt(a));
        NEARNASH_MAP(kExp, Exp(a));
        NEARNASH_MAP(kLog, Log(a));
        NEARNASH_MAP(kIfLess, hn::IfThenElse(a < b, c, d));
        NEARNASH_MAP(kIfLessOrEqual, hn::IfThenElse(a <= b, c, d));
        NEARNASH_MAP(kIfEqual, hn::IfThenElse(a == b, c, d));
        NEARNASH_MAP(kPositive, Positive(a));
        NEARNASH_MAP(kMultiplyAdd, a * b + c);
        NEARNASH_MAP(kPositiveAdd, Positive(a + b));
        NEARNASH_MAP(kPositiveMultiplyAdd, Positive(a * b + c));
        NEARNASH_MAP(kScaleBySign, a * hn::IfThenElse(a > hn::Zero(D()), b, c));
        NEARNASH_REDUCE(kSum, frame.actions, a + b);
        NEARNASH_REDUCE(kLargest, frame.actions, Max(a, b));
        NEARNASH_REDUCE(kSmallest, frame.actions, Min(a, b));
        NEARNASH_REDUCE(kFirst, 1, a + b);
        case Operation::kRepeat:
          Repeat(instruction, frame);
      }
    }
#undef NEARNASH_MAP
#undef NEARNASH_REDUCE
  }

  HWY_NOINLINE void NoteFaults(V lowest, V total, size_t first, size_t infosets, const T* copies) {
    HWY_ALIGN T lows[kLanes];
    HWY_ALIGN T totals[kLanes];
    hn::Store(lowest, D(), lows);
    hn::Store(total, D(), totals);
    for (size_t lane = 0; lane < kLanes && first + lane < infosets; ++lane) {
      if (copies != nullptr && copies[first + lane] == 0) continue;
      if (lows[lane] < 0) faults_[lane] |= kNegativeWeight;
      if (totals[lane] >= kTooLarge) faults_[lane] |= kHugeWeight;
      if (std::isnan(totals[lane])) faults_[lane] |= kNaNWeight;
    }
  }

  const Program& program_;
  Numbers& memory_;  // The numbers, each as a short row, the temporaries, and a block's weights.
  size_t numbers_;
  std::array<T*, kAreas> starts_{};
  std::array<size_t, kAreas> pitches_{};
  std::array<WeightFaults, kLanes> faults_{};
};

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
