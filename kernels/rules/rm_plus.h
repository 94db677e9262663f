// Regret matching+ (Tammelin, 2014) and its predictive form (Farina, Kroer and Sandholm, 2021),
// each plain or with the discount k = t^alpha / (t^alpha + 1) of DCFR+ and PDCFR+ (Xu et al.,
// 2024).
//
//   R = [S + r]+;  S = k R;  strategy ~ R, or with the prediction that r recurs, ~ [S + r]+
template <bool kPredictive, bool kDiscounted>
struct RmPlusFamily {
  static Rule Named(const char* name, const char* description, const char* defaults) {
    Rule rule{name, description, defaults};
    rule.plays_regrets = !kPredictive;
    if (kDiscounted) {
      rule.parameters = {Alpha()};
      rule.coefficients = [](RuleArguments alpha, double t, double /*horizon*/) {
        return Coefficients{Discount(t, alpha[0])};
      };
    }
    return rule;
  }
  static std::vector<Rule> Rules() {
    if (kPredictive && kDiscounted)
      return {Named("pdcfr+", "predictive discounted CFR+", "alt_a1.5_w5")};
    if (kDiscounted) return {Named("dcfr+", "discounted CFR+", "alt_a1.5_w4")};
    if (!kPredictive) return {Named("rm+", "regret matching+, as in CFR+", "alt_w1")};
    return {Named("pcfr+", "predictive RM+", "alt_w2"),
            Named("hs-pcfr+", "predictive RM+ with scheduled weights", "alt_g30")};
  }

  template <class B>
  static void Learn(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto r = block.Regret(a);
      const auto regret = B::Positive(block.regrets[a] + r);
      const auto kept = kDiscounted ? regret * block.Coefficient(0) : regret;
      block.regrets.Set(a, kept);
      block.next.Set(a, kPredictive ? B::Positive(kept + r) : regret);
    }
  }
};
NEARNASH_RULE(RmPlusFamily<false, false>);
NEARNASH_RULE(RmPlusFamily<true, false>);
NEARNASH_RULE(RmPlusFamily<false, true>);
NEARNASH_RULE(RmPlusFamily<true, true>);
