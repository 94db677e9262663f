// Reading the answer to a hold'em spot: tables of one point of play, and a page of many.
#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/holdem/inspect.h"
#include "io/report/report.h"
#include "io/store/answer_file.h"
#include "io/text/table.h"

namespace nearnash {

// A stored answer, or the streets of one that a grid kept.
struct SpotView {
  Instance instance;
  std::shared_ptr<const holdem::Spot> spot;
  double exploitability = 0;  // As a share of the pot.
  int last_street = holdem::kRiver;
  std::function<std::vector<double>(const holdem::Place&)> strategy;
  std::function<std::vector<holdem::Inspection>(std::span<const holdem::Place>)> inspect;
};

SpotView ViewAnswer(const SpotAnswer& stored);
// An answer that solve stored, or the one spot that the options leave of a grid's results.
SpotView OpenView(const std::filesystem::path& path, const ReportOptions& options = {});

// Where the line leads. Throws InputError for one that the view cannot show.
holdem::Place PlaceInView(const SpotView& view, std::string_view line);

// At the end of the line: `players`, at a decision `actions`, and last `hands`. The hands are those
// of `player`, counted from 1, or by default of the one who acts.
std::vector<Table> PlaceTables(const SpotView& view, std::string_view line,
                               std::optional<size_t> player = {});

// As WriteTables, but CSV has the hands alone.
void WritePlaceTables(std::ostream& out, std::span<const Table> tables, TableFormat format);

// The tables as .csv or .json, or the page as .html.
void WriteView(const std::filesystem::path& path, bool force, const SpotView& view,
               std::string_view line, std::optional<size_t> player, std::string_view cards);

// One HTML file that needs nothing else. It holds the play from the end of the line onward, with as
// many of the later `cards` (by default, of all cards) as keep it quick to open.
void WritePage(std::ostream& out, const SpotView& view, std::string_view line,
               std::string_view cards = {});

}  // namespace nearnash
