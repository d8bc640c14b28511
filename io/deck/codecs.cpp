// This file converts deck values to numbers, paths, cadences, wall times and formulas, and back.
#include "io/deck/codecs.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string_view>

#include "core/error.hpp"
#include "io/file/text_file.hpp"

namespace whorl {
namespace {

struct CadenceUnit {
  std::string_view word;
  Cadence::Unit unit;
  double size;
};

/// A cadence is written with the first of these units that divides it evenly.
constexpr std::array<CadenceUnit, 5> cadence_units{{{"steps", Cadence::Unit::steps, 1},
                                                    {"step", Cadence::Unit::steps, 1},
                                                    {"h", Cadence::Unit::wall, 3600},
                                                    {"min", Cadence::Unit::wall, 60},
                                                    {"s", Cadence::Unit::wall, 1}}};

/// Returns the items of a list, or any other value as the only item.
Value::List items_of(const Value& value) {
  const auto* list = value.as<Value::List>();
  return list != nullptr ? *list : Value::List{value};
}

std::string text_of_formula(const Value& value) {
  const auto* text = value.as<std::string>();
  return text != nullptr ? *text : to_text({Codec<double>::read(value)});
}

Formula read_formula(const Value& value, formula::Context context,
                     formula::FieldKind kind = formula::FieldKind::scalar) {
  const Value::List items = items_of(value);
  if (items.size() != 1) throw Mismatch();
  DeckNames none;
  return (value.names != nullptr ? *value.names : none)
      .formula(text_of_formula(items[0]), context, kind);
}

/// Returns whether a value is a sound formula that uses a parameter.
bool is_from_parameters(const Value& value) {
  const auto* text = value.as<std::string>();
  if (text == nullptr || value.names == nullptr) return false;
  try {
    const int before = value.names->n_numbers_from_parameters;
    value.names->number(*text);
    return value.names->n_numbers_from_parameters > before;
  } catch (const Mismatch& mismatch) {
    return mismatch.is_consequence;
  }
}

double read_positive(const Value& value) {
  const double number = Codec<double>::read(value);
  if (number <= 0) throw Mismatch("it must be above 0");
  return number;
}

/// Reads a time in a batch system's form, [days-]hours:minutes:seconds. A form such as "12:00" is
/// refused as ambiguous, because Slurm takes it for minutes and seconds.
double read_clock_time(const std::string& text) {
  std::istringstream stream(text.find('-') == std::string::npos ? "0-" + text : text);
  double seconds = 0;
  for (const auto& [size, after] :
       {std::pair<int, int>{86400, '-'}, {3600, ':'}, {60, ':'}, {1, EOF}}) {
    int count = 0;
    if (!(stream >> count) || count < 0 || stream.get() != after) throw Mismatch();
    seconds += 1.0 * size * count;
  }
  return read_positive({seconds});
}

}  // namespace

double Codec<double>::read(const Value& value) {
  if (const auto* whole = value.as<Index>()) return static_cast<double>(*whole);
  const auto* real = value.as<double>();
  const auto* text = value.as<std::string>();
  if (real == nullptr && text == nullptr) throw Mismatch();
  DeckNames none;
  DeckNames& names = value.names != nullptr ? *value.names : none;
  const double number = real != nullptr ? *real : names.number(*text);
  if (!std::isfinite(number)) throw Mismatch("it is not finite");
  return number;
}

Value Codec<double>::write(double number) {
  return number == 2 * pi ? Value{std::string("2*pi")} : Value{number};
}

Index read_whole_number(const Value& value, Index largest) {
  constexpr double exact_up_to = 0x1p53;
  const double number = Codec<double>::read(value);
  if (number != std::round(number)) throw Mismatch();
  if (std::abs(number) >= exact_up_to || std::abs(number) > static_cast<double>(largest)) {
    throw Mismatch("it is too large");
  }
  return static_cast<Index>(number);
}

std::string read_word(const Value& value) {
  const auto* text = value.as<std::string>();
  return text == nullptr ? "" : lower_case(trimmed(with_plain_spaces(*text)));
}

std::filesystem::path Codec<std::filesystem::path>::read(const Value& value) {
  const auto* quoted = value.as<std::string>();
  std::string text = quoted != nullptr ? *quoted : value.spelling;
  if (text.empty()) throw Mismatch();
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; })) {
    throw Mismatch("it holds a control character");
  }
  // A shell may not expand the tilde in KEY=~/path, so it is expanded here.
  const char* home = std::getenv("HOME");
  if (!text.starts_with('~')) return text;
  if (home == nullptr || (text != "~" && text[1] != '/')) {
    throw Mismatch("spell out the home directory");
  }
  return home + text.substr(1);
}

