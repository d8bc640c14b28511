// This file is the Python module whorl._solver. It only converts arguments, arrays and errors, and
// python/whorl/_solver.pyi describes it.
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <complex>

#include "app/job.hpp"
#include "app/python/session.hpp"

namespace whorl::python {
namespace {

namespace nb = nanobind;
using Shape = std::vector<std::size_t>;
using Overrides = std::vector<std::string>;

void translate(const std::exception_ptr& pointer, void* /*payload*/) {
  try {
    std::rethrow_exception(pointer);
  } catch (const Error& error) {
    const char* name = error.status() == Exit::bad_input ? "InputError"
                       : error.status() == Exit::blew_up ? "BlowUpError"
                                                         : "SolverError";
    const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
    PyErr_SetObject(nb::module_::import_("whorl.simulation.errors").attr(name).ptr(),
                    message.ptr());
  }
}

/// Calls `function` on the simulation without the GIL, and returns its result.
template <class Function>
auto ask(Session& session, const Function& function) {
  std::invoke_result_t<Function, Simulation&> result{};
  session.use([&](Simulation& simulation) { result = std::invoke(function, simulation); });
  return result;
}

/// Returns a Python object that keeps `object` until the last array that needs it has gone.
template <class T>
nb::capsule owner_of(T object) {
  return {new T(std::move(object)), [](void* kept) noexcept { delete static_cast<T*>(kept); }};
}

template <class T>
nb::object to_numpy(std::vector<T> values, const Shape& shape, nb::dlpack::dtype type) {
  void* const data = values.data();
  return nb::cast(nb::ndarray<nb::numpy>(data, shape.size(), shape.data(),
                                         owner_of(std::move(values)), nullptr, type));
}

/// Returns the real components, the rank of the tensor that they make, and whether it is complex.
nb::tuple to_components(PointValues values) {
  Shape shape{values.components.size()};
  if (!values.is_uniform) {
    for (const int axis : {2, 1, 0}) shape.push_back(values.window[axis].count);
  }
  const bool is_double = values.precision == Precision::float64;
  return nb::make_tuple(to_numpy(std::move(values.bytes), shape,
                                 is_double ? nb::dtype<double>() : nb::dtype<float>()),
                        values.rank, values.is_complex);
}

nb::tuple modes(Session& session, const std::string& name) {
  bool is_double = true;
  const SharedModes shared = ask(session, [&](Simulation& simulation) {
    is_double = simulation.settings().problem.precision == Precision::float64;
    return simulation.modes(name);
  });
  const Shape shape(shared.shape.begin(), shared.shape.end());
  const nb::ndarray<nb::array_api> array(
      shared.data, shape.size(), shape.data(), owner_of(shared.owner), nullptr,
      is_double ? nb::dtype<std::complex<double>>() : nb::dtype<std::complex<float>>(),
      shared.gpu ? nb::device::cuda::value : nb::device::cpu::value, shared.gpu.value_or(0));
  return nb::make_tuple(array, shape);
}

nb::tuple list_modes(Session& session) {
  ModeList list = ask(session, &Simulation::list_modes);
  Shape shape(list.shape.begin(), list.shape.end());
  const nb::object weights = to_numpy(std::move(list.weights), shape, nb::dtype<double>());
  shape.insert(shape.begin(), 3);
  return nb::make_tuple(to_numpy(std::move(list.wavevectors), shape, nb::dtype<double>()), weights);
}

nb::object positions(Session& session, const std::string& name, bool gather) {
  auto points = ask(session, [&](Simulation& s) { return s.positions(name, gather); });
  const Shape shape{points.size(), 3};
  return to_numpy(std::move(points), shape, nb::dtype<double>());
}

void set_positions(
    Session& session, const std::string& name,
    const nb::ndarray<const double, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>& values) {
  const std::span points(reinterpret_cast<const Vec3<double>*>(values.data()), values.shape(0));
  session.use([&](Simulation& simulation) { simulation.set_positions(name, points); });
}

nb::dict particle_sets(Session& session) {
  const auto laws =
      ask(session, [](const Simulation& s) { return s.settings().problem.particles; });
  nb::dict sets;
  for (const ParticleLaw& law : laws) {
    const Range own = ask(session, [&](Simulation& s) { return s.particle_share(law.name); });
    sets[law.name.c_str()] = nb::make_tuple(law.count, own.first, own.end());
  }
  return sets;
}

/// Returns all that stays the same for as long as a simulation lives.
nb::dict describe(Session& session) {
  Problem problem;
  std::optional<Path> directory;
  const Window block = ask(session, [&](Simulation& simulation) {
    problem = simulation.settings().problem;
    if (simulation.writes_files()) directory = simulation.settings().output.directory;
    return simulation.block();
  });
  nb::dict fields;
  for (const FieldDescription& field : describe_equations(problem).fields) {
    fields[field.name.c_str()] = field.size();
  }
  nb::list axes;
  for (const int axis : {2, 1, 0}) {
    axes.append(nb::make_tuple(problem.grid.n[axis], problem.grid.length[axis], block[axis].first,
                               block[axis].end()));
  }
  nb::dict facts;
  facts["fields"] = fields;
  facts["axes"] = axes;
  facts["is_double"] = problem.precision == Precision::float64;
  facts["directory"] = directory ? nb::cast(directory->string()) : nb::none();
  return facts;
}

nb::dict series(Session& session) {
  const Columns row = ask(session, &Simulation::series);
  nb::dict columns;
  for (const std::string& name : row.names) columns[name.c_str()] = row[name];
  return columns;
}

SimulationOptions options_for(bool overwrite, bool write, Log::Listener listener) {
  return {.overwrite = overwrite,
          .write_files = write,
          .quiet = true,
          .listener = std::move(listener),
          .needs_end = false,
          .opened_gpu_early = has_started_mpi()};
}

void start(Session& session, const std::string& path, const std::optional<std::string>& text,
           const Overrides& overrides, bool overwrite, bool resume,
           const std::optional<std::string>& source, bool write) {
  session.open([&](const Communicator& ranks, Log::Listener listener) {
    SimulationOptions options = options_for(overwrite, write, std::move(listener));
    options.resume = resume;
    options.from = source;
    return Simulation(ranks, {path, overrides, text}, options);
  });
}

void restart(Session& session, const std::string& source, const Overrides& overrides,
             bool overwrite, bool write) {
  session.open([&](const Communicator& ranks, Log::Listener listener) {
    return Simulation::restart(ranks, source, overrides,
                               options_for(overwrite, write, std::move(listener)));
  });
}

void step(Session& session, Index count, const nb::object& on_progress) {
  session.advance(
      [&](Simulation& simulation, const StopSource& stop) { simulation.step(count, stop); },
      on_progress);
}

const char* run(Session& session, std::optional<double> until, const nb::object& on_progress) {
  Outcome outcome{};
  session.advance([&](Simulation& simulation,
                      const StopSource& stop) { outcome = simulation.run(stop, until); },
                  on_progress);
  if (outcome == Outcome::finished) return "finished";
  if (outcome == Outcome::arrived) return "arrived";
  return outcome == Outcome::paused ? "paused" : "stopped";
}

void define_session(nb::module_& module) {
  using Values = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
  const auto optional = [](const char* name) { return nb::arg(name).none(); };

  nb::class_<Session>(module, "Session")
      .def(nb::init<const std::optional<ForeignRanks>&, nb::callable>(), optional("ranks"),
           nb::arg("on_log"))
      .def("agree", &Session::agree)
      .def("start", start)
      .def("restart", restart)
      .def("close", &Session::close)
      .def("step", step, nb::arg("count"), optional("on_progress"))
      .def("run", run, optional("until"), optional("on_progress"))
      .def("update",
           [](Session& session, const Overrides& overrides) {
             session.use_files([&](Simulation& simulation) { simulation.update(overrides); });
           })
      .def("checkpoint",
           [](Session& session) {
             Path path;
             session.use_files([&](Simulation& simulation) { path = simulation.checkpoint(); });
             return path.string();
           })
      .def("get",
           [](Session& session, const std::string& name, bool gather) {
             return to_components(ask(session, [&](Simulation& s) { return s.get(name, gather); }));
           })
      .def("evaluate",
           [](Session& session, const std::string& text, bool gather) {
             return to_components(
                 ask(session, [&](Simulation& s) { return s.evaluate(text, gather); }));
           })
      .def("set",
           [](Session& session, const std::string& name, const Values& values) {
             const std::span all(values.data(), values.size());
             session.use([&](Simulation& simulation) { simulation.set(name, all); });
           })
      .def("particle_sets", particle_sets)
      .def("positions", positions)
      .def("set_positions", set_positions)
      .def("modes", modes)
      .def("list_modes", list_modes)
      .def("strain", [](Session& session) { return ask(session, &Simulation::strain); })
      .def("describe", describe)
      .def("series", series)
      .def("deck",
           [](Session& session) {
             return ask(session, [](const Simulation& s) { return s.settings().evaluated_deck; });
           })
      .def("ends",
           [](Session& session) {
             return ask(session, [](const Simulation& s) {
               return std::pair(s.settings().time.end, s.settings().time.steps);
             });
           })
      .def("is_finished", [](Session& session) { return ask(session, &Simulation::is_finished); })
      .def("can_checkpoint",
           [](Session& session) {
             return ask(session, [](const Simulation& s) {
               return s.keeps_checkpoints() && !s.has_failed();
             });
           })
      .def_prop_ro("is_open", &Session::is_open)
      .def_prop_ro("rank", [](const Session& session) { return session.ranks().rank(); })
      .def_prop_ro("size", [](const Session& session) { return session.ranks().size(); })
      .def_prop_ro("steps", &Session::steps)
      .def_prop_ro("time", &Session::time);
}

}  // namespace
}  // namespace whorl::python

NB_MODULE(_solver, module) {  // NOLINT: the macro is nanobind's
  using namespace whorl::python;
  // An array that shares the modes may well live until the process ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  define_session(module);
  module.attr("version") = std::string(whorl::version);
  module.def("shut_down", [](bool has_failed) {
    Session::close_all();
    if (has_failed) skip_mpi_finalize();
  });
}
