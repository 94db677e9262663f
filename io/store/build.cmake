# Run at every build. It touches OUTPUT only when the description changes.
set(commit "")
find_program(git git)
if(git AND EXISTS "${SOURCE}/.git")
  execute_process(COMMAND ${git} -C "${SOURCE}" rev-parse --short=12 HEAD
                  OUTPUT_VARIABLE hash OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND ${git} -C "${SOURCE}" --no-optional-locks status --porcelain -uno
                  OUTPUT_VARIABLE changes ERROR_QUIET)
  if(hash AND changes)
    set(commit "commit ${hash} with changes, ")
  elseif(hash)
    set(commit "commit ${hash}, ")
  endif()
endif()

file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "io/store/build.h"

std::string_view nearnash::BuildDescription() { return "nearnash @VERSION@ (@commit@@COMPILER@)"; }
]] @ONLY)
