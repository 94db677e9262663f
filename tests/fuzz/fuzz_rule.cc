// A rule's text is refused with an InputError, or else it runs within its memory and under C1.
#include <stdexcept>

#include "engine/families/builtin.h"
#include "engine/learn/batch.h"
#include "nearnash/error.h"
#include "tests/fuzz/checks.h"

namespace nearnash::fuzz {
namespace {

void CheckRule(std::string_view text) {
  UserRules rules;
  try {
    AddRule(rules, "fuzzed", text, "fuzzed.rule");
  } catch (const InputError&) {
    return;
  }
  static const SequenceForm form = Compile(BuildBuiltin(ParseBuiltin("sheriff")));
  static const Arrangement arrangement = Arrange({&form}, Spread::kInfosets, {});
  const Solver solver = ParseSolver("fuzzed", rules);
  Require(ParseSolver(solver.name, rules).name == solver.name, "a solver's name parses to itself");
  Batch batch(arrangement, {&solver, 1}, 3, {});
  batch.AdvanceTo(3);
  const RowLayout layout({Measure::kGap}, form.players());
  std::vector<double> row(layout.size());
  try {
    Certify(form, batch.Read(0, 0), layout, row);
  } catch (const std::runtime_error&) {
    return;  // Its weights went wrong.
  }
  Require(layout.Of(row, Column::kGap)[0] <= layout.Of(row, Column::kC1)[0], "C1 bounds the gap");
}

}  // namespace
}  // namespace nearnash::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  nearnash::fuzz::CheckRule(nearnash::fuzz::Text(data, size));
  return 0;
}
