// What check and verify say, as text for people and as one JSON object for programs.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <string>
#include <string_view>

#include "engine/game/verify.h"
#include "io/formats/loaded_game.h"

namespace nearnash {

struct SequenceForm;

// `format` is what LoadOptions::describe was told. With `reduced`, its sizes are given too.
std::string GameText(const LoadedGame& loaded, std::string_view format,
                     const SequenceForm* reduced = nullptr);
std::string GameJson(const LoadedGame& loaded, std::string_view format,
                     const SequenceForm* reduced = nullptr);

// One line. Labels that are not UTF-8 get replacement characters.
std::string Dump(const nlohmann::ordered_json& json);

// Who plays what where, and what pays more. The JSON list is cut at a thousand entries.
std::string DominatedText(const Game& game, const DominatedPlay& play);
nlohmann::ordered_json DominatedJson(const Game& game, std::span<const DominatedPlay> plays);

// There is at least one verdict. With several, the JSON object is that of the one with the largest
// gap, and lists them all under "profiles".
std::string VerdictText(const Game& game, const std::vector<double>& stakes,
                        std::span<const Verdict> verdicts);
// A caller that scores many profiles finds the game's stakes once.
std::string VerdictJson(const Game& game, const std::vector<double>& stakes,
                        std::span<const Verdict> verdicts);

}  // namespace nearnash
