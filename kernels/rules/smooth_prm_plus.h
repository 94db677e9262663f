// Extra-gradient RM+ and smooth predictive RM+ (Farina, Grand-Clément, Kroer, Lee and Luo, 2023).
// P is the Euclidean projection onto {z >= 0, sum z >= 1}, and z starts as the first strategy.
//
//   learn:       z = P(z + eta r);  strategy ~ z
//   look ahead:  strategy ~ P(z + eta r)
//
// ExRM+ evaluates r anew at strategy ~ z. Smooth PRM+ looks ahead with the r that it has just seen.
struct ExRmPlus {
  static constexpr bool kLooksAhead = true;
  static void Keep(RuleArguments /*eta*/, std::span<double> /*strategy*/) {}
  static std::vector<Rule> Rules() {
    return {{"exrm+",
             "extra-gradient RM+ (sim only)",
             "sim_eta10000_w2",
             {Eta()},
             FirstArgument,
             Keep}};
  }

  template <class B>
  static void Learn(B& block) {
    LookAhead(block);
    for (size_t a = 0; a < block.actions(); ++a) block.regrets.Set(a, block.next[a]);
  }

  // P(y) = [y - shift]+. For the simplex, the shift is the largest (sum of the top j - 1) / j;
  // where that is positive, [y]+ is in the set already.
  template <class B>
  static void LookAhead(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      block.next.Set(a, B::MulAdd(block.Coefficient(0), block.Regret(a), block.regrets[a]));
    }
    block.SortNext();
    auto excess = block.spare[0] - B::Constant(1);
    auto shift = excess;
    for (size_t j = 1; j < block.actions(); ++j) {
      excess = excess + block.spare[j];
      shift = B::Max(shift, excess * B::Constant(1.0 / static_cast<double>(j + 1)));
    }
    shift = B::Min(shift, B::Constant(0));
    for (size_t a = 0; a < block.actions(); ++a)
      block.next.Set(a, B::Positive(block.next[a] - shift));
  }
};

struct SmoothPrmPlus {
  static constexpr bool kLongChain = true;
  static std::vector<Rule> Rules() {
    return {{"sprm+",
             "smooth predictive RM+",
             "alt_eta10000_w2",
             {Eta()},
             FirstArgument,
             ExRmPlus::Keep}};
  }

  template <class B>
  static void Learn(B& block) {
    ExRmPlus::Learn(block);
    ExRmPlus::LookAhead(block);
  }
};
NEARNASH_RULE(SmoothPrmPlus);
NEARNASH_RULE(ExRmPlus);
