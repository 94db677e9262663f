// DPRM+ (Li and Huang, 2026): predictive RM+ whose prediction is pushed down the gradient h of the
// correlation in past play, which the block offers as `steering`.
//
//   R = [R + r]+;  strategy ~ [R + r + clip(-lambda h, ±8 t^0.25)]+
struct DprmPlus {
  static constexpr bool kSteers = true;
  static Coefficients Push(RuleArguments lambda, double t, double /*horizon*/) {
    const double clip = 8 * std::sqrt(std::sqrt(t));
    return {-lambda[0], -clip, clip};
  }
  static std::vector<Rule> Rules() {
    return {{.name = "dprm+",
             .description = "predictive RM+ that steers towards uncorrelated play",
             .defaults = "alt_w2_lam0.3",
             .parameters = {{"lam", "lambda: the strength of the steering", 0, 1e6}},
             .coefficients = Push}};
  }

  template <class B>
  static void Learn(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto r = block.Regret(a);
      const auto regret = B::Positive(block.regrets[a] + r);
      const auto push = block.steering[a] * block.Coefficient(0);
      const auto clipped = B::Min(B::Max(block.Coefficient(1), push), block.Coefficient(2));
      block.regrets.Set(a, regret);
      block.next.Set(a, B::Positive(regret + r + clipped));
    }
  }
};
NEARNASH_RULE(DprmPlus);
