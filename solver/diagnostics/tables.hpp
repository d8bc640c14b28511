// The tables of an Diagnostics, each of which has a file of its own.
#pragma once

#include "solver/diagnostics/context.hpp"

namespace whorl {

template <class Real>
Columns spectra(DiagnosticsContext<Real>& context, double time);

template <class Real>
Columns statistics(DiagnosticsContext<Real>& context);

template <class Real>
Columns pdfs(DiagnosticsContext<Real>& context, int bins);

template <class Real>
Columns structure_functions(DiagnosticsContext<Real>& context);

template <class Real>
Columns profiles(DiagnosticsContext<Real>& context);

}  // namespace whorl
