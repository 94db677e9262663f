// Lays sequence forms out for the kernels, and remembers where everything went.
#pragma once

#include <optional>
#include <vector>

#include "engine/form/sequence_form.h"
#include "kernels/layout.h"

namespace nearnash {

// What the layout must provide beyond the gradient.
struct Extras {
  bool products = false;  // The products of the opponents' plans are summed.
  bool joint = false;     // Those of all the plans are.
  bool steering = false;  // Some rule steers; it needs `joint` too.
};

// By player, then by the form's own index: the offset, in an array of all players, for lane 0.
using Places = std::vector<std::vector<Offset>>;

// What lies side by side where the lanes are infosets. Most games are a public history times
// private types. Where the types are too few to fill a vector, histories that go on alike may do
// better.
enum class Across : uint8_t { kTypes, kHistories };

struct Arrangement {
  Layout layout;
  Across across = Across::kTypes;
  std::vector<const SequenceForm*> forms;  // By lane.
  Places sequences;
  Places infosets;
  Places terms;     // By terminal, with Extras::joint.
  Places products;  // By terminal, with Extras::products. Terminals may share one.
};

// What a run on an arrangement can expect.
struct Outlook {
  // Of the caller's threads. A large tree gets a region for each of those, and no more, since
  // regions slow down a thread that works alone.
  double share = 1;
  uint64_t iterations = 0;  // At least. Only many repay a search for the quickest layout.
};

// What Arrange would otherwise choose.
struct Forced {
  std::optional<size_t> regions;
  std::optional<Across> across;  // Histories need two players, and lanes that are infosets.
};

// The forms have one shape, and must outlive the result. Only Spread::kRuns takes more than one.
Arrangement Arrange(std::vector<const SequenceForm*> forms, Spread spread, Extras extras,
                    Outlook outlook = {}, Forced forced = {});

// The fastest spread for a form that has no others beside it.
Spread SpreadAlone(const SequenceForm& form);

}  // namespace nearnash
