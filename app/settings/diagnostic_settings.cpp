#include "app/settings/diagnostic_settings.hpp"

#include <cmath>

#include "app/settings/diagnostic_formulas.hpp"
#include "app/settings/parameters.hpp"
#include "core/error.hpp"

namespace whorl {
namespace {

using Kind = Diagnostic::Kind;

constexpr std::size_t most_diagnostics = 64;
constexpr int most_bins = 1 << 14, most_joint_bins = 1024;

struct RangeCodec : Codec<Array<double, 2>> {
  static std::string type() { return "a range [lo, hi]"; }

  static Array<double, 2> read(const Value& value) {
    const Array<double, 2> range = Codec<Array<double, 2>>::read(value);
    const double width = range[1] - range[0];
    if (width <= 0 || !std::isnormal(width)) throw Mismatch("it needs lo < hi");
    return range;
  }
};

struct JointBinsCodec : Codec<Array<int, 2>> {
  static std::string type() { return "a count, or two as [for of, for with]"; }

  static Array<int, 2> read(const Value& value) {
    if (value.as<Value::List>() != nullptr) return Codec<Array<int, 2>>::read(value);
    return {Codec<int>::read(value), Codec<int>::read(value)};
  }
  static Value write(const Array<int, 2>& counts) {
    return counts[0] == counts[1] ? Codec<int>::write(counts[0])
                                  : Codec<Array<int, 2>>::write(counts);
  }
};

struct EdgesCodec {
  static constexpr std::size_t most = 1025;

  static std::string type() { return fmt::format("a list of 2 to {} wavenumbers", most); }

  static std::vector<double> read(const Value& value) {
    const auto* list = value.as<Value::List>();
    if (list == nullptr || list->size() < 2 || list->size() > most) throw Mismatch();
    std::vector<double> edges(list->size());
    std::ranges::transform(*list, edges.begin(), Codec<double>::read);
    if (edges[0] < 0) throw Mismatch("none may be negative");
    if (std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end()) {
      throw Mismatch("each must be greater than the one before");
    }
    return edges;
  }

  static Value write(const std::vector<double>& edges) {
    Value::List list;
    for (const double edge : edges) list.push_back(Codec<double>::write(edge));
    return {list};
  }
};

/// Reads one [diagnostics.NAME].
class DiagnosticReader {
 public:
  DiagnosticReader(Reading& reading, Section section, const Problem& problem,
                   DiagnosticFormulas& formulas)
      : reading_(reading), section_(std::move(section)), problem_(problem), formulas_(formulas) {}

  Diagnostic read() {
    section_.optional(result_.kind, "kind", "what is measured",
                      Choice<Kind>{{{"statistics", Kind::statistics},
                                    {"profile", Kind::profile},
                                    {"spectrum", Kind::spectrum},
                                    {"pdf", Kind::pdf},
                                    {"joint-pdf", Kind::joint_pdf},
                                    {"conditional", Kind::conditional},
                                    {"shell-transfer", Kind::shell_transfer}}});
    section_.if_given(of_, "of", "what to measure; for a shell transfer, a field", FormulaText{})
        .required_if(true);
    only_for({Kind::spectrum, Kind::joint_pdf}, "spectrum or joint-pdf")
        .if_given(with_, "with", "the second formula; in a spectrum, of if not given",
                  FormulaText{})
        .required_if(result_.kind == Kind::joint_pdf);
    only_for({Kind::conditional}, "conditional")
        .if_given(with_, "given", "the formula on whose value the mean is conditioned",
                  FormulaText{})
        .required_if(true);
    only_for({Kind::profile}, "profile")
        .optional(result_.axis, "along", "the coordinate that the profile depends on",
                  Choice<int>{{{"x", 0}, {"y", 1}, {"z", 2}}});
    read_bins();
    only_for({Kind::shell_transfer}, "shell-transfer")
        .required(result_.edges, "edges", "shell s has edges[s] <= |k| < edges[s + 1]",
                  EdgesCodec{});

    if (!reading_.is_sound(section_.name()) || !of_) return result_;
    if (result_.kind == Kind::shell_transfer) {
      find_field(std::string(trimmed(*of_)));
    } else if (result_.kind == Kind::spectrum) {
      translate_for_spectrum(*of_);
    } else {
      result_.of = real_scalar("of", *of_);
      if (with_) {
        result_.with = real_scalar(result_.kind == Kind::conditional ? "given" : "with", *with_);
      }
    }
    return result_;
  }

