#include "tools/compiler/targets/spirv/assembly.hpp"

#include <fmt/ranges.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsSPIRV.h>

#include "tools/compiler/targets/spirv/address_spaces.hpp"
#include "tools/compiler/targets/spirv/declarations.hpp"
#include "tools/compiler/targets/spirv/tuning.hpp"

namespace sluice::compiler {
namespace {

using llvm::Instruction;
using llvm::Value;

/// The instruction that has the same operands and result, or nothing.
std::string_view counterpart_of(const Instruction& instruction) {
  using I = Instruction;
  using C = llvm::CmpInst;
  // clang-format off
  static const std::map<unsigned, std::string_view> logic{
      {I::And, "LogicalAnd"}, {I::Or, "LogicalOr"}, {I::Xor, "LogicalNotEqual"}};
  static const std::map<unsigned, std::string_view> arithmetic{
      {I::Add, "IAdd"}, {I::Sub, "ISub"}, {I::Mul, "IMul"}, {I::UDiv, "UDiv"}, {I::SDiv, "SDiv"},
      {I::URem, "UMod"}, {I::SRem, "SRem"}, {I::And, "BitwiseAnd"}, {I::Or, "BitwiseOr"}, {I::Xor, "BitwiseXor"},
      {I::Shl, "ShiftLeftLogical"}, {I::LShr, "ShiftRightLogical"}, {I::AShr, "ShiftRightArithmetic"},
      {I::FNeg, "FNegate"}, {I::FAdd, "FAdd"}, {I::FSub, "FSub"}, {I::FMul, "FMul"}, {I::FDiv, "FDiv"},
      {I::Trunc, "UConvert"}, {I::ZExt, "UConvert"}, {I::SExt, "SConvert"}, {I::BitCast, "Bitcast"},
      {I::FPTrunc, "FConvert"}, {I::FPExt, "FConvert"}, {I::FPToUI, "ConvertFToU"}, {I::FPToSI, "ConvertFToS"},
      {I::UIToFP, "ConvertUToF"}, {I::SIToFP, "ConvertSToF"}, {I::PtrToInt, "ConvertPtrToU"},
      {I::PtrToAddr, "ConvertPtrToU"}, {I::IntToPtr, "ConvertUToPtr"}};
  static const std::map<unsigned, std::string_view> comparisons{
      {C::ICMP_EQ, "IEqual"}, {C::ICMP_NE, "INotEqual"}, {C::FCMP_ORD, "Ordered"}, {C::FCMP_UNO, "Unordered"},
      {C::ICMP_ULT, "ULessThan"}, {C::ICMP_ULE, "ULessThanEqual"},
      {C::ICMP_UGT, "UGreaterThan"}, {C::ICMP_UGE, "UGreaterThanEqual"},
      {C::ICMP_SLT, "SLessThan"}, {C::ICMP_SLE, "SLessThanEqual"},
      {C::ICMP_SGT, "SGreaterThan"}, {C::ICMP_SGE, "SGreaterThanEqual"},
      {C::FCMP_OEQ, "FOrdEqual"}, {C::FCMP_ONE, "FOrdNotEqual"},
      {C::FCMP_OLT, "FOrdLessThan"}, {C::FCMP_OLE, "FOrdLessThanEqual"},
      {C::FCMP_OGT, "FOrdGreaterThan"}, {C::FCMP_OGE, "FOrdGreaterThanEqual"},
      {C::FCMP_UEQ, "FUnordEqual"}, {C::FCMP_UNE, "FUnordNotEqual"},
      {C::FCMP_ULT, "FUnordLessThan"}, {C::FCMP_ULE, "FUnordLessThanEqual"},
      {C::FCMP_UGT, "FUnordGreaterThan"}, {C::FCMP_UGE, "FUnordGreaterThanEqual"}};
  // clang-format on
  const auto find = [](const auto& table, unsigned key) { return table.contains(key) ? table.at(key) : ""; };
  if (instruction.getNumOperands() == 0) return "";
  llvm::Type* const from = instruction.getOperand(0)->getType();
  llvm::Type* const to = instruction.getType();
  if (to->isVectorTy() || to->isAggregateType() || from->isVectorTy()) return "";
  if (llvm::isa<llvm::SelectInst>(instruction)) return "Select";
  if (from->isIntegerTy(1)) return find(logic, instruction.getOpcode());
  if (const auto* comparison = llvm::dyn_cast<C>(&instruction))
    return find(comparisons, comparison->getPredicate());
  if (llvm::isa<llvm::AddrSpaceCastInst>(instruction))
    return to->getPointerAddressSpace() == generic_address_space ? "PtrCastToGeneric" : "GenericCastToPtr";
  return to->isIntegerTy(1) ? "" : find(arithmetic, instruction.getOpcode());
}

/// The function of OpenCL.std that does what the intrinsic does, or nothing.
std::string_view opencl_function_for(llvm::Intrinsic::ID intrinsic) {
  switch (intrinsic) {
    using enum llvm::Intrinsic::IndependentIntrinsics;
    case ceil:
    case copysign:
    case fabs:
    case floor:
    case fma:
    case ldexp:
    case rint:
    case round:
    case sqrt:
    case trunc: return llvm::Intrinsic::getBaseName(intrinsic).drop_front(std::string_view("llvm.").size());
    case roundeven: return "rint";
    case fmuladd: return "mad";
    case minnum:
    case minimumnum: return "fmin";
    case maxnum:
    case maximumnum: return "fmax";
    case ctlz: return "clz";
    case ctpop: return "popcount";
    default: return "";
  }
}

class KernelWriter {
 public:
  KernelWriter(Declarations& declarations, llvm::Function& kernel)
      : declare_(declarations), layout_(kernel.getDataLayout()), context_(kernel.getContext()) {
    write_signature(kernel);
    // A block must follow those that dominate it, and variables must come first.
    const llvm::ReversePostOrderTraversal blocks(&kernel);
    for (llvm::BasicBlock* block : blocks) {
      text += fmt::format("{} = OpLabel\n", id_of(block));
      if (block->isEntryBlock()) write_variables(kernel);
      for (Instruction& instruction : *block) write(instruction);
    }
    text += "OpFunctionEnd\n";
    declare_.add_entry_point(id_of(&kernel), kernel, inputs_);
  }

