// A results file as CSV, in full precision and in the grid's order; and its selected profiles.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "io/report/report.h"
#include "io/store/results.h"
#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash {

// "average" or "current". Throws InputError.
Iterate ParseIterate(std::string_view name);

// `table` is "checkpoints", "selected", "strategies" or "costs". `iterate` concerns strategies.
// Throws InputError for options that the file cannot meet, before anything is written. Returns
// how much of the view is done, unless all of it is.
std::optional<std::string> Export(std::ostream& out, const Results& results, std::string_view table,
                                  const ReportOptions& options = {},
                                  Iterate iterate = Iterate::kAverage);

struct SelectedProfile {
  Game game;
  Profile profile;
  std::string solver;
  std::optional<uint64_t> iteration;  // The path has none.
  bool finished;                      // If not, this is only the best so far.
};

// The average with the smallest C1, or the current iterate with the smallest gap. Throws InputError
// unless the options leave exactly one instance and the file holds a profile for it.
SelectedProfile ReadSelectedProfile(const Results& results, const ReportOptions& options = {},
                                    Iterate iterate = Iterate::kAverage);

namespace reports {
// The same for one instance of a report. Nothing if it has no profile yet.
std::optional<SelectedProfile> ReadProfileOf(const Analysis& analysis, size_t instance,
                                             Iterate iterate);
}  // namespace reports

}  // namespace nearnash
