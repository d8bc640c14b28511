// Runs a plan on noise, compares the result with that of the reference path, and reports a failure.
#include "solver/backend/self_test.hpp"

#include <cmath>

namespace whorl {

double relative_difference(const Fingerprint& a, const Fingerprint& b) {
  double sum = 0;
  for (int i = 1; i < Fingerprint::size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum == 0 ? 0 : std::sqrt(sum / (Fingerprint::size() - 1) / b[0]);
}

void SelfTest::prepare(Precision precision) {
  with_real(precision, [&]<class Real>(Real) {
    loops_.plan(LoopKernel(FillNoise<Real>{}));
    loops_.plan(LoopKernel(TakeFingerprint<Real>{}));
  });
}

std::vector<Fingerprint> SelfTest::outcome(Precision precision, const SelfTestBuffers& buffers,
                                           const std::function<void()>& run) {
  const Buffer<Fingerprint> result(backend_, 2);
  with_real(precision, [&]<class Real>(Real) {
    const auto reals = [](std::span<std::byte> bytes) {
      return std::span(reinterpret_cast<Real*>(bytes.data()), bytes.size() / sizeof(Real));
    };
    Hash key = 0;
    for (const auto bytes : {buffers.source, buffers.second_source, buffers.destination}) {
      const std::span<Real> values = reals(bytes);
      loops_.run(LoopKernel(FillNoise<Real>{values.data(), std::ssize(values), mix(++key),
                                            buffers.padding}),
                 nullptr);
    }
    const auto take = [&](std::span<Real> values, Fingerprint* to) {
      loops_.run(LoopKernel(TakeFingerprint<Real>{values.data(), std::ssize(values)}),
                 reinterpret_cast<double*>(to));
    };
    run();
    take(reals(buffers.destination), result.data());
    if (buffers.updates_source) take(reals(buffers.source), result.data() + 1);
  });
  return result.download();
}

void SelfTest::compare(Precision precision, const std::vector<Fingerprint>& fast,
                       const std::vector<Fingerprint>& plain) {
  const double tolerance = precision == Precision::float64 ? 1e-13 : 1e-5;
  for (std::size_t i = 0; i < fast.size(); ++i) {
    const double difference = relative_difference(fast[i], plain[i]);
    if (!(difference <= tolerance)) {
      throw Failure("its result differs from the plain path's by a relative {:.1e}", difference);
    }
  }
}

void SelfTest::reject(const std::string& name, const char* means, bool is_demanded,
                      const std::string& reason) {
  try {
    backend_.synchronize();
  } catch (const Failure&) {  // a fault inside a kernel leaves the device unusable
    throw Failure("the {} failed on the device during its self-test: {}; try run.transforms=plain",
                  name, reason);
  }
  const std::string fault = fmt::format("the {} cannot use {}: {}", name, means, reason);
  if (is_demanded) {
    throw Failure("{}; with run.transforms = \"auto\" it takes a slower path", fault);
  }
  note(fault + "; it takes a slower path");
}

}  // namespace whorl
