#include "engine/game/verify.h"
#include "engine/game/responses.h"
#include "engine/game/stakes.h"
#include "nearnash/error.h"

#include <algorithm>
#include <iostream>

#include "io/formats/loaded_game.h"
#include "io/formats/profile_file.h"
#include "io/formats/profiles.h"
#include "io/report/describe.h"
#include "io/text/output_file.h"
#include "io/text/source.h"
#include "io/text/table.h"
#include "tools/game_options.h"
#include "tools/spots.h"

namespace nearnash::cli {
namespace {

template <class AnyProfile>
std::vector<Verdict> VerifyAll(const Game& game, std::span<const double> stakes,
                               const std::vector<AnyProfile>& profiles) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(profiles.size());
  for (const AnyProfile& profile : profiles) {
    verdicts.emplace_back(Verify(game, profile)).dominated =
        FindDominatedPlay(game, profile, stakes);
  }
  return verdicts;
}

void WriteBestResponses(const std::string& path, bool force, const Game& game,
                        const Profile& profile) {
  std::vector<Profile> changed;
  for (const Response& response : ResponsesTo(game, profile)) {
    const size_t player = changed.size();
    changed.emplace_back(profile)[player] = response.best;
  }
  WriteProfiles(path, force, game, changed);
}

void WriteActionValues(const std::string& path, bool force, const Game& game,
                       const Profile& profile) {
  const TableFormat format =
      formats::Extension(path) == ".json" ? TableFormat::kJson : TableFormat::kCsv;
  WriteFile(path, force,
            [&](std::ostream& out) { WriteTable(out, ActionValueTable(game, profile), format); });
}

int RunVerify(const Arguments& arguments) {
  po::options_description options("Scores a profile: values, gains and where to deviate");
  options.add_options()(
      "profile", po::value<std::string>()->value_name("FILE"),
      "NE lines, a strategy table as CSV or JSON, or a spot's .h5 (default: uniform)");
  options.add_options()("exact", "use rational arithmetic on the files' own numbers");
  options.add_options()(
      "best-responses", po::value<std::string>()->value_name("FILE"),
      "write, for each player, the profile with its best response: .ne, .csv or .json");
  options.add_options()("action-values", po::value<std::string>()->value_name("FILE"),
                        "write the strategy table with each action's value: .csv or .json");
  options.add_options()("force", "replace those files if they exist");
  AddLayoutOption(options);
  options.add_options()("json", "print one JSON object");
  const auto parsed = Parse(arguments, "verify GAME [OPTIONS]", options, 1, 1);
  if (!parsed) return kDone;
  if (const auto status = VerifyIfSpot(GameOperand(*parsed), *parsed)) return *status;

  const auto path_of = [&](const char* option) {
    return parsed->options.count(option) != 0
               ? std::optional(parsed->options[option].as<std::string>())
               : std::nullopt;
  };
  const auto input = path_of("profile");
  const auto responses = path_of("best-responses");
  const auto values = path_of("action-values");
  const bool exact = parsed->options.count("exact") != 0;
  const bool force = parsed->options.count("force") != 0;
  for (const auto& output : {responses, values}) {
    if (!output) continue;
    CheckProfilePath(*output, force);
    CheckNotInput(*output, parsed->operands[0]);
    if (input) CheckNotInput(*output, *input);
  }
  if (values && (formats::Extension(*values) == ".ne" || values == responses)) {
    throw InputError("the actions' values need a .csv or .json file of their own");
  }

  const LoadedGame loaded =
      LoadWithSpans(GameOperand(*parsed), {.exact = exact, .warn = Warn, .describe = NoteLayout});
  const Game& game = loaded.game;
  // Read once, since it may be a pipe.
  const std::string text = input ? formats::ReadBytes(*input) : "";
  const auto profiles =
      input ? ParseProfiles(text, *input, game) : std::vector(1, UniformProfile(game));
  const std::vector<double> stakes = loaded.Stakes();
  const std::vector<Verdict> verdicts =
      !exact ? VerifyAll(game, stakes, profiles)
             : VerifyAll(game, stakes,
                         input ? ReadProfileText(formats::Source(*input, text), game)
                               : std::vector(1, ExactUniformProfile(game)));
  const auto gap = [](const Verdict& verdict) { return verdict.gap.value; };
  const Profile& worst = profiles[std::ranges::max_element(verdicts, {}, gap) - verdicts.begin()];
  if (responses) WriteBestResponses(*responses, force, game, worst);
  if (values) WriteActionValues(*values, force, game, worst);
  std::cout << (parsed->options.count("json") != 0 ? VerdictJson(game, stakes, verdicts)
                                                   : VerdictText(game, stakes, verdicts));
  return kDone;
}

const Command kVerify("verify", "score a profile against best responses", RunVerify);

}  // namespace
}  // namespace nearnash::cli
