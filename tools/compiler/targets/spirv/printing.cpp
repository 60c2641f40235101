#include "tools/compiler/targets/spirv/printing.hpp"

#include <fmt/core.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/targets/spirv/address_spaces.hpp"

namespace sluice::compiler {
namespace {

class PrintfCall {
 public:
  explicit PrintfCall(llvm::CallInst& call) : call_(call), at_(&call) {}

  void lower() {
    std::string format;
    llvm::SmallVector<llvm::Value*> arguments{nullptr};
    for (llvm::StringRef rest = literal(call_.getArgOperand(0)); !rest.empty();) {
      const auto take = [&](std::size_t count) {
        return std::exchange(rest, rest.substr(count)).substr(0, count);
      };
      format += take(rest.find('%'));
      if (rest.empty()) break;
      format += take(rest.find_first_not_of("-+ #0123456789.", 1));
      const llvm::StringRef length = take(rest.find_first_not_of("hljztqL"));
      const llvm::StringRef conversion = take(1);
      if (conversion != "%") {
        if (conversion.empty() || !llvm::StringRef("diouxXfFeEgGaAcsp").contains(conversion))
          refuse(fmt::format("cannot have '{}' in a conversion", conversion.str()));
        if (arguments.size() == call_.arg_size()) refuse("has too few arguments");
        llvm::Value* const argument = call_.getArgOperand(arguments.size());
        arguments.push_back(conversion == "s" ? in_constant_memory(argument) : argument);
        format += argument->getType()->isIntegerTy(64) ? "l" : length.starts_with("h") ? length : "";
      }
      format += conversion;
    }
    arguments.front() = constant_string(format);
    const llvm::FunctionCallee callee = call_.getModule()->getOrInsertFunction(
        "__spirv_ocl_printf", llvm::FunctionType::get(call_.getType(), arguments.front()->getType(), true));
    replace_instruction(call_, at_.CreateCall(callee, arguments));
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw Untranslatable(fmt::format("the printf at {} {}", location_of(call_), problem));
  }

  llvm::StringRef literal(const llvm::Value* pointer) const {
    llvm::StringRef text;
    if (!llvm::getConstantStringInfo(pointer->stripPointerCasts(), text))
      refuse("is given a string that is not a literal");
    return text;
  }

  llvm::Value* constant_string(llvm::StringRef text) {
    return at_.CreateGlobalString(text, "printed", constant_address_space);
  }

  llvm::Value* in_constant_memory(llvm::Value* string) {
    auto* const choice = llvm::dyn_cast<llvm::SelectInst>(string->stripPointerCasts());
    if (choice == nullptr) return constant_string(literal(string));
    return at_.CreateSelect(choice->getCondition(), in_constant_memory(choice->getTrueValue()),
                            in_constant_memory(choice->getFalseValue()));
  }

  llvm::CallInst& call_;
  llvm::IRBuilder<> at_;
};

}  // namespace

void lower_printf(llvm::Function& kernel) {
  for (llvm::Instruction* instruction : instructions_of(kernel)) {
    if (callee_name(*instruction) == "printf") PrintfCall(*llvm::cast<llvm::CallInst>(instruction)).lower();
  }
}

}  // namespace sluice::compiler
