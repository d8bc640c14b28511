// This file is a shared object with the whole library in it, as a Python module would be.
#include "app/simulation/simulation.hpp"

extern "C" double final_energy(const char* deck, const char* device) {
  const whorl::Communicator self = whorl::Communicator::self();
  const whorl::Runtime runtime(self);
  whorl::Simulation simulation(self, {deck, {std::string("run.device=") + device}},
                               {.write_files = false, .quiet = true});
  simulation.run();
  return simulation.series()["kinetic_energy"];
}
