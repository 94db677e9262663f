#include "engine/game/verify.h"

#include <iostream>

#include "io/formats/profile_file.h"
#include "io/report/describe.h"
#include "tools/game_options.h"

namespace nearnash::cli {
namespace {

template <class AnyProfile>
std::vector<Verdict> VerifyAll(const Game& game, const std::vector<AnyProfile>& profiles) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(profiles.size());
  for (const AnyProfile& profile : profiles) {
    verdicts.emplace_back(Verify(game, profile)).dominated = FindDominatedPlay(game, profile);
  }
  return verdicts;
}

int RunVerify(const Arguments& arguments) {
  po::options_description options("Scores a profile: values, gains and where to deviate");
  options.add_options()("profile", po::value<std::string>()->value_name("FILE"),
                        "NE lines, or a strategy table as CSV or JSON (default: uniform)");
  options.add_options()("exact", "use rational arithmetic on the files' own numbers");
  AddLayoutOption(options);
  options.add_options()("json", "print one JSON object");
  const auto parsed = Parse(arguments, "verify GAME [OPTIONS]", options, 1, 1);
  if (!parsed) return kDone;

  const bool exact = parsed->options.count("exact") != 0;
  const Game game =
      LoadGame(GameOperand(*parsed), {.exact = exact, .warn = Warn, .describe = NoteLayout});
  std::vector<Verdict> verdicts;
  if (parsed->options.count("profile") == 0) {
    verdicts = exact ? VerifyAll(game, std::vector(1, ExactUniformProfile(game)))
                     : VerifyAll(game, std::vector(1, UniformProfile(game)));
  } else {
    const auto& path = parsed->options["profile"].as<std::string>();
    verdicts = exact ? VerifyAll(game, ReadExactProfiles(path, game))
                     : VerifyAll(game, ReadProfiles(path, game));
  }
  std::cout << (parsed->options.count("json") != 0 ? VerdictJson : VerdictText)(game, verdicts);
  return kDone;
}

const Command command("verify", "score a profile against best responses", RunVerify);

}  // namespace
}  // namespace nearnash::cli
