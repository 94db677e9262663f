#include "engine/path/ordering.h"

#include <amd.h>

#include <algorithm>
#include <array>
#include <new>
#include <numeric>
#include <stdexcept>

namespace nearnash::path {

Columns Compress(Index size, std::span<const Entry> entries) {
  std::vector<Index> ends(size + 2);
  for (const Entry& entry : entries) ++ends[entry.column + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Index> by_column(entries.size());
  for (Index e = 0; e < entries.size(); ++e) by_column[ends[entries[e].column]++] = e;

  Columns columns{.slots = std::vector<Index>(entries.size(), ~Index{0})};
  std::vector<int> slot_of_row(size, -1);
  for (Index column = 0, at = 0; column < size; ++column) {
    for (; at < ends[column]; ++at) {
      const Index row = entries[by_column[at]].row;
      if (row == size) continue;
      if (slot_of_row[row] < columns.starts.back()) {
        slot_of_row[row] = static_cast<int>(columns.rows.size());
        columns.rows.push_back(static_cast<int>(row));
      }
      columns.slots[by_column[at]] = slot_of_row[row];
    }
    columns.starts.push_back(static_cast<int>(columns.rows.size()));
  }
  for (Index& slot : columns.slots) slot = std::min(slot, static_cast<Index>(columns.rows.size()));
  return columns;
}

Columns Graph(std::span<const Entry> entries, std::span<const Index> vertices) {
  std::vector<Entry> edges;
  edges.reserve(entries.size());
  for (const auto [row, column] : entries) {
    if (std::max(row, column) < vertices.size()) edges.push_back({vertices[row], vertices[column]});
  }
  return Compress(std::ranges::max(vertices) + 1, edges);
}

Ordering MinimumDegree(const Columns& pattern) {
  Ordering ordering{std::vector<int>(pattern.starts.size() - 1)};
  std::array<double, AMD_INFO> info{};
  const int status = amd_order(static_cast<int>(ordering.order.size()), pattern.starts.data(),
                               pattern.rows.data(), ordering.order.data(), nullptr, info.data());
  if (status == AMD_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status == AMD_INVALID) throw std::logic_error("AMD refused the Newton matrix's pattern");
  ordering.multiplications = info[AMD_NMULTSUBS_LU];
  return ordering;
}

}  // namespace nearnash::path