 private:
  Section only_for(std::initializer_list<Kind> kinds, const std::string& names) const {
    return section_.only_if(std::ranges::count(kinds, result_.kind) > 0, "kind", "kind = " + names);
  }
  std::string key(const char* name) const { return section_.name() + "." + name; }

  void read_bins() {
    Array<int, 2> joint{64, 64};
    int in_pdf = 256;
    int in_conditional = 64;
    only_for({Kind::pdf}, "pdf")
        .optional(in_pdf, "bins", "how many equal bins")
        .between(1, most_bins);
    only_for({Kind::joint_pdf}, "joint-pdf")
        .optional(joint, "bins", "how many equal bins of each formula", JointBinsCodec{})
        .between(1, most_joint_bins);
    only_for({Kind::conditional}, "conditional")
        .optional(in_conditional, "bins", "how many equal bins of given")
        .between(1, most_bins);
    result_.bins.count = result_.kind == Kind::pdf         ? in_pdf
                         : result_.kind == Kind::joint_pdf ? joint[0]
                                                           : in_conditional;
    result_.with_bins.count = joint[1];
    only_for({Kind::pdf, Kind::joint_pdf, Kind::conditional}, "pdf, joint-pdf or conditional")
        .if_given(result_.bins.range, "range",
                  "that the bins cover; each time's least to greatest value if not given",
                  RangeCodec{});
    only_for({Kind::joint_pdf}, "joint-pdf")
        .if_given(result_.with_bins.range, "with_range", "the same for with", RangeCodec{});
  }

  std::vector<formula::Node> real_scalar(const char* name, const std::string& text) {
    const auto value = translated(reading_, formulas_, key(name), text);
    if (!value) return {};
    if (value->rank > 0) {
      section_.blame(name, fmt::format("{} is {}, but must be a scalar; take its norm(...), or a "
                                       "component such as (...).{}",
                                       key(name), value->shape(), value->rank == 1 ? "x" : "xy"));
    } else if (value->has_imaginary_part()) {
      section_.blame(name, key(name) +
                               " is complex, but must be real; take its re(...), im(...) or "
                               "abs2(...)");
    }
    return {value->parts.front().re};
  }

  void translate_for_spectrum(const std::string& text) {
    auto of = translated(reading_, formulas_, key("of"), text);
    auto with = with_ ? translated(reading_, formulas_, key("with"), *with_) : std::nullopt;
    if (of && with) {
      of->is_complex = with->is_complex = of->is_complex || with->is_complex;
      result_.with = with->real_components();
      if (of->rank != with->rank) {
        section_.blame("with", fmt::format("{} is {}, but must be {} like {}", key("with"),
                                           with->shape(), of->shape(), key("of")));
      }
    }
    if (of) result_.of = of->real_components();
    if (reading_.is_sound("grid") && has_too_many_shells(problem_.grid)) {
      section_.blame("kind",
                     "the box is too long and thin for a spectrum: it would have over a "
                     "million shells");
    }
  }

  void find_field(std::string name) {
    std::erase(name, '`');
    const EquationDescription equations = describe_equations(problem_);
    std::vector<std::string> names;
    for (const FieldDescription& field : equations.fields) names.push_back(field.name);
    result_.field = static_cast<int>(std::ranges::find(names, name) - names.begin());
    if (!equations.has_velocity()) {
      section_.blame("kind", "a shell transfer needs a vector field u to advect by");
    } else if (result_.field == std::ssize(names)) {
      section_.blame("of", fmt::format("{} must name an evolved field for a shell transfer: {}",
                                       key("of"), listed(names, "or")));
    }
  }

