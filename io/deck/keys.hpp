// This file is how code declares and reads deck keys. A key is declared once, in the call that
// reads it. Validation, the output of `whorl keys` and a run's full deck all come from those calls.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "io/deck/codecs.hpp"
#include "io/deck/deck.hpp"
#include "io/deck/value_form.hpp"

namespace whorl {

/// The condition under which a key applies. For example, resistivity applies only to MHD.
struct Condition {
  std::string selector;  ///< the key whose value decides
  std::string text;      ///< the condition in words, for `whorl keys`
  bool holds = true;
};

/// Everything that is known about one declared key.
struct Declaration {
  std::string table, name;
  std::string type, meaning;
  ValueForm form;
  std::string range{};
  bool required = false;
  Condition condition{};
  std::optional<Value> value{};  ///< the deck's value, or else the default
  bool faulty = false;
  bool uses_parameters =
      false;  ///< then the full deck keeps the formula, which a restart can change

  std::string key() const { return table + "." + name; }
};

/// A message about a mistake in a deck.
struct Remark {
  int line;  ///< the deck's line, by which messages are sorted
  std::string text;
};

/// Collects the declarations, mistakes and notices while a deck is being read.
struct Reading {
  static constexpr std::size_t most_mistakes = 50;  ///< no more than this many are reported

  const Deck& deck;
  bool needs_files = false;  ///< whether an input file that does not exist is a mistake
  bool needs_end = true;     ///< whether a deck without time.end and time.steps is a mistake
  bool is_analysis = false;  ///< whether the outputs are for stored fields, with no step to take
  std::deque<Declaration> declarations{};
  std::vector<Remark> mistakes{};
  std::vector<std::string> notices{};
  /// Keys and their messages, for failures that another mistake may explain, such as the use of a
  /// faulty parameter. The first is reported if nothing else is.
  std::vector<std::pair<std::string, std::string>> consequences{};
  DeckNames names{};
  /// For some keys and tables, what to do in place of giving a key that does not apply.
  std::map<std::string, std::string> advice{};

  /// Returns the value of a key that the deck has, ready for a codec.
  Value value_of(const std::string& key);

  /// Records a mistake at the line of `key`, or else of the nearest enclosing table in the deck.
  void blame(std::string key, const std::string& message);

  /// Returns whether all the table's keys that have been declared so far were read without a
  /// mistake.
  bool is_sound(const std::string& table) const;

  /// The same for all tables, but it also counts the mistakes that concern several keys.
  bool is_free_of_mistakes() const;

  /// Ends the reading. Throws BadInput with a list of all mistakes, including unknown keys.
  void finish();

  /// Returns the text of a deck with every key that applies, defaults included. A formula of
  /// parameters is followed by its value, as in `viscosity = "1/Re"  # = 0.01`.
  std::string full_deck() const;
  /// The same, with only the values of such formulas.
  std::string evaluated_deck() const;
};

/// Restricts the values of a key that has just been declared, as in `.at_least(0)`.
class Bounds {
 public:
  Bounds(Reading& reading, Declaration& declaration)
      : reading_(&reading), declaration_(&declaration) {}

  const Bounds& required_if(bool required) const {
    declaration_->required = required;
    return *this;
  }
  void above(double bound) const;
  void at_least(double least) const;
  void between(double least, double most) const;

 private:
  void require(const std::string& range, double least, double most) const;

  Reading* reading_;
  Declaration* declaration_;
};

/// Declares and reads the keys of one table of a deck. A value that cannot be read leaves its
/// setting unchanged and is recorded as a mistake. The reading continues, so that all mistakes can
/// be reported together.
class Section {
  struct AsItIs {
    void operator()(const auto& /*kind*/) const {}
  };

 public:
  Section(Reading& reading, std::string table, Condition condition = {})
      : reading_(&reading), table_(std::move(table)), condition_(std::move(condition)) {}

  /// Returns a view of this table whose keys apply only if `holds`. `selector` is the key that
  /// decides, and `text` states the condition for `whorl keys`.
  Section only_if(bool holds, const std::string& selector, const std::string& text) const;

  /// Returns a Section for the subtable `name`, or one for each table if `name` is a list of them.
  std::vector<Section> tables(const std::string& name) const;

