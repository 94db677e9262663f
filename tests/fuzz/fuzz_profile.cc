// NE lines and strategy tables, as CSV and as JSON.
#include <cmath>

#include "io/formats/profile_file.h"
#include "nearnash/error.h"
#include "tests/fuzz/checks.h"

namespace nearnash::fuzz {
namespace {

constexpr std::string_view kGame = R"(EFG 2 R "" { "A" "B" }
p "" 1 7 "open" { "out" "in" } 0  t "" 0
p "" 2 1 "" { "=x" "y" } 0  t "" 1 { 1 2 }
p "" 1 2 "close" { "z" "z" } 0  t "" 1  t "" 0)";

void CheckProfiles(std::string_view text) {
  static const Game game = Load("game.efg", kGame);
  std::vector<Profile> profiles;
  try {
    profiles = ParseProfiles(text, "profile", game);
  } catch (const InputError& error) {
    return Require(std::string_view(error.what()).starts_with("profile:"), "errors name the file");
  }
  Require(!profiles.empty(), "there is a profile");
  for (const Profile& profile : profiles) {
    for (const std::vector<double>& strategy : profile) {
      for (size_t s = 1; s < strategy.size(); s += 2) {
        Require(strategy[s] >= 0 && std::abs(strategy[s] + strategy[s + 1] - 1) < 1e-14,
                "each infoset has a distribution");
      }
    }
    Require(ParseProfiles(NeLine(profile), "again", game)[0] == profile, "the bits survive");
  }
}

}  // namespace
}  // namespace nearnash::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  nearnash::fuzz::CheckProfiles(nearnash::fuzz::Text(data, size));
  return 0;
}