  Reading& reading_;
  Section section_;
  const Problem& problem_;
  DiagnosticFormulas& formulas_;
  std::optional<std::string> of_, with_;  ///< `with_` also holds `given`
  Diagnostic result_;
};

void read_diagnostic(Reading& reading, const Section& section, const std::string& name,
                     const Problem& problem, DiagnosticFormulas& formulas,
                     std::vector<DiagnosticSettings>& all) {
  const Diagnostic diagnostic = DiagnosticReader(reading, section, problem, formulas).read();
  const Schedule schedule = read_schedule(section, "", "how often diagnostics/NAME.csv gets rows");
  if (!section.applies()) return;
  if (!RunDirectory::can_name_a_table(name)) {
    section.blame("", fmt::format("a diagnostic cannot be called {}: a name is a letter, and then "
                                  "up to 63 letters, digits, _ or -",
                                  name));
  }
  if (schedule.is_on()) {
    all.push_back({name, schedule, formulas.add(diagnostic)});
  } else if (!section.has("every") && !section.has("times")) {
    section.blame("", fmt::format(R"({} needs every or times; every = "never" turns it off)",
                                  section.name()));
  }
}

/// The Python package gives a sequence these coordinates, and joins NAME_re and NAME_im as NAME.
void check_coordinates(Reading& reading, const std::string& key,
                       const std::vector<std::string>& datasets) {
  const auto has = [&](const std::string& name) { return std::ranges::count(datasets, name) > 0; };
  for (const std::string name : {"time", "step", "x", "y", "z"}) {
    if (has(name) || (has(name + "_re") && has(name + "_im"))) {
      reading.blame(key, fmt::format("{} cannot hold a field called {}, as that is the name of a "
                                     "coordinate; rename the definition",
                                     key, name));
    }
  }
}

void find_definitions(Reading& reading, const Problem& problem, DiagnosticFormulas& formulas,
                      SequenceSettings& sequence) {
  const std::string key = "output." + sequence.name + ".fields";
  std::vector<std::string> datasets{"deck"};
  const std::vector<VisibleField> built_in = sequence.chosen_fields(describe_equations(problem));
  for (const VisibleField& field : built_in) {
    std::ranges::copy(field.components, std::back_inserter(datasets));
  }
  for (const std::string& name : sequence.fields.value_or(std::vector<std::string>{})) {
    if (reading.deck.find("define." + name) == nullptr &&
        std::ranges::count(built_in, name, &VisibleField::name) > 0) {
      continue;
    }
    const auto value = translated(reading, formulas, key, "`" + name + "`");
    if (!value || !sequence.schedule.is_on()) continue;
    const std::vector<std::string> components = component_names_of(name, *value);
    for (const std::string& component : components) {
      if (std::ranges::count(datasets, component) > 0) {
        reading.blame(key, fmt::format("{} would give two datasets the name {}; rename define.{}",
                                       key, component, name));
      }
      datasets.push_back(component);
    }
    sequence.definitions.push_back(
        {formulas.add({.kind = Kind::sample, .of = value->real_components()}), components});
  }
  if (!sequence.definitions.empty()) check_coordinates(reading, key, datasets);
}

}  // namespace

void read_diagnostics(Reading& reading, Problem& problem, OutputSettings& output) {
  DiagnosticFormulas formulas(reading.names.all, problem);
  const std::vector<std::string> names = names_in_table(reading, "diagnostics", most_diagnostics);
  for (const std::string& name : names) {
    if (reading.deck.tables("diagnostics." + name).empty()) continue;  // it is reported as unknown
    read_diagnostic(reading, {reading, "diagnostics." + name}, name, problem, formulas,
                    output.diagnostics);
  }
  if (reading.deck.tables_in("diagnostics").empty()) {
    read_diagnostic(reading, {reading, "diagnostics.NAME", {"diagnostics", "", false}}, "NAME",
                    problem, formulas, output.diagnostics);
  }
  find_definitions(reading, problem, formulas, output.snapshots);
  find_definitions(reading, problem, formulas, output.slices);
  output.particles = read_particles(reading, problem, formulas);
  reading.names.used.insert(formulas.used_names().begin(), formulas.used_names().end());

  if (!reading.is_free_of_mistakes()) return;
  try {
    problem.diagnostics = formulas.plan();
  } catch (const BadInput& error) {
    reading.blame("diagnostics", fmt::format("the outputs cannot be measured: {}", error.what()));
  }
}

}  // namespace whorl
