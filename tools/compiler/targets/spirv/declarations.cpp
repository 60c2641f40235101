#include "tools/compiler/targets/spirv/declarations.hpp"

#include <fmt/ranges.h>
#include <llvm/IR/Constants.h>

#include "tools/compiler/targets/spirv/address_spaces.hpp"

namespace sluice::compiler {
namespace {

/// As a string of the assembly.
std::string quoted(std::string_view name) {
  std::string text = "\"";
  for (const char c : name) text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return text + '"';
}

}  // namespace

std::string Declarations::declare(const std::string& instruction) {
  const auto [entry, is_new] = ids_.try_emplace(instruction);
  if (is_new) {
    entry->second = new_id();
    definitions_ += fmt::format("{} = {}\n", entry->second, instruction);
  }
  return entry->second;
}

void Declarations::decorate(std::string_view id, std::string_view decoration) {
  decorations_ += fmt::format("OpDecorate {} {}\n", id, decoration);
}

std::string Declarations::type(llvm::Type* type) {
  if (const auto known = types_.find(type); known != types_.end()) return known->second;
  llvm::LLVMContext& context = type->getContext();
  const unsigned bits = type->getScalarSizeInBits();
  std::string id;
  if (type->isVoidTy()) {
    id = declare("OpTypeVoid");
  } else if (type->isIntegerTy(1)) {
    id = declare("OpTypeBool");
  } else if (type->isIntegerTy() && llvm::is_contained({8U, 16U, 32U, 64U}, bits)) {
    if (bits != 32) require(fmt::format("Int{}", bits));
    id = declare(fmt::format("OpTypeInt {} 0", bits));
  } else if (type->isHalfTy() || type->isFloatTy() || type->isDoubleTy()) {
    if (bits != 32) require(fmt::format("Float{}", bits));
    id = declare(fmt::format("OpTypeFloat {}", bits));
  } else if (type->isPointerTy() && type->getPointerAddressSpace() < storage_classes.size()) {
    id = pointer_type(llvm::Type::getInt8Ty(context), type->getPointerAddressSpace());
  } else if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    if (vector->getNumElements() > 4) require("Vector16");
    id = declare(
        fmt::format("OpTypeVector {} {}", this->type(vector->getElementType()), vector->getNumElements()));
  } else if (type->isArrayTy()) {
    const auto* length = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), type->getArrayNumElements());
    id =
        declare(fmt::format("OpTypeArray {} {}", this->type(type->getArrayElementType()), constant(*length)));
  } else if (type->isStructTy() && !llvm::cast<llvm::StructType>(type)->isPacked()) {
    std::string instruction = "OpTypeStruct";
    for (llvm::Type* member : type->subtypes()) instruction += " " + this->type(member);
    id = declare(instruction);
  } else {
    throw untranslatable(*llvm::PoisonValue::get(type));
  }
  return types_[type] = id;
}

std::string Declarations::pointer_type(llvm::Type* pointee, unsigned address_space) {
  if (address_space == generic_address_space) require("GenericPointer");
  return declare(fmt::format("OpTypePointer {} {}", storage_classes.at(address_space), type(pointee)));
}

std::string Declarations::function_type(const std::string& result_and_parameters) {
  return declare("OpTypeFunction " + result_and_parameters);
}

std::string Declarations::constant(const llvm::Constant& constant) {
  if (const auto known = constants_.find(&constant); known != constants_.end()) return known->second;
  const std::string id = new_constant(constant);
  return constants_[&constant] = id;
}

std::string Declarations::new_constant(const llvm::Constant& value) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&value)) return variable(*global);
  llvm::Type* const own = value.getType();
  if (own->isIntegerTy(1))
    return declare(fmt::format("OpConstant{} {}", value.isOneValue() ? "True" : "False", type(own)));
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value))
    return declare(fmt::format("OpConstant {} {}", type(own), integer->getZExtValue()));
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value)) {
    // Raw words keep every bit of a NaN.
    std::string instruction = "OpConstant " + type(own);
    const std::uint64_t bits = real->getValue().bitcastToAPInt().getZExtValue();
    instruction += fmt::format(" !{}", llvm::Lo_32(bits));
    return declare(own->isDoubleTy() ? fmt::format("{} !{}", instruction, llvm::Hi_32(bits)) : instruction);
  }
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value))
    return declare("OpConstantNull " + type(own));
  if (!own->isAggregateType()) throw untranslatable(value);

  std::string instruction = "OpConstantComposite " + type(own);
  for (unsigned i = 0; const llvm::Constant* member = value.getAggregateElement(i); ++i)
    instruction += " " + (member->getType()->isPointerTy() ? address(*member) : constant(*member));
  if (value.needsRelocation()) instruction.insert(2, "Spec");
  return declare(instruction);
}

