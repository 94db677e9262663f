// Regret matching (Hart and Mas-Colell, 2000), the rule of plain CFR.
//
//   R = R + r;  strategy ~ [R]+
struct Rm {
  static std::vector<Rule> Rules() {
    return {{.name = "rm",
             .description = "regret matching, as in plain CFR",
             .defaults = "alt_w0",
             .plays_regrets = true}};
  }

  template <class B>
  static void Learn(B& block) {
    for (size_t a = 0; a < block.actions(); ++a) {
      const auto regret = block.regrets[a] + block.Regret(a);
      block.regrets.Set(a, regret);
      block.next.Set(a, B::Positive(regret));
    }
  }
};
NEARNASH_RULE(Rm);