  const std::string& name() const { return table_; }
  bool is_analysis() const { return reading_->is_analysis; }
  bool needs_end() const { return reading_->needs_end; }
  bool applies() const { return condition_.holds; }
  bool has(const std::string& name) const { return find(name) != nullptr; }
  bool has_keys_in(const std::string& name) const {
    return reading_->deck.has_keys_in(table_ + "." + name);
  }
  bool overrides(const std::string& name) const { return has(name) && find(name)->is_override(); }
  /// Returns the key's value in lower case, or "" if it is absent or not a string.
  std::string word(const std::string& name) const {
    return has(name) ? read_word(find(name)->value) : "";
  }
  /// Returns the codec for a key that names a file. A relative path starts from the deck's folder,
  /// or from the working directory if it was given on the command line.
  InputPath input_path(const std::string& name) const {
    return {{},
            overrides(name) ? "" : std::filesystem::path(reading_->deck.name()).parent_path(),
            reading_->needs_files};
  }
  void blame(const std::string& name, const std::string& message) const;
  void note(const std::string& message) const { reading_->notices.push_back(message); }

  /// Declares a key that the deck must give, and reads it into `target`.
  template <class T, class C = Codec<T>>
  Bounds required(T& target, const std::string& name, const std::string& meaning,
                  const C& codec = {}) const {
    Declaration& declaration = declare(name, codec.type(), form_of(codec), meaning);
    declaration.required = true;
    read(declaration, target, codec);
    return {*reading_, declaration};
  }

  /// Declares a key whose default is the value that `target` already holds.
  template <class T, class C = Codec<T>>
  Bounds optional(T& target, const std::string& name, const std::string& meaning,
                  const C& codec = {}) const {
    Declaration& declaration = declare(name, codec.type(), form_of(codec), meaning);
    declaration.value = codec.write(target);
    read(declaration, target, codec);
    return {*reading_, declaration};
  }

  /// Declares a key without a default. `target` is set only if the deck gives the key.
  template <class T>
  Bounds if_given(std::optional<T>& target, const std::string& name,
                  const std::string& meaning) const {
    return if_given(target, name, meaning, Codec<T>{});
  }
  template <class T, class C>
  Bounds if_given(std::optional<T>& target, const std::string& name, const std::string& meaning,
                  const C& codec) const {
    Declaration& declaration = declare(name, codec.type(), form_of(codec), meaning);
    if (T value{}; read(declaration, value, codec)) target = value;
    return {*reading_, declaration};
  }

  /// This overload is for a `target` whose initial value is a marker that means "not given".
  template <class T>
  Bounds if_given(T& target, const std::string& name, const std::string& meaning) const {
    Declaration& declaration = declare(name, Codec<T>::type(), form_of(Codec<T>{}), meaning);
    read(declaration, target, Codec<T>{});
    return {*reading_, declaration};
  }

  /// Declares a key `name` that selects one of the variant's types, each of which has a static
  /// `name` and a function `keys(section)`. Unless the key is `needed`, the first type is the
  /// default. `prepare` is called on each alternative before it reads its keys.
  template <class... Kinds, class Prepare = AsItIs>
  void choose(std::variant<Kinds...>& target, const std::string& name, const std::string& meaning,
              bool needed, const Prepare& prepare = {}) const {
    const Choice<std::string> names{{{Kinds::name, Kinds::name}...}};
    std::string chosen = needed ? "" : names.options.front().first;
    needed ? required(chosen, name, meaning, names) : optional(chosen, name, meaning, names);

    const auto read_kind = [&]<class Kind>(Kind kind) {
      const Section section = only_if(chosen == Kind::name, name, name + " = " + Kind::name);
      prepare(kind);
      kind.keys(section);
      if (section.applies()) target = kind;
    };
    (read_kind(Kinds{}), ...);
  }

 private:
  const Entry* find(const std::string& name) const {
    return reading_->deck.find(table_ + "." + name);
  }
  Declaration& declare(const std::string& name, const std::string& type, ValueForm form,
                       const std::string& meaning) const;
  void reject(Declaration& declaration, const Mismatch& mismatch) const;

  template <class T, class C>
  bool read(Declaration& declaration, T& target, const C& codec) const {
    if (!applies() || !has(declaration.name)) return false;
    const int before = reading_->names.n_numbers_from_parameters;
    try {
      target = codec.read(reading_->value_of(declaration.key()));
    } catch (const Mismatch& mismatch) {
      reject(declaration, mismatch);
      return false;
    }
    declaration.value = codec.write(target);
    declaration.uses_parameters = reading_->names.n_numbers_from_parameters > before;
    return true;
  }

  Reading* reading_;
  std::string table_;
  Condition condition_;
};

}  // namespace whorl
