// What each opcode means. Approximate instructions are exact here.
#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <sstream>

#include "program.hpp"

namespace cuda_test_driver::ptx {
namespace {

using enum Instruction::Flag;
using In = const Instruction&;
using Of = const Sources&;

bool is_signed(Type type) { return type.kind == Type::Kind::signed_integer; }
bool is_real(Type type) { return type.kind == Type::Kind::floating; }

__int128 integer(Word word, Type type) {
  return is_signed(type) ? __int128{static_cast<std::int64_t>(extended(word, type))}
                         : __int128{extended(word, type)};
}

double from_half(Word word) {
  const int exponent = static_cast<int>(word >> 10 & 31);
  const auto fraction = static_cast<double>(word & 1023);
  const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return (word & 0x8000) != 0 ? -size : size;
}

Word to_half(double value) {
  if (std::isnan(value)) return 0x7fff;
  const int exponent = std::clamp(std::ilogb(value), -14, 16);
  const double units = std::abs(std::nearbyint(std::ldexp(value, 10 - exponent)));
  return (std::signbit(value) ? 0x8000 : 0) |
         static_cast<Word>(std::min((exponent + 14) * 1024 + units, double{0x7c00}));
}

float flushed(float value, In in) {
  return in.has(flush) && std::fpclassify(value) == FP_SUBNORMAL ? value * 0 : value;
}

double real(Word word, Type type, In in) {
  if (type.bits == 64) return std::bit_cast<double>(word);
  return type.bits == 16 ? from_half(word)
                         : flushed(std::bit_cast<float>(static_cast<std::uint32_t>(word)), in);
}

template <class Real>
Word word_of(Real value, In in) {
  if (in.has(saturate)) value = value > 0 ? std::min<Real>(value, 1) : 0;
  if (in.type.bits == 64) return std::bit_cast<Word>(static_cast<double>(value));
  return in.type.bits == 16 ? to_half(static_cast<double>(value))
                            : std::bit_cast<std::uint32_t>(flushed(static_cast<float>(value), in));
}

template <auto function>
Word on_reals(In in, Of of) {
  return word_of(function(real(of[0], in.type, in), real(of[1], in.type, in)), in);
}

template <auto function>
Word on_integers(In in, Of of) {
  return static_cast<Word>(function(integer(of[0], in.type), integer(of[1], in.type)));
}

template <auto function>
Word on_numbers(In in, Of of) {
  return is_real(in.type) ? on_reals<function>(in, of) : on_integers<function>(in, of);
}

Word multiply_add(In in, Of of) {
  if (!is_real(in.type)) {
    const auto product = static_cast<__uint128_t>(integer(of[0], in.type)) * integer(of[1], in.type);
    return static_cast<Word>(in.has(high) ? product >> in.type.bits : product) + of[2];
  }
  const auto at = [&](int index) { return real(of[index], in.type, in); };
  if (in.type.bits != 32) return word_of(std::fma(at(0), at(1), at(2)), in);
  return word_of(std::fmaf(static_cast<float>(at(0)), static_cast<float>(at(1)), static_cast<float>(at(2))),
                 in);
}

Word convert(In in, Of of) {
  const Type from = in.source_type;
  long double value = is_real(from) ? real(of[0], from, in) : static_cast<long double>(integer(of[0], from));
  if (in.has(to_integer)) value = std::nearbyint(value);
  if (is_real(in.type)) return word_of(value, in);
  if (!is_real(from) && !in.has(saturate)) return extended(extended(of[0], from), in.type);
  const long double end = std::ldexp(1.0L, static_cast<int>(in.type.bits) - (is_signed(in.type) ? 1 : 0));
  return std::isnan(value) ? 0
                           : static_cast<Word>(static_cast<__int128>(
                                 std::clamp(value, is_signed(in.type) ? -end : 0, end - 1)));
}

Word compare(In in, Of of) {
  const std::partial_ordering order = is_real(in.type) ? real(of[0], in.type, in) <=> real(of[1], in.type, in)
                                                       : integer(of[0], in.type) <=> integer(of[1], in.type);
  return in.has(order < 0 ? if_less : order > 0 ? if_greater : order == 0 ? if_equal : if_unordered);
}

Word shift_count(Word word) { return std::min<Word>(truncated(word, 32), 64); }

Word funnel_shift(In in, Of of) {
  const Word count = in.has(clamp) ? std::min<Word>(shift_count(of[2]), 32) : of[2] & 31;
  const Word both = of[1] << 32 | truncated(of[0], 32);
  return in.has(left) ? both << count >> 32 : both >> count;
}

Word permute(In, Of of) {
  const Word both = of[1] << 32 | truncated(of[0], 32);
  Word result = 0;
  for (int place = 0; place < 4; ++place) {
    const Word selector = of[2] >> (4 * place);
    const Word byte = both >> (8 * (selector & 7)) & 0xff;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * place);
  }
  return result;
}

Word extract_field(In in, Of of) {
  const auto field = static_cast<Word>(integer(of[0], in.type) >> std::min<Word>(of[1] & 0xff, 64));
  const unsigned length = std::min<unsigned>(of[2] & 0xff, 64);
  return length == 0 ? 0 : extended(field, {in.type.kind, length});
}

Word insert_field(In, Of of) {
  const Word mask = truncated(~Word{0}, of[3] & 0xff) << (of[2] & 63);
  return (of[0] << (of[2] & 63) & mask) | (of[1] & ~mask);
}

Word convert_address(In in, Of of) {
  if (in.space == Space::global) return of[0];
  return truncated(of[0], 32) | (in.has(to_space) ? 0 : static_cast<Word>(in.space) << 56);
}

constexpr auto sum = [](auto a, auto b) { return a + b; };
constexpr auto difference = [](auto a, auto b) { return a - b; };
constexpr auto product = [](double a, double b) { return a * b; };
constexpr auto quotient = [](auto a, auto b) {
  return std::is_floating_point_v<decltype(a)> || b != 0 ? a / b : -1;
};
constexpr auto remainder = [](auto a, auto b) { return b != 0 ? a % b : a; };
constexpr auto negation = [](auto a, auto) { return -a; };
constexpr auto smaller = [](auto a, auto b) { return std::isnan(static_cast<double>(a)) || b < a ? b : a; };
constexpr auto larger = [](auto a, auto b) { return std::isnan(static_cast<double>(a)) || b > a ? b : a; };

template <double (*function)(double)>
Word on_real(In in, Of of) {
  return word_of(function(real(of[0], in.type, in)), in);
}
double reciprocal(double x) { return 1 / x; }
double reciprocal_root(double x) { return 1 / std::sqrt(x); }

const std::map<std::string, Arithmetic>& arithmetic_by_name() {
  static const auto& table = *new std::map<std::string, Arithmetic>{
      {"mov", [](In, Of of) { return of[0]; }},
      {"cvt", convert},
      {"cvta", convert_address},
      {"add", on_numbers<sum>},
      {"sub", on_numbers<difference>},
      {"mul",
       [](In in, Of of) { return is_real(in.type) ? on_reals<product>(in, of) : multiply_add(in, of); }},
      {"mad", multiply_add},
      {"fma", multiply_add},
      {"div", on_numbers<quotient>},
      {"rem", on_integers<remainder>},
      {"neg", on_numbers<negation>},
      {"abs",
       [](In in, Of of) {
         return is_real(in.type)              ? truncated(of[0], in.type.bits - 1)
                : integer(of[0], in.type) < 0 ? -of[0]
                                              : of[0];
       }},
      {"min", on_numbers<smaller>},
      {"max", on_numbers<larger>},
      {"and", [](In, Of of) { return of[0] & of[1]; }},
      {"or", [](In, Of of) { return of[0] | of[1]; }},
      {"xor", [](In, Of of) { return of[0] ^ of[1]; }},
      {"not", [](In, Of of) { return ~of[0]; }},
      {"shl", [](In, Of of) { return static_cast<Word>(__uint128_t{of[0]} << shift_count(of[1])); }},
      {"shr", [](In in, Of of) { return static_cast<Word>(integer(of[0], in.type) >> shift_count(of[1])); }},
      {"shf", funnel_shift},
      {"prmt", permute},
      {"bfe", extract_field},
      {"bfi", insert_field},
      {"popc", [](In in, Of of) -> Word { return std::popcount(truncated(of[0], in.type.bits)); }},
      {"clz",
       [](In in, Of of) -> Word { return in.type.bits - std::bit_width(truncated(of[0], in.type.bits)); }},
      {"selp", [](In, Of of) { return (of[2] & 1) != 0 ? of[0] : of[1]; }},
      {"setp", compare},
      {"copysign",
       [](In in, Of of) {
         return word_of(std::copysign(real(of[1], in.type, in), real(of[0], in.type, in)), in);
       }},
      {"rcp", on_real<reciprocal>},
      {"sqrt", on_real<std::sqrt>},
      {"rsqrt", on_real<reciprocal_root>},
      {"ex2", on_real<std::exp2>},
      {"lg2", on_real<std::log2>},
      {"sin", on_real<std::sin>},
      {"cos", on_real<std::cos>},
      // Only in atomics, where the first source is what memory holds.
      {"exch", [](In, Of of) { return of[1]; }},
      {"cas", [](In in, Of of) { return truncated(of[0] ^ of[1], in.type.bits) == 0 ? of[2] : of[0]; }}};
  return table;
}

/// False for a word that would change the meaning in a way that is not modelled.
bool decode_modifier(Instruction& instruction, const std::string& word, std::vector<Type>& types) {
  constexpr unsigned unequal = if_less | if_greater;
  static const auto& flags = *new std::map<std::string, unsigned>{{"hi", high},
                                                                  {"ftz", flush},
                                                                  {"sat", saturate},
                                                                  {"to", to_space},
                                                                  {"l", left},
                                                                  {"clamp", clamp},
                                                                  {"lt", if_less},
                                                                  {"le", if_less | if_equal},
                                                                  {"eq", if_equal},
                                                                  {"ne", unequal},
                                                                  {"ge", if_greater | if_equal},
                                                                  {"gt", if_greater},
                                                                  {"num", unequal | if_equal},
                                                                  {"nan", if_unordered}};
  static const auto& spaces = *new std::map<std::string, Space>{
      {"shared", Space::shared}, {"local", Space::local}, {"param", Space::parameter}};
  static const auto& roundings = *new std::map<std::string, int>{
      {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}};
  const std::string stem = word.substr(0, word.size() - 1);
  if (word == "cc" || word == "NaN" || word.ends_with("x2") || word.starts_with("bf16") || word == "b128")
    return false;
  if (word == "pred") {
    types.push_back({.bits = 1});
  } else if (word.size() > 1 && word[0] != 'v' && std::isdigit(static_cast<unsigned char>(word[1])) != 0) {
    using enum Type::Kind;
    types.push_back({word[0] == 's'   ? signed_integer
                     : word[0] == 'f' ? floating
                                      : unsigned_integer,
                     static_cast<unsigned>(std::stoul(word.substr(1)))});
  } else if (flags.contains(word)) {
    instruction.flags |= flags.at(word);
  } else if (word.ends_with('u') && flags.contains(stem)) {
    instruction.flags |= flags.at(stem) | if_unordered;
  } else if (spaces.contains(word)) {
    instruction.space = spaces.at(word);
  } else if (roundings.contains(word.substr(0, 2))) {
    instruction.rounding = roundings.at(word.substr(0, 2));
    if (word.ends_with('i')) instruction.flags |= to_integer;
  } else if (arithmetic_by_name().contains(word)) {
    instruction.arithmetic = arithmetic_by_name().at(word);
    return instruction.kind == Instruction::Kind::atomic;
  }
  return true;
}

}  // namespace

