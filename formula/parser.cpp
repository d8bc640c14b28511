// States the grammar of formulas for the PEGTL library, and explains text that does not follow it.
#include "formula/parser.hpp"

#include <tao/pegtl.hpp>

#include <array>
#include <cctype>
#include <sstream>

#include "formula/limits.hpp"
#include "formula/mistake.hpp"

namespace whorl::formula {
namespace {
namespace grammar {

namespace peg = tao::pegtl;
using peg::digit, peg::identifier, peg::one, peg::opt, peg::plus, peg::seq, peg::sor, peg::star;

// These rules match no text. The first four throw, so the parser never goes back over an operand.
struct NoOperand : peg::success {};
struct NoOperator : peg::success {};
struct NoColon : peg::success {};
struct NoBackQuote : peg::success {};
struct Descend : peg::success {};
struct Ascend : peg::success {};

/// White space, with the kinds that come along when text is pasted from a page or a paper.
struct Gap
    : star<
          sor<peg::range<1, 13>, one<' '>, peg::utf8::range<0x2000, 0x200b>,
              peg::utf8::one<0x85, 0xa0, 0x2028, 0x2029, 0x202f, 0x205f, 0x2060, 0x3000, 0xfeff>>> {
};
template <char C>
struct Mark : seq<one<C>, Gap> {};
template <class Rule>
struct Nested : seq<Descend, Rule, Ascend> {};

struct Formula;
struct Signed;

struct Mantissa : sor<seq<plus<digit>, opt<one<'.'>, star<digit>>>, seq<one<'.'>, plus<digit>>> {};
struct Numeral : seq<Mantissa, opt<one<'e', 'E'>, opt<one<'+', '-'>>, plus<digit>>> {};
struct Name : identifier {};
struct QuotedName : plus<peg::not_one<'`'>> {};
struct Quotation : seq<one<'`'>, sor<seq<QuotedName, one<'`'>>, NoBackQuote>> {};

struct Closing : sor<one<')'>, NoOperator> {};
struct Group : seq<Mark<'('>, Nested<Formula>, Closing> {};
struct Callee : seq<identifier, peg::at<Gap, one<'('>>> {};
struct Argument : Nested<Formula> {};
struct Call
    : seq<Callee, Gap, Mark<'('>, sor<peg::at<one<')'>>, peg::list<Argument, Mark<','>>>, Closing> {
};

struct Member : identifier {};
struct Operand
    : seq<sor<Numeral, Call, Name, Quotation, Group, NoOperand>, Gap, star<one<'.'>, Member, Gap>> {
};

template <class Symbol, class Right>
struct Infix : seq<Symbol, Gap, Right> {};
template <class Symbol, class Term>
struct LeftToRight : seq<Term, star<Infix<Symbol, Term>>> {};

// The operators, from the one that binds most tightly. So -a^b^c is -(a^(b^c)).
struct Power : seq<Operand, opt<Infix<one<'^'>, Nested<Signed>>>> {};
struct Negation : seq<Mark<'-'>, Nested<Signed>> {};
struct Signed : sor<Negation, seq<Mark<'+'>, Nested<Signed>>, Power> {};
struct Product : LeftToRight<one<'*', '/'>, Signed> {};
struct Sum : LeftToRight<one<'+', '-'>, Product> {};
struct Comparison : LeftToRight<sor<seq<one<'<', '>', '=', '!'>, one<'='>>, one<'<', '>'>>, Sum> {};
struct Conjunction : LeftToRight<peg::two<'&'>, Comparison> {};
struct Disjunction : LeftToRight<peg::two<'|'>, Conjunction> {};
/// A chain a ? b : c ? d : e is a loop, so a function may have any number of pieces.
struct Question : Mark<'?'> {};
struct Formula
    : seq<Disjunction, star<Question, Nested<Formula>, sor<Mark<':'>, NoColon>, Disjunction>> {};

struct Whole : seq<Gap, Formula, sor<peg::eof, NoOperator>> {};

/// Returns advice on a symbol that the language lacks, if `rest` begins with one.
const char* advice_on(std::string_view rest) {
  constexpr std::array<std::pair<std::string_view, const char*>, 12> symbols{{
      {"=", "a formula has no =; to compare, use =="},
      {",", "it has a stray comma; decimals take a point, and a list takes brackets"},
      {"[", "a formula has no brackets; write vector(a, b, c), or u.x for a component"},
      {"!", "a formula has no !; write a == 0 for \"not a\", and != to compare"},
      {"&", "write && for \"and\""},
      {"|", "write || for \"or\", and abs(a) or norm(v) for a magnitude"},
      {"\u2212", "this is a typographic minus; type -"},
      {"\u2013", "this is a dash; type -"},
      {"\u00d7", "write a product with *, or cross(a, b)"},
      {"\u00b7", "write a product with *, or dot(a, b)"},
      {"\u00b2", "write a power with ^, as in x^2"},
      {"\u03c0", "write pi"},
  }};
  for (const auto& [symbol, advice] : symbols) {
    if (rest.starts_with(symbol)) return advice;
  }
  return nullptr;
}

/// Collects the items as their rules match. Each `take` is the action of one rule.
class TreeBuilder {
 public:
  using Text = std::string_view;