  std::string text;

 private:
  std::string id_of(const Value* value) {
    if (llvm::isa<llvm::ConstantData>(value)) return declare_.constant(*llvm::cast<llvm::Constant>(value));
    if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(value)) throw untranslatable(*value);
    std::string& id = ids_[value];
    if (id.empty()) id = declare_.new_id();
    return id;
  }

  /// Writes an instruction whose result is `result`, or else a new id.
  std::string emit(std::string_view name, const std::string& type, std::string_view operands,
                   const Value* result = nullptr) {
    std::string id = result != nullptr ? id_of(result) : declare_.new_id();
    text += fmt::format("{} = Op{} {} {}\n", id, name, type, operands);
    return id;
  }
  void define(const Value& result, std::string_view name, std::string_view operands) {
    if (result.getType()->isVoidTy()) {
      text += fmt::format("Op{} {}\n", name, operands);
    } else {
      emit(name, declare_.type(result.getType()), operands, &result);
    }
  }

  llvm::Type* integer(unsigned bits) const { return llvm::Type::getIntNTy(context_, bits); }

  /// A type for memory that is only reached through pointers. A driver keeps an array in registers more
  /// readily if it has the type of its elements, so a float stays one.
  llvm::Type* storage_type(llvm::Type* type, std::uint64_t bytes, llvm::Align alignment) const {
    while (type->isArrayTy() || (type->isStructTy() && type->getStructNumElements() == 1))
      type = type->getContainedType(0);
    if (!type->isFloatTy() || bytes % 4 != 0 || alignment < 4)
      type = integer(8 * llvm::commonAlignment(std::min(alignment, llvm::Align(8)), bytes).value());
    return llvm::ArrayType::get(type, std::max<std::uint64_t>(bytes / layout_.getTypeAllocSize(type), 1));
  }

  /// Drivers take the alignment of an argument from the type that it points to.
  llvm::Type* pointee_of(const llvm::Argument& parameter) const {
    if (parameter.hasByValAttr()) {
      llvm::Type* bytes = storage_type(integer(8), layout_.getTypeAllocSize(parameter.getParamByValType()),
                                       parameter.getParamAlign().valueOrOne());
      return llvm::StructType::get(context_, llvm::ArrayRef(bytes));
    }
    const bool is_local = parameter.getType()->getPointerAddressSpace() == local_address_space;
    return is_local ? llvm::FixedVectorType::get(integer(64), 16) : integer(8);
  }