void decode(Instruction& instruction) {
  using Kind = Instruction::Kind;
  static const auto& kinds = *new std::map<std::string, Kind>{
      {"ld", Kind::load},         {"st", Kind::store},      {"atom", Kind::atomic},
      {"red", Kind::atomic},      {"bra", Kind::branch},    {"bar", Kind::barrier},
      {"barrier", Kind::barrier}, {"shfl", Kind::warp},     {"vote", Kind::warp},
      {"membar", Kind::nothing},  {"fence", Kind::nothing}, {"prefetch", Kind::nothing},
      {"ret", Kind::exit},        {"exit", Kind::exit},     {"trap", Kind::trap}};
  std::istringstream words(instruction.opcode);
  std::string word;
  std::getline(words, word, '.');
  if (kinds.contains(word))
    instruction.kind = instruction.opcode == "bar.warp.sync" ? Kind::warp : kinds.at(word);
  if (arithmetic_by_name().contains(word)) {
    instruction.kind = Kind::arithmetic;
    instruction.arithmetic = arithmetic_by_name().at(word);
  }
  instruction.rounding = FE_TONEAREST;
  std::vector<Type> types;
  while (std::getline(words, word, '.')) {
    if (!decode_modifier(instruction, word, types)) instruction.kind = Kind::unknown;
  }
  if (instruction.kind == Kind::atomic && instruction.arithmetic == nullptr) instruction.kind = Kind::unknown;
  if (types.empty()) return;
  instruction.type = types.front();
  instruction.source_type = types.back();
}

}  // namespace cuda_test_driver::ptx
