// States the grammar of formulas for Boost.Spirit X3, and explains text that does not follow it.
#include "formula/parser.hpp"

#include <boost/spirit/home/x3/auxiliary.hpp>
#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/raw.hpp>
#include <boost/spirit/home/x3/directive/with.hpp>
#include <boost/spirit/home/x3/nonterminal.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <boost/spirit/home/x3/string.hpp>

#include <array>
#include <cctype>
#include <sstream>

#include "formula/limits.hpp"
#include "formula/mistake.hpp"

namespace whorl::formula {
namespace {
namespace grammar {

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

/// Collects the items as their rules match. Each public function is the action of one rule.
class TreeBuilder {
 public:
  using Text = std::string_view;

  explicit TreeBuilder(Text text) : text_(text) {}

  Tree tree() { return std::move(tree_); }

  void numeral(Text match) {
    std::istringstream stream{std::string(match)};
    stream.imbue(std::locale::classic());
    tree_.push_back(item(Item::Kind::number, match, 0));
    if (!(stream >> tree_.back().number)) fail(match, "this number is too large");
  }
  void name(Text match) { tree_.push_back(item(Item::Kind::name, match, 0)); }
  void quoted_name(Text match) { tree_.push_back(item(Item::Kind::quoted_name, match, 0)); }
  void member(Text match) { tree_.push_back(item(Item::Kind::member, match, 1)); }

  void callee(Text match) { calls_.push_back(item(Item::Kind::call, match, 0)); }
  void argument(Text /*match*/) { ++calls_.back().n_operands; }
  void call(Text /*match*/) { move_last(calls_); }

  void negation(Text match) { tree_.push_back(item(Item::Kind::operation, match.substr(0, 1), 1)); }
  void infix(Text match) {
    const Text symbol = match.substr(0, match.find_first_not_of("=&|", 1));
    tree_.push_back(item(Item::Kind::operation, symbol, 2));
  }
  void question(Text match) {
    choices_.push_back(item(Item::Kind::operation, match.substr(0, 1), 3));
  }
  void formula(Text match) {
    while (!choices_.empty() && choices_.back().offset > offset_of(match)) move_last(choices_);
  }

  void descend(Text match) {
    if (++depth_ <= limits::depth) return;
    throw Mistake("a formula can have up to {} levels of parentheses, signs and exponents",
                  limits::depth)
        .at(offset_of(match));
  }
  void ascend(Text /*match*/) { --depth_; }

