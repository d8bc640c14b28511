// This is the only file that includes the fmt library, because its functions move between headers
// from one version to the next. For example, fmt 11 moved fmt::join to ranges.h, and fmt 12 no
// longer declares fmt::format in core.h.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