  void write_signature(llvm::Function& kernel) {
    const std::string nothing = declare_.type(kernel.getReturnType());
    std::vector<std::string> types;
    for (const llvm::Argument& parameter : kernel.args()) {
      llvm::Type* type = parameter.getType();
      types.push_back(type->isPointerTy()
                          ? declare_.pointer_type(pointee_of(parameter), type->getPointerAddressSpace())
                          : declare_.type(type));
    }
    emit("Function", nothing,
         "None " + declare_.function_type(fmt::format("{} {}", nothing, fmt::join(types, " "))), &kernel);
    for (const auto [parameter, type] : llvm::zip_equal(kernel.args(), types)) {
      const bool is_pointer = parameter.getType()->isPointerTy();
      const std::string id = emit("FunctionParameter", type, "", is_pointer ? nullptr : &parameter);
      if (is_pointer) typed_pointers_.emplace_back(&parameter, id);
      if (!parameter.hasByValAttr()) continue;
      declare_.decorate(id, "FuncParamAttr ByVal");
      declare_.decorate(id, fmt::format("Alignment {}", parameter.getParamAlign().valueOrOne().value()));
    }
  }

  void write_variables(llvm::Function& kernel) {
    for (const Instruction* instruction : instructions_of(kernel)) {
      if (const auto* array = llvm::dyn_cast<llvm::AllocaInst>(instruction)) {
        const auto bytes = array->getAllocationSize(layout_);
        if (!bytes) throw untranslatable(*array);
        llvm::Type* type = storage_type(array->getAllocatedType(), *bytes, array->getAlign());
        const std::string id = emit("Variable", declare_.pointer_type(type, 0), "Function");
        declare_.decorate(id, fmt::format("Alignment {}", array->getAlign().value()));
        typed_pointers_.emplace_back(array, id);
      }
      for (const Value* operand : instruction->operands()) {
        const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(operand);
        if (global != nullptr && ids_.try_emplace(global).second)
          typed_pointers_.emplace_back(global, declare_.constant(*global));
      }
    }
    for (const auto& [value, id] : typed_pointers_) define(*value, "Bitcast", id);
  }

  std::string pointer_to(llvm::Type* pointee, const Value* pointer) {
    if (pointee->isIntegerTy(8)) return id_of(pointer);
    return emit("Bitcast", declare_.pointer_type(pointee, pointer->getType()->getPointerAddressSpace()),
                id_of(pointer));
  }

  static std::string memory_operands(const Instruction& access, llvm::Align alignment) {
    return fmt::format("{}Aligned {}", access.isVolatile() ? "Volatile|" : "", alignment.value());
  }

