// This file converts deck values to numbers, paths, cadences, wall times and formulas, and back.
#include "io/deck/codecs.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string_view>

#include "core/error.hpp"
#include "io/deck/formula.hpp"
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

Formula parse_formula(const std::string& text, const std::vector<std::string>& variables) {
  try {
    return {text, variables};
  } catch (const BadInput& error) {
    throw Mismatch(error.what());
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
  const double number = real != nullptr ? *real : parse_formula(*text, {})({});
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
    return {Formulas{1, {variable}}.read(value).front()};
  } catch (const Mismatch&) {
    const std::string text = read_word(value);
    const bool is_like_formula =
        text.find_first_of("()^*") != std::string::npos && !text.starts_with('/');
    if (std::error_code unknown;
        is_like_formula &&
        !std::filesystem::exists(InputPath{{}, file.base, false}.read(value), unknown)) {
      throw;
    }
    return {file.read(value).string(), true};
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
  if (unit == cadence_units.end()) return {Cadence::Unit::time, read_positive(value)};

  const Value count{text.substr(0, word_start)};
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

std::string Formulas::type() const {
  return fmt::format(
      "{} in {}", components == 1 ? "a formula" : fmt::format("a list of {} formulas", components),
      listed(variables, "and"));
}

std::vector<std::string> Formulas::read(const Value& value) const {
  const auto* list = value.as<Value::List>();
  const Value::List items = list != nullptr ? *list : Value::List{value};
  if (std::ssize(items) != components) throw Mismatch();

  std::vector<std::string> texts;
  for (const Value& item : items) {
    const auto* text = item.as<std::string>();
    texts.push_back(text != nullptr ? *text : to_text({Codec<double>::read(item)}));
    parse_formula(texts.back(), variables);
  }
  return texts;
}

Value Formulas::write(const std::vector<std::string>& texts) {
  Value::List list;
  for (const std::string& text : texts) list.push_back({text});
  return list.size() == 1 ? list.front() : Value{list};
}

}  // namespace whorl
