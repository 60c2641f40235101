#include "core/kernel/lone_kernel.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <set>
#include <string>
#include <vector>

namespace sluice {
namespace {

/// Just behind the brace that closes the first one of the text.
std::size_t end_of_block(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{') ++depth;
    if (text[i] == '}' && --depth == 0) return i + 1;
  }
  return text.size();
}

std::string ptx_of_only(std::string_view kernel, std::string_view ptx) {
  constexpr std::string_view directive = ".entry ";
  std::string kept;
  for (std::size_t at = ptx.find(directive); at != std::string_view::npos; at = ptx.find(directive)) {
    const std::size_t line = ptx.rfind('\n', at) + 1;
    const std::size_t end = at + end_of_block(ptx.substr(at));
    const std::string_view name = ptx.substr(at + directive.size());
    kept += ptx.substr(0, name.substr(0, name.find('(')) == kernel ? end : line);
    ptx.remove_prefix(end);
  }
  return kept += ptx;
}

struct SpirvInstruction {
  static constexpr std::size_t word_bytes = 4;
  enum Opcode : std::uint16_t {
    op_name = 5,
    op_entry_point = 15,
    op_execution_mode = 16,
    op_function = 54,
    op_function_end = 56,
    op_variable = 59,
    op_decorate = 71,
  };

  /// Zero beyond the end.
  std::uint32_t word(std::size_t index) const {
    std::uint32_t value = 0;
    if (index < bytes.size() / word_bytes) std::memcpy(&value, &bytes[index * word_bytes], word_bytes);
    return value;
  }
  bool is(Opcode opcode) const { return (word(0) & 0xffff) == opcode; }
  std::string_view text_at(std::size_t index) const {
    const std::string_view rest = bytes.substr(index * word_bytes);
    return rest.substr(0, rest.find('\0'));
  }

  std::string_view bytes;
};

std::string spirv_of_only(std::string_view kernel, std::string_view module) {
  using enum SpirvInstruction::Opcode;
  constexpr std::size_t header_bytes = 5 * SpirvInstruction::word_bytes;
  std::vector<SpirvInstruction> instructions;
  // The other kernels, and the ids inside them.
  std::set<std::uint32_t> gone;
  std::set<std::uint32_t> variables;
  bool is_in_other_kernel = false;
  for (std::string_view rest = module.substr(header_bytes); !rest.empty();) {
    const std::size_t words = std::max(SpirvInstruction{rest}.word(0) >> 16, 1U);
    const SpirvInstruction next{rest.substr(0, words * SpirvInstruction::word_bytes)};
    rest.remove_prefix(next.bytes.size());
    // The third word is the result of an instruction that has a type, and otherwise an operand.
    const std::uint32_t id = next.word(2);
    if (next.is(op_function)) is_in_other_kernel = gone.contains(id);
    if (is_in_other_kernel || (next.is(op_entry_point) && next.text_at(3) != kernel)) {
      if (!variables.contains(id)) gone.insert(id);
    } else {
      if (next.is(op_variable)) variables.insert(id);
      instructions.push_back(next);
    }
    if (next.is(op_function_end)) is_in_other_kernel = false;
  }

  std::string kept(module.substr(0, header_bytes));
  for (const SpirvInstruction& next : instructions) {
    const bool has_target = next.is(op_name) || next.is(op_decorate) || next.is(op_execution_mode);
    if (!has_target || !gone.contains(next.word(1))) kept += next.bytes;
  }
  return kept;
}

}  // namespace

sycl::detail::code_image image_of_only(std::string_view kernel, const sycl::detail::code_image& image) {
  const auto cut = image.target == sycl::detail::device_target::ptx ? ptx_of_only : spirv_of_only;
  return {image.target, image.stage, image.features, {std::string(kernel)}, cut(kernel, image.content)};
}

}  // namespace sluice
