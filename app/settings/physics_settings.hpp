// This file reads the deck's [physics] and [scalars] tables, which say what is solved.
#pragma once

#include "io/deck/keys.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

void read_physics(Reading& reading, Problem& problem);

}  // namespace whorl
