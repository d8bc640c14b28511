// The tables of an Observer, each of which has a file of its own.
#pragma once

#include "solver/diagnostics/context.hpp"

namespace whorl {

template <class Real>
Columns spectra(Scene<Real>& scene, double time);

template <class Real>
Columns statistics(Scene<Real>& scene);

template <class Real>
Columns pdfs(Scene<Real>& scene, int bins);

template <class Real>
Columns structure_functions(Scene<Real>& scene);

template <class Real>
Columns profiles(Scene<Real>& scene);

}  // namespace whorl