  explicit TreeBuilder(Text text) : text_(text) {}

  Tree tree() { return std::move(tree_); }

  void take(Numeral /*rule*/, Text match) {
    std::istringstream stream{std::string(match)};
    stream.imbue(std::locale::classic());
    tree_.push_back(item(Item::Kind::number, match, 0));
    if (!(stream >> tree_.back().number)) fail(match, "this number is too large");
  }
  void take(Name /*rule*/, Text match) { tree_.push_back(item(Item::Kind::name, match, 0)); }
  void take(QuotedName /*rule*/, Text match) {
    tree_.push_back(item(Item::Kind::quoted_name, match, 0));
  }
  void take(Member /*rule*/, Text match) { tree_.push_back(item(Item::Kind::member, match, 1)); }

  void take(Callee /*rule*/, Text match) { calls_.push_back(item(Item::Kind::call, match, 0)); }
  void take(Argument /*rule*/, Text /*match*/) { ++calls_.back().n_operands; }
  void take(Call /*rule*/, Text /*match*/) { move_last(calls_); }

  void take(Negation /*rule*/, Text match) {
    tree_.push_back(item(Item::Kind::operation, match.substr(0, 1), 1));
  }
  template <class Symbol, class Right>
  void take(Infix<Symbol, Right> /*rule*/, Text match) {
    const Text symbol = match.substr(0, match.find_first_not_of("=&|", 1));
    tree_.push_back(item(Item::Kind::operation, symbol, 2));
  }
  void take(Question /*rule*/, Text match) {
    choices_.push_back(item(Item::Kind::operation, match.substr(0, 1), 3));
  }
  void take(Formula /*rule*/, Text match) {
    while (!choices_.empty() && choices_.back().offset > offset_of(match)) move_last(choices_);
  }

  void take(Descend /*rule*/, Text match) {
    if (++depth_ <= limits::depth) return;
    throw Mistake("a formula can have up to {} levels of parentheses, signs and exponents",
                  limits::depth)
        .at(offset_of(match));
  }
  void take(Ascend /*rule*/, Text /*match*/) { --depth_; }

  void take(NoOperand /*rule*/, Text match) const {
    const std::size_t offset = offset_of(match);
    if (offset > 0 && text_.substr(offset - 1).starts_with("**")) {
      fail(text_.substr(offset - 1), "write a power with ^, as in x^2");
    }
    if (offset == text_.size()) fail(match, "the formula ends where a value should follow");
    refuse_symbol(match);
    fail(match, "a number, a name or ( should be here");
  }
  void take(NoOperator /*rule*/, Text match) const {
    if (offset_of(match) == text_.size()) fail(match, "a ) is missing");
    refuse_symbol(match);
    const auto next = static_cast<unsigned char>(text_[offset_of(match)]);
    if (next == ')') fail(match, "this ) closes no (");
    if (next == ':') fail(match, "this : follows no ?");
    if (next == '.') fail(match, "a component is written as in u.x");
    if (std::isalnum(next) == 0 && next != '(' && next != '_' && next != '`') {
      fail(match, "a formula cannot have this character");
    }
    fail(match, "an operator is missing; write a product with *, as in 2 * x");
  }
  void take(NoColon /*rule*/, Text match) const {
    refuse_symbol(match);
    fail(match, "a : is missing; a choice is written as condition ? a : b");
  }
  void take(NoBackQuote /*rule*/, Text match) const {
    fail(match, "a name and a closing ` should follow");
  }

 private:
  std::size_t offset_of(Text match) const { return match.data() - text_.data(); }
  Item item(Item::Kind kind, Text match, int n_operands) const {
    return {kind, match, offset_of(match), n_operands};
  }
  void move_last(std::vector<Item>& waiting) {
    tree_.push_back(waiting.back());
    waiting.pop_back();
  }
  [[noreturn]] void fail(Text match, const char* cause) const {
    throw Mistake("{}", cause).at(offset_of(match));
  }
  void refuse_symbol(Text match) const {
    if (const char* advice = advice_on(text_.substr(offset_of(match)))) fail(match, advice);
  }

  Text text_;
  Tree tree_;
  std::vector<Item> calls_, choices_;  ///< whose operands are still being read
  int depth_ = 0;
};

template <class Rule>
struct Action : peg::nothing<Rule> {};

template <class Rule>
  requires requires(TreeBuilder builder) { builder.take(Rule{}, ""); }
struct Action<Rule> {
  static void apply(const auto& input, TreeBuilder& builder) {
    builder.take(Rule{}, input.string_view());
  }
};

}  // namespace grammar
}  // namespace

Tree parse(std::string_view text) {
  if (text.size() > limits::length) {
    throw Mistake("a formula can have up to {} characters", limits::length);
  }
  grammar::TreeBuilder builder(text);
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input(text.data(), text.size(), "");
  tao::pegtl::parse<grammar::Whole, grammar::Action>(input, builder);
  return builder.tree();
}

}  // namespace whorl::formula
