// Profiles in files: NE lines, and labelled strategy tables as CSV or JSON.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/game/exact.h"
#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash {

struct Table;

// Every profile in the file, at least one, with each infoset renormalised. The contents decide the
// format. Throws InputError with the file, the line and the cause.
std::vector<Profile> ReadProfiles(const std::filesystem::path& path, const Game& game);
// The same from memory. `name` stands for the file in messages.
std::vector<Profile> ParseProfiles(std::string_view text, std::string_view name, const Game& game);
// The entries as they are written, for exact verification.
std::vector<ExactProfile> ReadExactProfiles(const std::filesystem::path& path, const Game& game);

// "NE,p,p,...", without a line break, in the shortest digits that read back to the same bits.
std::string NeLine(const Profile& profile);

// One row for each action, with the columns player, infoset, action (labels), probability, reach
// (the probability that play comes to the infoset), and player_number, infoset_number,
// action_number and infoset_order, which are what identifies a row.
Table StrategyTable(const Game& game, const Profile& profile);
// The same, with the values and the best responses of engine/game/responses.h.
Table ActionValueTable(const Game& game, const Profile& profile);

// Throws InputError unless WriteProfile could write there. Call it before long work.
void CheckProfilePath(const std::filesystem::path& path, bool force);
// An NE line for .ne, and the strategy table for .csv or .json.
void WriteProfile(const std::filesystem::path& path, bool force, const Game& game,
                  const Profile& profile);
// One line each, or one table whose first column, `profile`, counts them if there are several.
// NE lines give the leading profiles in the fractions of `exact`.
void WriteProfiles(const std::filesystem::path& path, bool force, const Game& game,
                   std::span<const Profile> profiles, std::span<const ExactProfile> exact = {});

}  // namespace nearnash
