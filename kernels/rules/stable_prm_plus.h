// Stable predictive RM+ (Farina, Grand-Clément, Kroer, Lee and Luo, 2023). z starts at all ones.
//
//   z = [z + eta r]+;  if max z <= 1, z = 1 and strategy ~ z;  else strategy ~ [z + eta r]+
struct StablePrmPlus {
  static void Ones(RuleArguments /*eta*/, std::span<double> z) { std::ranges::fill(z, 1); }
  static std::vector<Rule> Rules() {
    return {{"stprm+", "stable predictive RM+", "alt_eta1000_w2", {Eta()}, FirstArgument, Ones}};
  }

  template <class B>
  static void Learn(B& block) {
    const auto eta = block.Coefficient(0);
    const auto one = B::Constant(1);
    for (size_t a = 0; a < block.actions(); ++a) {
      block.spare.Set(a, B::Positive(B::MulAdd(eta, block.Regret(a), block.regrets[a])));
    }
    const auto stable = block.Largest(block.spare) > one;
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto z = block.spare[a];
      block.regrets.Set(a, B::Select(stable, z, one));
      block.next.Set(a, B::Select(stable, B::Positive(B::MulAdd(eta, block.Regret(a), z)), one));
    }
  }
};
NEARNASH_RULE(StablePrmPlus);
