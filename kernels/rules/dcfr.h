// Discounted CFR (Brown and Sandholm, 2019), and with the hyperparameter schedule alpha = 1 + 3t/T,
// beta = -1 - 2t/T (Zhang, McAleer and Sandholm, 2024).
//
//   q = S + r;  strategy ~ [q]+;  S = q t^x / (t^x + 1), with x = alpha where q > 0, else beta
struct Dcfr {
  static Coefficients Fixed(RuleArguments exponents, double t, double /*horizon*/) {
    return {Discount(t, exponents[0]), Discount(t, exponents[1])};
  }
  static Coefficients Scheduled(RuleArguments /*none*/, double t, double horizon) {
    return {Discount(t, 1 + 3 * t / horizon), Discount(t, -1 - 2 * t / horizon)};
  }
  static std::vector<Rule> Rules() {
    // The first paper calls it dcfr_alt_w2, without its standard exponents.
    const SolverParameter beta{"b", "beta: negative regret is discounted by t^b / (t^b + 1)", -20,
                               20, 0};
    return {{.name = "dcfr",
             .description = "discounted CFR",
             .defaults = "alt_a1.5_b0_w2",
             .parameters = {Alpha(1.5), beta},
             .coefficients = Fixed,
             .plays_regrets = true},
            {.name = "hs-dcfr",
             .description = "discounted CFR with scheduled weights and discounts",
             .defaults = "alt_g15",
             .coefficients = Scheduled,
             .plays_regrets = true,
             .reads_horizon = true}};
  }

  template <class B>
  static void Learn(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto q = block.regrets[a] + block.Regret(a);
      const auto discount =
          B::Select(q > B::Constant(0), block.Coefficient(0), block.Coefficient(1));
      block.next.Set(a, B::Positive(q));
      block.regrets.Set(a, q * discount);
    }
  }
};
NEARNASH_RULE(Dcfr);
