// What check and verify say, as text for people and as one JSON object for programs.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/game/game.h"
#include "engine/game/verify.h"

namespace nearnash {

struct SequenceForm;

// `format` is what LoadOptions::describe was told. With `reduced`, its sizes are given too.
std::string GameText(const Game& game, std::string_view format,
                     const SequenceForm* reduced = nullptr);
std::string GameJson(const Game& game, std::string_view format,
                     const SequenceForm* reduced = nullptr);

// There is at least one verdict. With several, the JSON object is that of the one with the largest
// gap, and lists them all under "profiles".
std::string VerdictText(const Game& game, std::span<const Verdict> verdicts);
std::string VerdictJson(const Game& game, std::span<const Verdict> verdicts);

}  // namespace nearnash
