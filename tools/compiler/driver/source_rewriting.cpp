#include "tools/compiler/driver/source_rewriting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <initializer_list>
#include <map>
#include <vector>

#include "tools/compiler/passes/sycl_attributes.hpp"

namespace sluice::compiler {
namespace {

bool is_in_word(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// The length of the token that `text` starts with. Of the longer operators, only `::` and `->` are known.
std::size_t token_length(std::string_view text) {
  std::size_t end = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  if (!is_in_word(text[0])) return text.starts_with("::") || text.starts_with("->") ? 2 : 1;

  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  while (end < text.size() && (is_in_word(text[end]) || (is_number && text[end] == '\''))) ++end;
  if (!text.substr(end).starts_with('"') || !is_among(text.substr(0, end), {"R", "LR", "uR", "UR", "u8R"}))
    return end;
  const std::string closing = fmt::format("){}\"", text.substr(end + 1, text.find('(', end) - end - 1));
  return std::min(text.find(closing, end), text.size() - closing.size()) + closing.size();
}

/// The tokens of preprocessed text, without line markers and pragmas. Beyond either end, tokens are empty.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : text_(text) {
    std::vector<std::size_t> open;
    bool starts_line = true;
    for (std::size_t at = 0; at < text.size();) {
      if (std::isspace(static_cast<unsigned char>(text[at])) != 0) {
        if (text[at++] == '\n') starts_line = true;
      } else if (starts_line && text[at] == '#') {
        at = text.find('\n', at);
      } else {
        starts_line = false;
        const std::size_t index = tokens_.size();
        tokens_.push_back({text.substr(at, token_length(text.substr(at))), index});
        if (text[at] == '(' || text[at] == '[') open.push_back(index);
        if ((text[at] == ')' || text[at] == ']') && !open.empty()) {
          std::swap(tokens_[index].partner, tokens_[open.back()].partner);
          open.pop_back();
        }
        at += tokens_[index].text.size();
      }
    }
  }

  std::size_t size() const { return tokens_.size(); }
  std::string_view operator[](std::size_t i) const { return i < size() ? tokens_[i].text : ""; }
  /// The other of a pair of round or square brackets; any other token is its own partner.
  std::size_t partner(std::size_t i) const { return i < size() ? tokens_[i].partner : i; }
  std::size_t offset(std::size_t i) const {
    return i < size() ? static_cast<std::size_t>(tokens_[i].text.data() - text_.data()) : text_.size();
  }
  bool opens_attributes(std::size_t i) const { return (*this)[i] == "[" && (*this)[i + 1] == "["; }

  /// What stands between the bracket `open` and its partner, on one line.
  std::string inside(std::size_t open) const {
    std::string line;
    for (std::size_t i = open + 1; i < partner(open); ++i) {
      if (offset(i) != offset(i - 1) + (*this)[i - 1].size()) line += ' ';
      line += (*this)[i];
    }
    return line;
  }

 private:
  struct Token {
    std::string_view text;
    std::size_t partner;
  };

