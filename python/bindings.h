// The extension module nearnash._core. Its signatures are in nearnash/_core.pyi.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/game/stakes.h"
#include "engine/grid/grid.h"
#include "io/text/source.h"
#include "io/text/table.h"
#include "nearnash/profile.h"

namespace nearnash::python {

namespace nb = nanobind;
using Path = std::filesystem::path;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

// A class of its own, since a bare Profile would be converted to lists.
struct HeldProfile {
  Profile profile;
};

// A game whose reader has found its spans, which `solve` then need not.
struct ReadGame : Game {
  std::vector<PayoffSpan> spans;
};

// A name and a text, or a path alone.
using ProfileInput = std::pair<Path, std::optional<std::string>>;

// Returns read(the input as a source, game).
template <class Read>
auto ReadTable(Read read, const ProfileInput& input, const Game& game) {
  const auto& [name, text] = input;
  return read(formats::Source(name.string(), text ? *text : formats::ReadBytes(name)), game);
}

// The fields of the package's Score.
inline nb::dict ScoreFields(const Score& score) {
  nb::dict fields;
  fields["gap"] = score.gap();
  fields["nashconv"] = score.nashconv();
  fields["gains"] = score.gains;
  fields["values"] = score.values;
  return fields;
}

inline Instance InMemory(std::string name, const nb::bytes& text) {
  return {.game = std::move(name),
          .text = std::make_shared<const std::string>(text.c_str(), text.size())};
}

// Labels and messages can quote a file that is not UTF-8.
inline nb::str Text(std::string_view text) {
  const std::string valid = ValidUtf8(text);
  return nb::str(valid.data(), valid.size());
}

template <class Range>
nb::list Texts(const Range& texts) {
  nb::list list;
  for (const auto& text : texts) list.append(Text(text));
  return list;
}

// A NumPy array that takes the values over.
template <class T>
nb::object Array(std::vector<T> values, const std::vector<size_t>& shape) {
  values.reserve(1);  // An empty array needs an address too.
  auto* held = new std::vector<T>(std::move(values));
  const nb::capsule owner(held, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return nb::cast(nb::ndarray<nb::numpy, T>(held->data(), shape.size(), shape.data(), owner));
}

void BindBuilding(nb::module_& module);
void BindGames(nb::module_& module);
void BindLogit(nb::module_& module);
void BindOpenSpiel(nb::module_& module);
void BindProfileTools(nb::module_& module);
void BindResults(nb::module_& module);
void BindSpots(nb::module_& module);
void BindWork(nb::module_& module);

}  // namespace nearnash::python
