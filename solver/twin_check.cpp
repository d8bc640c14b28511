#include "solver/twin_check.hpp"

#include <cmath>

namespace whorl {

double relative_difference(const Fingerprint& a, const Fingerprint& b) {
  double sum = 0;
  for (int i = 1; i < Fingerprint::size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum == 0 ? 0 : std::sqrt(sum / (Fingerprint::size() - 1) / b[0]);
}

Fingerprint TwinCheck::outcome(Precision precision, const Trial& trial,
                               const std::function<void()>& run) {
  const Buffer<Fingerprint> result(backend_, 1);
  with_real(precision, [&]<class Real>(Real) {
    const auto reals = [](std::span<std::byte> bytes) {
      return std::span(reinterpret_cast<Real*>(bytes.data()), bytes.size() / sizeof(Real));
    };
    Hash key = 0;
    for (const auto bytes : {trial.source, trial.second_source, trial.destination}) {
      const std::span<Real> values = reals(bytes);
      loops_.run(
          LoopBody(FillNoise<Real>{values.data(), std::ssize(values), mix(++key), trial.padding}),
          nullptr);
    }
    const std::span<Real> destination = reals(trial.destination);
    run();
    loops_.run(LoopBody(TakeFingerprint<Real>{destination.data(), std::ssize(destination)}),
               reinterpret_cast<double*>(result.data()));
  });
  return result.download().front();
}

void TwinCheck::compare(Precision precision, const Fingerprint& fast, const Fingerprint& plain) {
  const double tolerance = precision == Precision::float64 ? 1e-13 : 1e-5;
  const double difference = relative_difference(fast, plain);
  if (!(difference <= tolerance)) {
    throw Failure("its result differs from the plain path's by a relative {:.1e}", difference);
  }
}

void TwinCheck::reject(const std::string& name, const char* means, bool is_demanded,
                       const std::string& reason) {
  try {
    backend_.synchronize();
  } catch (const Failure&) {  // a fault inside a kernel leaves the device unusable
    throw Failure("the {} broke down on trial: {}; try run.transforms=plain", name, reason);
  }
  const std::string fault = fmt::format("the {} cannot use {}: {}", name, means, reason);
  if (is_demanded) {
    throw Failure("{}; with run.transforms = \"auto\" it takes a slower path", fault);
  }
  notes_.push_back(fault + "; it takes a slower path");
}

}  // namespace whorl