  std::string_view text_;
  std::vector<Token> tokens_;
};

/// The `annotate` attributes for the specifier `[[...]]` that starts at `open`.
std::vector<std::string> annotations_for(const Tokens& tokens, std::size_t open) {
  std::vector<std::string> annotations;
  const std::string_view common_scope = tokens[open + 2] == "using" ? tokens[open + 3] : "";
  for (std::size_t i = open + 2; i < tokens.partner(open + 1); i = std::max(i, tokens.partner(i)) + 1) {
    const auto known = std::ranges::find(sycl_attributes, tokens[i], &SyclAttribute::name);
    if (known == sycl_attributes.end()) continue;
    const bool has_arguments = known->kind != AttributeKind::restriction;
    if (has_arguments && tokens[i + 1] != "(") continue;
    const std::string_view scope = tokens[i - 1] == "::" ? tokens[i - 2] : common_scope;
    if (scope != "sycl" &&
        (scope != "intel" || (has_arguments && known->kind != AttributeKind::sub_group_size)))
      continue;
    annotations.push_back(fmt::format("annotate(\"sycl::{}\", {}({}))", known->name, known->evaluator,
                                      has_arguments ? tokens.inside(i + 1) : ""));
  }
  return annotations;
}

/// The first token from `i` on that is not part of an attribute.
std::size_t after_attributes(const Tokens& tokens, std::size_t i) {
  while (tokens.opens_attributes(i) || is_among(tokens[i], {"__attribute__", "alignas"})) {
    i = tokens.partner(tokens[i] == "[" ? i : i + 1) + 1;
  }
  return i;
}

/// For the token `i` among a function's or lambda's trailing specifiers: where its parameters start, or
/// would.
std::size_t start_of_parameters(const Tokens& tokens, std::size_t i) {
  for (; i != 0; --i) {
    const std::size_t open = std::min(i - 1, tokens.partner(i - 1));
    if (tokens[open] == "[" && !tokens.opens_attributes(open)) break;
    if (tokens[open] == "(" && !is_among(tokens[open - 1], {"noexcept", "throw", "__attribute__"}))
      return open;
    i = open + 1;
  }
  return i;
}

/// What the annotations call. It cannot be in a header, since an attribute may precede every header.
constexpr std::string_view evaluators = R"(
struct __sluice_numbers { unsigned long count, first, second, third; };
__sluice_numbers __sluice_a_size_must_be_positive();
template <class... T> constexpr __sluice_numbers __sluice_sizes(T... sizes) {
  static_assert(sizeof...(T) >= 1 && sizeof...(T) <= 3, "a work-group has one to three dimensions");
  return ((sizes > 0) && ...) ? __sluice_numbers{sizeof...(T), static_cast<unsigned long>(sizes)...}
                              : __sluice_a_size_must_be_positive();
}
template <class T> constexpr __sluice_numbers __sluice_size(T size) { return __sluice_sizes(size); }
template <class... T> constexpr __sluice_numbers __sluice_aspects(T... aspects) {
  return {1, ((1UL << static_cast<int>(aspects)) | ... | 0UL)};
}
)";

}  // namespace

std::string with_external_marks_first(std::string text) {
  constexpr std::string_view mark = "[[clang::sycl_external]]";
  const auto is_in_specifiers = [](char c) {
    return is_in_word(c) || std::string_view(" \t:*&").find(c) != std::string_view::npos;
  };
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + mark.size())) {
    char* const found = text.data() + at;
    char* start = found;
    while (start != text.data() && is_in_specifiers(start[-1])) --start;
    std::rotate(start, found, found + mark.size());
  }
  return text;
}

bool mentions_sycl_attribute(std::string_view text) {
  return std::ranges::any_of(sycl_attributes, [&](const SyclAttribute& attribute) {
    const std::string_view name = attribute.name;
    // Every header of every file is searched, and memmem is several times as fast as string_view::find.
    for (std::string_view rest = text;;) {
      const auto* found =
          static_cast<const char*>(memmem(rest.data(), rest.size(), name.data(), name.size()));
      if (found == nullptr) return false;
      rest.remove_prefix(static_cast<std::size_t>(found - rest.data()) + name.size());
      const bool continues_word = found != text.data() && is_in_word(found[-1]);
      if (!continues_word && (rest.empty() || !is_in_word(rest[0]))) return true;
    }
  });
}

std::string with_annotations(std::string text) {
  const Tokens tokens(text);
  std::map<std::size_t, std::string> insertions;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens.opens_attributes(i)) continue;
    for (const std::string& annotation : annotations_for(tokens, i)) {
      const std::size_t next = after_attributes(tokens, i);
      // After the parameters, where SYCL puts a lambda's attributes, clang takes only those of types. Before
      // them, an attribute is the function's, in lambdas too.
      const bool trails = is_among(tokens[next], {"{", "->", ";", "=", "const", "mutable", "noexcept",
                                                  "requires", "override", "final", "try"});
      if (trails || tokens[next] == "(") {
        insertions[tokens.offset(trails ? start_of_parameters(tokens, i) : next)] +=
            fmt::format(" [[clang::{}]] ", annotation);
      } else {
        insertions[tokens.offset(next)] += fmt::format(" __attribute__(({})) ", annotation);
      }
    }
  }
  if (insertions.empty()) return text;

  std::string result(evaluators);
  std::size_t copied = 0;
  for (const auto& [offset, insertion] : insertions) {
    result.append(text, copied, offset - copied).append(insertion);
    copied = offset;
  }
  return result.append(text, copied);
}

}  // namespace sluice::compiler
