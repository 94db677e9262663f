// A drawing of a small tree, through Graphviz.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "nearnash/game.h"
#include "nearnash/profile.h"

namespace nearnash {

// In Graphviz's language. With a profile, each action shows its probability. Throws InputError for
// a tree that is too large to take in.
std::string DrawTree(const Game& game, const Profile* profile);

// The drawing as "dot", "svg", "pdf" or "png". All but the first need Graphviz's program `dot`.
std::string RenderPicture(std::string_view drawing, std::string_view format);

// In the format of the path's extension.
void WritePicture(const std::filesystem::path& path, bool force, std::string_view drawing);

}  // namespace nearnash
