#include "spirv.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>
#include <stdexcept>

namespace test_driver {
namespace {

using Id = std::uint32_t;
using Words = std::span<const std::uint32_t>;

struct Type {
  Parameter parameter;
  std::size_t alignment = 1;
  /// Null unless this is a pointer to a parameter that is passed by value.
  const Type* by_value = nullptr;
};

Type plain(std::size_t bytes, std::size_t alignment) { return {{Parameter::Kind::value, bytes}, alignment}; }
Type handle(Parameter::Kind kind) { return {{kind, sizeof(void*)}, sizeof(void*)}; }
std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

class Reader {
 public:
  std::vector<Signature> read(Words module) {
    constexpr std::size_t header_words = 5;
    for (Words rest = module.subspan(header_words); !rest.empty();) {
      const std::size_t length = rest[0] >> spv::WordCountShift;
      visit(static_cast<spv::Op>(rest[0] & spv::OpCodeMask), rest.subspan(1, length - 1));
      rest = rest.subspan(length);
    }
    std::vector<Signature> signatures;
    signatures.reserve(kernels_.size());
    for (auto& [id, signature] : kernels_) signatures.push_back(std::move(signature));
    return signatures;
  }

 private:
  void visit(spv::Op op, Words operands) {
    switch (op) {
      case spv::OpEntryPoint: kernels_[operands[1]].name = reinterpret_cast<const char*>(&operands[2]); break;
      case spv::OpExecutionMode:
        if (operands[1] == spv::ExecutionModeLocalSize) {
          kernels_[operands[0]].group_size = {operands[2], operands[3], operands[4]};
        }
        break;
      case spv::OpDecorate:
        if (operands[1] == spv::DecorationCPacked) packed_.insert(operands[0]);
        break;
      case spv::OpConstant: constants_[operands[1]] = operands[2]; break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat: types_[operands[0]] = plain(operands[1] / 8, operands[1] / 8); break;
      case spv::OpTypeVector: {
        const std::size_t bytes = types_[operands[1]].parameter.bytes * (operands[2] == 3 ? 4 : operands[2]);
        types_[operands[0]] = plain(bytes, bytes);
        break;
      }
      case spv::OpTypeArray: {
        const Type& element = types_[operands[1]];
        types_[operands[0]] = plain(element.parameter.bytes * constants_[operands[2]], element.alignment);
        break;
      }
      case spv::OpTypeStruct: types_[operands[0]] = structure(operands[0], operands.subspan(1)); break;
      case spv::OpTypeForwardPointer: types_[operands[0]] = handle(Parameter::Kind::pointer); break;
      case spv::OpTypePointer: types_[operands[0]] = pointer(operands[1], operands[2]); break;
      case spv::OpTypeImage: types_[operands[0]] = image(operands); break;
      case spv::OpTypeSampler: types_[operands[0]] = handle(Parameter::Kind::sampler); break;
      case spv::OpFunction: function_ = operands[1]; break;
      case spv::OpFunctionParameter:
        if (const auto kernel = kernels_.find(function_); kernel != kernels_.end()) {
          const Type& type = types_[operands[0]];
          kernel->second.parameters.push_back((type.by_value ? *type.by_value : type).parameter);
        }
        break;
      default: break;
    }
  }

  Type structure(Id id, Words members) {
    std::size_t bytes = 0;
    std::size_t alignment = 1;
    for (const Id member : members) {
      const std::size_t unit = packed_.contains(id) ? 1 : types_[member].alignment;
      bytes = round_up(bytes, unit) + types_[member].parameter.bytes;
      alignment = std::max(alignment, unit);
    }
    return plain(round_up(bytes, alignment), alignment);
  }

  Type pointer(std::uint32_t storage, Id pointee) {
    Type type =
        handle(storage == spv::StorageClassWorkgroup ? Parameter::Kind::local : Parameter::Kind::pointer);
    if (storage == spv::StorageClassFunction) type.by_value = &types_[pointee];
    return type;
  }

  static Type image(Words operands) {
    constexpr std::size_t access = 8;
    const bool read_only = operands.size() > access && operands[access] == spv::AccessQualifierReadOnly;
    Type type = handle(read_only ? Parameter::Kind::read_image : Parameter::Kind::written_image);
    type.parameter.image_dimensions = static_cast<int>(operands[2] - spv::Dim1D) + 1;
    return type;
  }

  std::map<Id, Signature> kernels_;
  std::map<Id, Type> types_;
  std::map<Id, std::size_t> constants_;
  std::set<Id> packed_;
  Id function_ = 0;
};

}  // namespace

std::vector<Signature> read_signatures(Words module) {
  std::string log;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_4);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { log += message; });
  // Only the grammar is checked: the validators of 2023 refuse valid output of LLVM 22.
  std::string text;
  if (!tools.Disassemble(module.data(), module.size(), &text, SPV_BINARY_TO_TEXT_OPTION_NONE)) {
    throw std::runtime_error("invalid SPIR-V: " + log);
  }
  if (module[0] != spv::MagicNumber) throw std::runtime_error("the SPIR-V is not in the host's byte order");
  return Reader().read(module);
}

}  // namespace test_driver
