// IR-PRM+ with the previous utility as its prediction (Sullins and Kash, 2026), and its
// extra-gradient relative IREG-PRM+. With counterfactual values u and a prediction m:
//
//   learn:       g = (u - m) - <u - m, strategy>;  rt = [r' + g]+;  strategy ~ rt
//   look ahead:  if rt = 0, m = 0 and r' = 0;  else m = u and r' = rt + m - gamma, with the gamma
//                for which ||[r']+|| = ||rt||;  strategy ~ [r']+
//
// IR-PRM+ looks ahead with the u that it has just seen. IREG-PRM+ evaluates u anew at strategy ~
// rt. One state vector holds r' and rt in turn.
struct IregPrmPlus {
  static constexpr bool kLooksAhead = true;
  static void Start(RuleArguments unit, std::span<double> strategy) {
    const double norm =
        std::sqrt(std::inner_product(strategy.begin(), strategy.end(), strategy.begin(), 0.0));
    for (double& entry : strategy) entry = unit[0] == 1 ? entry / norm : 0;
  }
  static SolverParameter Unit() {
    return {"unit", "start from a regret vector of norm 1 instead of 0", 0, 0};
  }
  static std::vector<Rule> Rules() {
    return {{.name = "iregprm+",
             .description = "extra-gradient IR-PRM+ (sim only)",
             .defaults = "sim_w2",
             .parameters = {Unit()},
             .start = Start,
             .seed_needs = "unit",
             .states = 2}};
  }

  template <class B>
  static void Learn(B& block) {
    for (size_t a = 0; a < block.actions(); ++a)
      block.spare.Set(a, block.values[a] - block.predictions[a]);
    const auto mean = block.Dot(block.spare, block.strategy);
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto rt = B::Positive(block.regrets[a] + (block.spare[a] - mean));
      block.regrets.Set(a, rt);
      block.next.Set(a, rt);
    }
  }

  template <class B>
  static void LookAhead(B& block) {
    using V = typename B::V;
    const V largest = block.Largest(block.regrets);
    const auto moving = largest > B::Constant(0);
    // Working in a unit near the norm keeps tiny norms from underflowing when squared. The unit is
    // a power of 2, so the scaling is exact.
    const V unit = B::PowerOfTwoBelow(B::Select(moving, largest, B::Constant(1)));
    const V per_unit = B::InversePowerOfTwo(unit);

    // The best value is taken out first, since adding it to a tiny rt would round rt away.
    const V best_value = block.Largest(block.values);
    V square_norm = B::Constant(0);
    for (size_t a = 0; a < block.actions(); ++a) {
      const V scaled = block.regrets[a] * per_unit;
      square_norm = B::MulAdd(scaled, scaled, square_norm);
      block.next.Set(a, block.regrets[a] + (block.values[a] - best_value));
    }
    block.SortNext();
    const V top = block.spare[0];
    const V height = Height(block, square_norm, per_unit) * unit;
    for (size_t a = 0; a < block.actions(); ++a) {
      const V shifted = B::OrZero(moving, (block.next[a] - top) + height);
      block.regrets.Set(a, shifted);
      block.predictions.Set(a, B::OrZero(moving, block.values[a]));
      block.next.Set(a, B::Positive(shifted));
    }
  }

  // The h with sum_j [h - depth_j]+^2 = square_norm, where depth_j is how far the j-th largest
  // entry lies below the top. Entry j counts if h = depth_j would leave the sum short. On the
  // entries that count the equation is a quadratic, whose discriminant is at least square_norm.
  template <class B, class V>
  static V Height(const B& block, V square_norm, V per_unit) {
    constexpr double kDeepest = 0x1p100;  // Far too deep to count, but finite.
    V count = B::Constant(1);
    V per_count = count;
    V sum = B::Constant(0);
    V squares = B::Constant(0);
    for (size_t j = 1; j < block.actions(); ++j) {
      const V depth = B::Min((block.spare[0] - block.spare[j]) * per_unit, B::Constant(kDeepest));
      const V reached = B::MulAdd(B::MulAdd(count, depth, B::Constant(-2) * sum), depth, squares);
      const auto counts = reached < square_norm;
      const V counted = B::OrZero(counts, depth);
      count = count + B::OrZero(counts, B::Constant(1));
      per_count = B::Select(counts, B::Constant(1.0 / static_cast<double>(j + 1)), per_count);
      sum = sum + counted;
      squares = B::MulAdd(counted, counted, squares);
    }
    return (sum + B::Sqrt(B::MulAdd(sum, sum, count * (square_norm - squares)))) * per_count;
  }
};

struct IrPrmPlus {
  static constexpr bool kLongChain = true;
  static std::vector<Rule> Rules() {
    return {{.name = "irprm+",
             .description = "increasing-regret predictive RM+",
             .defaults = "alt_w2",
             .parameters = {IregPrmPlus::Unit()},
             .start = IregPrmPlus::Start,
             .states = 2}};
  }

  template <class B>
  static void Learn(B& block) {
    IregPrmPlus::Learn(block);
    IregPrmPlus::LookAhead(block);
  }
};
NEARNASH_RULE(IrPrmPlus);
NEARNASH_RULE(IregPrmPlus);