  void write(Instruction& instruction) {
    if (const std::string_view name = counterpart_of(instruction); !name.empty()) {
      write_plain(instruction, name);
    } else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      write_access(instruction);
    } else if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      write_address(*step);
    } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      write_call(*call);
    } else if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      std::string operands;
      for (const auto [i, from] : llvm::enumerate(phi->blocks())) {
        // LLVM lists a block once for each of its edges.
        if (std::cmp_equal(phi->getBasicBlockIndex(from), i))
          operands += fmt::format("{} {} ", id_of(phi->getIncomingValue(i)), id_of(from));
      }
      define(*phi, "Phi", operands);
    } else if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction)) {
      const llvm::BasicBlock* first = branch->getSuccessor(0);
      if (branch->isUnconditional() || branch->getSuccessor(1) == first)
        return define(*branch, "Branch", id_of(first));
      define(*branch, "BranchConditional",
             fmt::format("{} {} {}", id_of(branch->getCondition()), id_of(first),
                         id_of(branch->getSuccessor(1))));
    } else if (llvm::isa<llvm::ReturnInst>(instruction)) {
      define(instruction, "Return", "");
    } else if (!llvm::isa<llvm::AllocaInst>(instruction)) {
      throw untranslatable(instruction);
    }
  }

  void write_plain(const Instruction& instruction, std::string_view name) {
    std::string operands;
    for (const Value* operand : instruction.operands()) {
      const bool is_compared_pointer =
          llvm::isa<llvm::ICmpInst>(instruction) && operand->getType()->isPointerTy();
      operands += is_compared_pointer ? emit("ConvertPtrToU", declare_.type(integer(64)), id_of(operand))
                                      : id_of(operand);
      operands += ' ';
    }
    define(instruction, name, operands);
    if (instruction.isBinaryOp() && instruction.getType()->isFloatingPointTy() && instruction.isFast())
      declare_.decorate(id_of(&instruction), "FPFastMathMode Fast");
    // It lets a driver widen an index, and see its stride.
    if (llvm::isa<llvm::OverflowingBinaryOperator>(instruction) && is_tuned(*instruction.getFunction())) {
      if (instruction.hasNoSignedWrap()) declare_.decorate(id_of(&instruction), "NoSignedWrap");
      if (instruction.hasNoUnsignedWrap()) declare_.decorate(id_of(&instruction), "NoUnsignedWrap");
      declare_.use_extension("SPV_KHR_no_integer_wrap_decoration");
    }
  }

  void write_access(const Instruction& access) {
    llvm::Type* type = llvm::getLoadStoreType(&access);
    if (access.isAtomic() || type->isIntegerTy(1) || type->isVectorTy() || type->isAggregateType())
      throw untranslatable(access);
    const std::string pointer = pointer_to(type, llvm::getLoadStorePointerOperand(&access));
    const std::string how = memory_operands(access, llvm::getLoadStoreAlignment(&access));
    if (llvm::isa<llvm::LoadInst>(access)) return define(access, "Load", pointer + " " + how);
    define(access, "Store", fmt::format("{} {} {}", pointer, id_of(access.getOperand(0)), how));
  }

  struct Step {
    llvm::Type* element;
    const Value* index;
  };

  /// At least one. Each is over elements of its own size, which lets a driver see strides.
  std::vector<Step> steps_of(const llvm::GetElementPtrInst& address) const {
    std::vector<Step> steps;
    for (auto step = llvm::gep_type_begin(address); step != llvm::gep_type_end(address); ++step) {
      const Value* index = step.getOperand();
      std::uint64_t stride = 1;
      if (llvm::StructType* structure = step.getStructTypeOrNull()) {
        const std::uint64_t member = llvm::cast<llvm::ConstantInt>(index)->getZExtValue();
        index =
            llvm::ConstantInt::get(integer(64), layout_.getStructLayout(structure)->getElementOffset(member));
      } else {
        stride = step.getSequentialElementStride(layout_);
      }
      if (stride == 0 ||
          (llvm::isa<llvm::Constant>(index) && llvm::cast<llvm::Constant>(index)->isNullValue()))
        continue;
      const bool is_word = llvm::is_contained({1U, 2U, 4U, 8U}, stride);
      steps.push_back({is_word ? integer(8 * stride) : llvm::ArrayType::get(integer(8), stride), index});
    }
    if (steps.empty()) steps.push_back({integer(8), llvm::ConstantInt::get(integer(64), 0)});
    return steps;
  }

  /// Without OpCopyObject, which drivers turn into a variable on the stack.
  void write_address(const llvm::GetElementPtrInst& address) {
    std::string pointer = id_of(address.getPointerOperand());
    llvm::Type* pointee = integer(8);
    const std::vector<Step> steps = steps_of(address);
    for (const Step& step : steps) {
      const std::string type = declare_.pointer_type(step.element, address.getAddressSpace());
      if (std::exchange(pointee, step.element) != step.element) pointer = emit("Bitcast", type, pointer);
      const bool is_result = &step == &steps.back() && pointee->isIntegerTy(8);
      pointer = emit(address.isInBounds() ? "InBoundsPtrAccessChain" : "PtrAccessChain", type,
                     fmt::format("{} {}", pointer, id_of(step.index)), is_result ? &address : nullptr);
    }
    if (!pointee->isIntegerTy(8)) define(address, "Bitcast", pointer);
  }

  void write_call(const llvm::CallInst& call) {
    if (const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&call)) {
      const llvm::Align alignment =
          std::min(copy->getDestAlign().valueOrOne(), copy->getSourceAlign().valueOrOne());
      return define(call, "CopyMemorySized",
                    fmt::format("{} {} {} {}", id_of(copy->getRawDest()), id_of(copy->getRawSource()),
                                id_of(copy->getLength()), memory_operands(call, alignment)));
    }
    if (call.getIntrinsicID() == llvm::Intrinsic::spv_generic_cast_to_ptr_explicit) {
      return define(call, "GenericCastToPtrExplicit",
                    fmt::format("{} {}", id_of(call.getArgOperand(0)),
                                storage_classes.at(call.getType()->getPointerAddressSpace())));
    }
    if (const std::string_view name = opencl_function_for(call.getIntrinsicID()); !name.empty())
      return write_opencl_call(call, name, call.getType());

    const std::string signature = demangle(callee_name(call));
    llvm::StringRef name = llvm::StringRef(signature).split('(').first;
    if (!name.consume_front("__spirv_")) throw untranslatable(call);
    if (name.consume_front("BuiltIn")) return write_builtin(call, name);
    if (name.consume_front("ocl_")) {
      const bool gives_integer = name == "frexp" || name == "remquo" || name == "lgamma_r";
      return write_opencl_call(call, name,
                               gives_integer      ? integer(32)
                               : name == "printf" ? integer(8)
                                                  : call.getType());
    }
    if (name.starts_with("Group")) {
      declare_.require("Groups");
      constexpr std::array operations{"Reduce", "InclusiveScan", "ExclusiveScan"};
      const auto* const number = llvm::cast<llvm::ConstantInt>(call.getArgOperand(1));
      return define(call, name,
                    fmt::format("{} {} {}", id_of(call.getArgOperand(0)),
                                operations.at(number->getZExtValue()), id_of(call.getArgOperand(2))));
    }
    llvm::Type* value = call.getType()->isVoidTy() && !call.arg_empty()
                            ? std::prev(call.arg_end())->get()->getType()
                            : call.getType();
    if (name.starts_with("Atomic") && value->isIntegerTy(64)) declare_.require("Int64Atomics");
    if (name.starts_with("SubgroupShuffle")) {
      declare_.require("SubgroupShuffleINTEL");
      declare_.use_extension("SPV_INTEL_subgroups");
    }
    define(call, name, arguments_of(call, value));
  }

  std::string arguments_of(const llvm::CallInst& call, llvm::Type* pointee) {
    std::string arguments;
    for (const Value* argument : call.args()) {
      // That of `ctlz` only informs the optimizer.
      if (call.getIntrinsicID() == llvm::Intrinsic::ctlz && argument->getType()->isIntegerTy(1)) continue;
      arguments +=
          (argument->getType()->isPointerTy() ? pointer_to(pointee, argument) : id_of(argument)) + " ";
    }
    return arguments;
  }

  void write_opencl_call(const llvm::CallInst& call, std::string_view name, llvm::Type* pointee) {
    emit("ExtInst", declare_.type(call.getType()),
         fmt::format("%opencl {} {}", name, arguments_of(call, pointee)), &call);
  }

  /// A builtin with an argument has a value for each axis.
  void write_builtin(const llvm::CallInst& call, std::string_view name) {
    llvm::Type* type = call.arg_empty() ? call.getType() : llvm::FixedVectorType::get(call.getType(), 3);
    const std::string variable = declare_.builtin(name, type);
    inputs_.insert(variable);
    if (call.arg_empty()) return define(call, "Load", variable);
    const std::string axes = emit("Load", declare_.type(type), variable);
    if (const auto* axis = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0)))
      return define(call, "CompositeExtract", fmt::format("{} {}", axes, axis->getZExtValue()));
    define(call, "VectorExtractDynamic", axes + " " + id_of(call.getArgOperand(0)));
  }

  Declarations& declare_;
  const llvm::DataLayout& layout_;
  llvm::LLVMContext& context_;
  llvm::DenseMap<const Value*, std::string> ids_;
  /// Parameters and variables, with the ids that point to their own types.
  std::vector<std::pair<const Value*, std::string>> typed_pointers_;
  std::set<std::string> inputs_;
};

}  // namespace

std::string spirv_assembly(llvm::Module& module) {
  Declarations declarations(module.getDataLayout());
  std::string functions;
  for (llvm::Function* kernel : kernels_of(module)) functions += KernelWriter(declarations, *kernel).text;
  return declarations.text() + functions;
}

}  // namespace sluice::compiler