std::filesystem::path InputPath::read(const Value& value) const {
  std::filesystem::path path = std::filesystem::absolute(base / Codec::read(value));
  if (std::error_code unknown; must_exist && !std::filesystem::exists(path, unknown) && !unknown) {
    throw Mismatch("there is no file " + path.string());
  }
  return path;
}

FormulaOrFile FormulaOrFileCodec::read(const Value& value) const {
  try {
    return {read_formula(value, formula::Context::spectrum)};
  } catch (const Mismatch& mismatch) {
    if (mismatch.is_consequence) throw;
    const std::string text = read_word(value);
    const bool is_like_formula =
        text.find_first_of("()^*") != std::string::npos && !text.starts_with('/');
    if (std::error_code unknown;
        is_like_formula &&
        !std::filesystem::exists(InputPath{{}, file.base, false}.read(value), unknown)) {
      throw;
    }
    return {{file.read(value).string()}, true};
  }
}

std::string Codec<Cadence>::type() {
  return R"(a span of simulation time, "N steps", a wall time ("90 s", "30 min", "2 h") or "never")";
}

Cadence Codec<Cadence>::read(const Value& value) {
  const std::string text = read_word(value);
  if (text == "never") return {};

  const std::size_t word_start = text.find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1;
  const auto* unit = std::ranges::find(cadence_units, text.substr(word_start), &CadenceUnit::word);
  if (unit == cadence_units.end() || is_from_parameters(value)) {
    return {Cadence::Unit::time, read_positive(value)};
  }

  // Upper and lower case are alike here, but for the names of parameters.
  const std::string typed(trimmed(with_plain_spaces(*value.as<std::string>())));
  Value count{typed.substr(0, word_start), "", value.names};
  if (!is_from_parameters(count)) count.data = text.substr(0, word_start);
  if (unit->unit == Cadence::Unit::steps) Codec<Index>::read(count);
  return {unit->unit, read_positive(count) * unit->size};
}

Value Codec<Cadence>::write(Cadence cadence) {
  if (cadence.unit == Cadence::Unit::never) return {std::string("never")};
  for (const CadenceUnit& unit : cadence_units) {
    if (unit.unit == cadence.unit && (unit.size == 1 || std::fmod(cadence.every, unit.size) == 0)) {
      return {fmt::format("{} {}", cadence.every / unit.size, unit.word)};
    }
  }
  return {cadence.every};
}

double WallTime::read(const Value& value) {
  if (const std::string text = read_word(value); text.find(':') != std::string::npos) {
    return read_clock_time(text);
  }
  const Cadence span = Codec<Cadence>::read(value);
  if (span.unit != Cadence::Unit::wall) throw Mismatch();
  return span.every;
}

std::string FieldFormulas::type() const {
  const char* variables = "in x, y, z, Lx, Ly and Lz";
  if (components == 1) return fmt::format("a formula {}", variables);
  return fmt::format("a list of {} formulas {}, or one whose value is {}", components, variables,
                     components == 2 ? "complex" : "a vector");
}

std::vector<Formula> FieldFormulas::read(const Value& value) const {
  using enum formula::FieldKind;
  const Value::List items = items_of(value);
  if (items.size() == 1) {
    const formula::FieldKind kind = components == 1 ? scalar : components == 2 ? complex : vector;
    return {read_formula(value, formula::Context::position, kind)};
  }
  if (std::ssize(items) != components) throw Mismatch();
  std::vector<Formula> formulas;
  for (const Value& item : items) {
    formulas.push_back(read_formula(item, formula::Context::position));
  }
  return formulas;
}

Value FieldFormulas::write(const std::vector<Formula>& formulas) {
  Value::List list;
  for (const Formula& each : formulas) list.push_back({each.text});
  return list.size() == 1 ? list.front() : Value{list};
}

Formula Envelope::read(const Value& value) {
  return read_formula(value, formula::Context::envelope);
}

std::string FormulaText::read(const Value& value) {
  std::vector<std::string> texts;
  for (const Value& item : items_of(value)) texts.push_back(text_of_formula(item));
  if (texts.size() == 1) return texts[0];
  if (texts.size() != 3) throw Mismatch("a list must have the three components of a vector");
  return fmt::format("vector({})", fmt::join(texts, ", "));
}

}  // namespace whorl
