#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

/// PTX in a form that can be interpreted. Functions other than kernels are left out.
namespace cuda_test_driver::ptx {

/// A register's content. An instruction ignores what lies beyond the width of its type.
using Word = std::uint64_t;

struct Type {
  enum class Kind { unsigned_integer, signed_integer, floating };
  Kind kind = Kind::unsigned_integer;
  unsigned bits = 32;
};

/// The number of each is the top byte of a generic address in it.
enum class Space : std::uint8_t { global, shared, local, parameter };

/// The first registers of a thread are the special ones.
inline constexpr std::array<std::string_view, 14> special_registers{
    "%tid.x",   "%tid.y",   "%tid.z",    "%ntid.x",   "%ntid.y",   "%ntid.z", "%ctaid.x",
    "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid", "dynamic shared memory"};

/// A register, if any, plus a constant.
struct Operand {
  int index = -1;
  Word constant = 0;
  bool is_negated = false;
};

struct Instruction;
using Sources = std::array<Word, 4>;
using Arithmetic = Word (*)(const Instruction&, const Sources&);

struct Instruction {
  enum class Kind {
    arithmetic,
    pack,
    unpack,
    load,
    store,
    atomic,
    branch,
    barrier,
    warp,
    nothing,
    exit,
    trap,
    unknown
  };
  /// What a dotted word may say besides a type and a space.
  enum Flag : unsigned {
    high = 1,
    flush = 2,
    saturate = 4,
    to_integer = 8,
    to_space = 16,
    left = 32,
    clamp = 64,
    if_less = 128,
    if_equal = 256,
    if_greater = 512,
    if_unordered = 1024,
  };

  bool has(Flag flag) const { return (flags & flag) != 0; }

  Kind kind = Kind::unknown;
  /// For `arithmetic`, and for what `atomic` stores.
  Arithmetic arithmetic = nullptr;
  std::string opcode;
  Type type;
  /// Differs from `type` in a conversion.
  Type source_type;
  Space space = Space::global;
  unsigned flags = 0;
  /// As in <cfenv>.
  int rounding = 0;
  Operand guard{.constant = 1};
  std::vector<Operand> results;
  /// An address comes first.
  std::vector<Operand> sources;
};

struct Kernel {
  struct Parameter {
    std::size_t offset;
    std::size_t bytes;
  };

  std::string name;
  std::vector<Parameter> parameters;
  std::size_t parameter_bytes = 0;
  std::size_t shared_bytes = 0;
  std::size_t local_bytes = 0;
  std::size_t most_threads = 1024;
  std::size_t registers = 0;
  std::vector<Instruction> instructions;
};

struct Module {
  double version = 0;
  int capability = 0;
  std::map<std::string, Kernel> kernels;
  /// Variables in global and constant memory. Their addresses are the host's.
  std::deque<std::vector<std::byte>> variables;
};

/// Throws for text that is not PTX. An instruction that is not modelled faults only when it is reached.
std::shared_ptr<Module> parse(std::string_view text);

/// Sets all but the operands, from text such as `mul.wide.s32`.
void decode(Instruction& instruction);

inline Word truncated(Word value, unsigned bits) {
  return bits >= 64 ? value : value & ((Word{1} << bits) - 1);
}
/// To 64 bits, as the type's sign says.
inline Word extended(Word value, Type type) {
  const unsigned spare = 64 - type.bits;
  return type.kind == Type::Kind::signed_integer ? static_cast<std::int64_t>(value << spare) >> spare
                                                 : truncated(value, type.bits);
}

}  // namespace cuda_test_driver::ptx
