// This file parses the command line.
#pragma once

#include "app/job.hpp"
#include "core/error.hpp"

namespace whorl {

/// Carries out the command that the arguments name.
Exit execute(Job& job, int argc, char** argv);

}  // namespace whorl
