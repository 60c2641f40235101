#include "tools/compiler/targets/spirv/binary.hpp"

#include <spirv-tools/libspirv.hpp>

#include <cstdint>
#include <vector>

#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler {

std::string assemble_and_validate(const std::string& assembly) {
  // Every driver that takes SPIR-V takes version 1.2.
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_2);
  std::string faults;
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
    faults += message;
  });
  // Making up names for messages would take longer than validating.
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  std::vector<std::uint32_t> words;
  if (!tools.Assemble(assembly, &words) || !tools.Validate(words.data(), words.size(), options))
    throw Failure("its SPIR-V is not valid: " + faults);
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint32_t)};
}

}  // namespace sluice::compiler