  // The rules of these match no text. They throw, so the parser never goes back over an operand.
  void no_operand(Text match) const {
    const std::size_t offset = offset_of(match);
    if (offset > 0 && text_.substr(offset - 1).starts_with("**")) {
      fail(text_.substr(offset - 1), "write a power with ^, as in x^2");
    }
    if (offset == text_.size()) fail(match, "the formula ends where a value should follow");
    refuse_symbol(match);
    fail(match, "a number, a name or ( should be here");
  }
  void no_operator(Text match) const {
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
  void no_colon(Text match) const {
    refuse_symbol(match);
    fail(match, "a : is missing; a choice is written as condition ? a : b");
  }
  void no_back_quote(Text match) const { fail(match, "a name and a closing ` should follow"); }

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

namespace x3 = boost::spirit::x3;
using x3::char_, x3::eps, x3::lit;
using Build = TreeBuilder;

/// Returns a rule that matches as `rule` does, and then passes the text to the builder's action.
template <auto Action>
auto then(const auto& rule) {
  return x3::raw[rule][([](const auto& context) {
    const auto& match = x3::_attr(context);
    (x3::get<TreeBuilder>(context).*Action)({match.begin(), match.end()});
  })];
}

/// White space, with the kinds that come along when text is pasted from a page or a paper.
const x3::rule<struct Gap> gap;
const auto gap_def =
    *(char_('\x01', '\r') | ' ' | "\u0085" | "\u00a0" | "\u2000" | "\u2001" | "\u2002" | "\u2003" |
      "\u2004" | "\u2005" | "\u2006" | "\u2007" | "\u2008" | "\u2009" | "\u200a" | "\u200b" |
      "\u2028" | "\u2029" | "\u202f" | "\u205f" | "\u2060" | "\u3000" | "\ufeff");

auto mark(char symbol) { return lit(symbol) >> gap; }
auto nested(const auto& rule) {
  return then<&Build::descend>(eps) >> rule >> then<&Build::ascend>(eps);
}
auto infix(const auto& symbol, const auto& right) {
  return then<&Build::infix>(symbol >> gap >> right);
}
auto left_to_right(const auto& symbol, const auto& term) { return term >> *infix(symbol, term); }

const x3::rule<struct Formula> formula;
const x3::rule<struct Operand> operand;
const x3::rule<struct Signed> signed_power;
const x3::rule<struct Sum> sum;
const x3::rule<struct Disjunction> disjunction;

const auto digit = char_('0', '9');
const auto letter = char_('a', 'z') | char_('A', 'Z') | '_';
const auto identifier = letter >> *(letter | digit);
const auto mantissa = (+digit >> -('.' >> *digit)) | ('.' >> +digit);
const auto numeral =
    then<&Build::numeral>(mantissa >> -((lit('e') | 'E') >> -(lit('+') | '-') >> +digit));
const auto name = then<&Build::name>(identifier);
const auto quoted_name = then<&Build::quoted_name>(+~lit('`'));
const auto quotation = '`' >> ((quoted_name >> '`') | then<&Build::no_back_quote>(eps));

const auto closing = ')' | then<&Build::no_operator>(eps);
const auto group = mark('(') >> nested(formula) >> closing;
const auto callee = then<&Build::callee>(identifier >> &(gap >> '('));
const auto arguments = &lit(')') | (then<&Build::argument>(nested(formula)) % mark(','));
const auto call = then<&Build::call>(callee >> gap >> mark('(') >> arguments >> closing);

const auto value = numeral | call | name | quotation | group | then<&Build::no_operand>(eps);
const auto operand_def = value >> gap >> *('.' >> then<&Build::member>(identifier) >> gap);

// The operators, from the one that binds most tightly. So -a^b^c is -(a^(b^c)).
const auto power = operand >> -infix('^', nested(signed_power));
const auto negation = then<&Build::negation>(mark('-') >> nested(signed_power));
const auto signed_power_def = negation | (mark('+') >> nested(signed_power)) | power;
const auto product = left_to_right(lit('*') | '/', signed_power);
const auto sum_def = left_to_right(lit('+') | '-', product);
const auto comparison = left_to_right(lit("<=") | ">=" | "==" | "!=" | '<' | '>', sum);
const auto conjunction = left_to_right(lit("&&"), comparison);
const auto disjunction_def = left_to_right(lit("||"), conjunction);

/// A chain a ? b : c ? d : e is a loop, so a function may have any number of pieces.
const auto question = then<&Build::question>(mark('?'));
const auto colon = mark(':') | then<&Build::no_colon>(eps);
const auto formula_def =
    then<&Build::formula>(disjunction >> *(question >> nested(formula) >> colon >> disjunction));

const auto whole = gap >> formula >> (x3::eoi | then<&Build::no_operator>(eps));

BOOST_SPIRIT_DEFINE(gap, formula, operand, signed_power, sum, disjunction)

}  // namespace grammar
}  // namespace

Tree parse(std::string_view text) {
  if (text.size() > limits::length) {
    throw Mistake("a formula can have up to {} characters", limits::length);
  }
  grammar::TreeBuilder builder(text);
  namespace x3 = boost::spirit::x3;
  x3::parse(text.begin(), text.end(), x3::with<grammar::TreeBuilder>(builder)[grammar::whole]);
  return builder.tree();
}

}  // namespace whorl::formula
