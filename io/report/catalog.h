// What can be named: games, solvers, pools, measures, selection rules, tables and experiments.
#pragma once

#include <string_view>
#include <vector>

#include "io/text/table.h"

namespace nearnash {

// The tables on one topic, or on all of them if it is empty. Throws InputError with the choices.
std::vector<Table> Catalog(std::string_view topic = {});

}  // namespace nearnash
