#include "io/formats/profile_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ostream>

#include "engine/game/responses.h"
#include "engine/game/verify.h"
#include "io/formats/profiles.h"
#include "io/text/output_file.h"
#include "io/text/table.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

// Probabilities that sum to 1 as nearly as doubles can are left alone, so that a profile comes
// back from its file with the bits that it had.
void RoundInfoset(std::span<const Rational> weights, std::span<double> rounded) {
  Rational total;
  for (const Rational& weight : weights) total += weight;
  const auto actions = static_cast<double>(weights.size());
  if (std::abs(total.ToDouble() - 1) <= actions * std::numeric_limits<double>::epsilon()) total = 1;
  for (size_t a = 0; a < weights.size(); ++a) {
    rounded[a] = total == 0 ? 1 / actions : (weights[a] / total).ToDouble();
  }
}

Profile Rounded(const Game& game, const ExactProfile& exact) {
  Profile profile;
  for (size_t i = 0; i < exact.size(); ++i) {
    std::vector<double>& strategy = profile.emplace_back(exact[i].size(), 1);
    for (const Infoset& infoset : game.players[i].infosets) {
      RoundInfoset(std::span(exact[i]).subspan(infoset.first, infoset.actions),
                   std::span(strategy).subspan(infoset.first, infoset.actions));
    }
  }
  return profile;
}

void AppendEntry(std::string& line, double p) {
  fmt::format_to(std::back_inserter(line), "{}", p + 0.0);
}
void AppendEntry(std::string& line, const Rational& p) { line += p.ToFraction(); }

template <class Number>
std::string NeLineOf(const BySequence<Number>& profile) {
  std::string line = "NE";
  for (const std::vector<Number>& strategy : profile) {
    for (size_t s = 1; s < strategy.size(); ++s) AppendEntry(line += ',', strategy[s]);
  }
  return line;
}

// The rows of StrategyTable, each after the cells that `row` comes with.
void ForEachStrategyRow(const Game& game, const Profile& profile, std::vector<Cell> row,
                        const RowVisitor& visit) {
  const size_t leading = row.size();
  const auto reach = InfosetReach(game, profile);
  for (size_t i = 0; i < game.players.size(); ++i) {
    const Player& player = game.players[i];
    for (size_t at = 0; at < player.infosets.size(); ++at) {
      for (Index a = 0; a < player.infosets[at].actions; ++a) {
        const Index s = player.infosets[at].first + a;
        row.resize(leading);
        row.insert(row.end(), {player.name, player.infoset_labels[at], player.action_labels[s],
                               profile[i][s] + 0.0, reach[i][at], i + 1, player.infoset_numbers[at],
                               a + 1, at + 1});
        visit(row);
      }
    }
  }
}

// It makes its rows as they are written, since each takes 60 times the room of its probability.
Table JointTable(const Game& game, std::span<const Profile> profiles) {
  Table joint = StrategyTable({}, {});
  const bool counted = profiles.size() != 1;
  if (counted) {
    joint.name = "strategies";
    joint.columns.insert(joint.columns.begin(), "profile");
  }
  joint.more_rows = [&game, profiles, counted](const RowVisitor& visit) {
    for (size_t k = 0; k < profiles.size(); ++k) {
      ForEachStrategyRow(game, profiles[k], std::vector<Cell>(counted ? 1 : 0, k + 1), visit);
    }
  };
  return joint;
}

}  // namespace

std::vector<Profile> ReadProfiles(const std::filesystem::path& path, const Game& game) {
  return ParseProfiles(formats::ReadBytes(path), path.string(), game);
}

std::vector<Profile> ParseProfiles(std::string_view text, std::string_view name, const Game& game) {
  std::vector<Profile> profiles;
  for (const ExactProfile& exact :
       ReadProfileText(formats::Source(std::string(name), text), game)) {
    profiles.push_back(Rounded(game, exact));
  }
  return profiles;
}

std::vector<ExactProfile> ReadExactProfiles(const std::filesystem::path& path, const Game& game) {
  const std::string bytes = formats::ReadBytes(path);
  return ReadProfileText(formats::Source(path.string(), bytes), game);
}

std::string NeLine(const Profile& profile) { return NeLineOf(profile); }

Table StrategyTable(const Game& game, const Profile& profile) {
  Table table{.name = "strategy",
              .columns = {"player", "infoset", "action", "probability", "reach", "player_number",
                          "infoset_number", "action_number", "infoset_order"}};
  ForEachStrategyRow(game, profile, {}, [&](const std::vector<Cell>& row) { table.Add(row); });
  return table;
}

Table ActionValueTable(const Game& game, const Profile& profile) {
  Table table = StrategyTable(game, profile);
  table.columns.insert(table.columns.end(), {"value", "best_value", "best_response"});
  auto row = table.rows.begin();
  for (const Response& response : ResponsesTo(game, profile)) {
    for (size_t s = 1; s < response.best.size(); ++s, ++row) {
      row->insert(row->end(), {response.values[s], response.best_values[s], response.best[s] > 0});
    }
  }
  return table;
}

void CheckProfilePath(const std::filesystem::path& path, bool force) {
  const std::string extension = formats::Extension(path);
  if (extension != ".ne" && extension != ".csv" && extension != ".json") {
    throw InputError(
        fmt::format("{}: a profile's name must end in .ne, .csv or .json", path.string()));
  }
  CheckOutputPath(path, force);
}

void WriteProfile(const std::filesystem::path& path, bool force, const Game& game,
                  const Profile& profile) {
  WriteProfiles(path, force, game, {&profile, 1});
}

void WriteProfiles(const std::filesystem::path& path, bool force, const Game& game,
                   std::span<const Profile> profiles, std::span<const ExactProfile> exact) {
  CheckProfilePath(path, force);
  const std::string extension = formats::Extension(path);
  WriteFile(path, force, [&](std::ostream& out) {
    if (extension == ".ne") {
      for (const ExactProfile& profile : exact) out << NeLineOf(profile) << '\n';
      for (const Profile& profile : profiles.subspan(exact.size())) out << NeLine(profile) << '\n';
    } else {
      WriteTable(out, JointTable(game, profiles),
                 extension == ".csv" ? TableFormat::kCsv : TableFormat::kJson);
    }
  });
}

}  // namespace nearnash