std::string Declarations::address(const llvm::Constant& pointer) {
  llvm::APInt offset(64, 0);
  const auto* base =
      llvm::dyn_cast<llvm::GlobalVariable>(pointer.stripAndAccumulateConstantOffsets(layout_, offset, true));
  if (base == nullptr) throw untranslatable(pointer);
  const std::string bytes = type(base->getType());
  std::string id = declare(fmt::format("OpSpecConstantOp {} Bitcast {}", bytes, constant(*base)));
  if (!offset.isZero()) {
    id = declare(fmt::format("OpSpecConstantOp {} PtrAccessChain {} {}", bytes, id,
                             constant(*llvm::ConstantInt::get(pointer.getContext(), offset))));
  }
  if (pointer.getType() == base->getType()) return id;
  return declare(fmt::format("OpSpecConstantOp {} PtrCastToGeneric {}", type(pointer.getType()), id));
}

std::string Declarations::variable(const llvm::GlobalVariable& variable) {
  const unsigned space = variable.getAddressSpace();
  if (space != local_address_space && !variable.hasInitializer()) throw untranslatable(variable);
  const std::string pointer = pointer_type(variable.getValueType(), space);
  const std::string initializer = space == local_address_space ? "" : constant(*variable.getInitializer());
  const std::string id = new_id();
  definitions_ +=
      fmt::format("{} = OpVariable {} {} {}\n", id, pointer, storage_classes.at(space), initializer);
  // PoCL finds a variable by its name.
  names_ += fmt::format("OpName {} {}\n", id,
                        quoted(variable.hasName() ? variable.getName().str() : "constant" + id.substr(1)));
  decorate(id, fmt::format("Alignment {}", layout_.getPreferredAlign(&variable).value()));
  if (variable.isConstant()) decorate(id, "Constant");
  return id;
}

std::string Declarations::builtin(std::string_view name, llvm::Type* type) {
  const std::string symbol = fmt::format("__spirv_BuiltIn{}", name);
  const auto [entry, is_new] = ids_.try_emplace(symbol, "%" + symbol);
  const std::string& id = entry->second;
  if (!is_new) return id;
  const std::string pointer = declare("OpTypePointer Input " + this->type(type));
  definitions_ += fmt::format("{} = OpVariable {} Input\n", id, pointer);
  require("Linkage");
  names_ += fmt::format("OpName {} {}\n", id, quoted(symbol));
  decorate(id, fmt::format("BuiltIn {}", name));
  decorate(id, "Constant");
  decorate(id, fmt::format("LinkageAttributes {} Import", quoted(symbol)));
  return id;
}

void Declarations::add_entry_point(std::string_view id, const llvm::Function& kernel,
                                   const std::set<std::string>& inputs) {
  entry_points_ +=
      fmt::format("OpEntryPoint Kernel {} {} {}\n", id, quoted(kernel.getName()), fmt::join(inputs, " "));
  // clang has chosen where to contract, and says so with `fmuladd`.
  modes_ += fmt::format("OpExecutionMode {} ContractionOff\n", id);
  if (const llvm::MDNode* size = kernel.getMetadata("intel_reqd_sub_group_size")) {
    require("SubgroupDispatch");
    modes_ += fmt::format("OpExecutionMode {} SubgroupSize {}\n", id,
                          llvm::mdconst::extract<llvm::ConstantInt>(size->getOperand(0))->getZExtValue());
  }
}

std::string Declarations::text() const {
  std::string text;
  for (const std::string& capability : capabilities_) text += fmt::format("OpCapability {}\n", capability);
  for (const std::string& extension : extensions_) text += fmt::format("OpExtension \"{}\"\n", extension);
  text += "%opencl = OpExtInstImport \"OpenCL.std\"\nOpMemoryModel Physical64 OpenCL\n";
  return text + entry_points_ + modes_ + "OpSource OpenCL_CPP 100000\n" + names_ + decorations_ +
         definitions_;
}

}  // namespace sluice::compiler
