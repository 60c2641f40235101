#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

/// The part of LLVM's C interface that sluice-c++ uses. The library that comes with clang is loaded at run
/// time, so Sluice builds without LLVM, and sluice-c++ works as soon as clang is installed.
namespace sluice::compiler::llvm {

struct Attribute;
struct Block;
struct Buffer;
struct Builder;
struct Comdat;
struct Context;
struct Error;
struct Machine;
struct Metadata;
struct Module;
struct PassOptions;
struct Target;
struct Type;
struct Use;
struct Value;

// clang-format off
enum class Opcode : int {
  none = 0, ret = 1, switch_ = 3, invoke = 5, unreachable = 7, add = 8, sub = 10, mul = 12, udiv = 14, sdiv = 15,
  urem = 17, srem = 18, frem = 19, shl = 20, lshr = 21, ashr = 22, and_ = 23, or_ = 24, xor_ = 25, alloca_ = 26, load = 27,
  store = 28, trunc = 30, zext = 31, sext = 32, uitofp = 35, sitofp = 36, ptrtoint = 39, icmp = 42, phi = 44, call = 45, select = 46,
  extractvalue = 53, insertvalue = 54, cmpxchg = 56, atomicrmw = 57, addrspacecast = 60, freeze = 68,
};
enum class TypeKind : int { half = 1, double_ = 3, x86_fp80 = 4, fp128 = 5, integer = 8, struct_ = 10, array = 11, pointer = 12, vector = 13 };
enum class Linkage : int { external = 0, link_once = 3, weak = 6, internal = 8 };
enum class Predicate : int { eq = 32, ne = 33, ugt = 34, ult = 36, sgt = 38, slt = 40 };
enum class Effort : int { none = 0, aggressive = 3 };
enum class FileType : int { assembly = 0, object = 1 };
// clang-format on

inline constexpr unsigned ptx_kernel = 71;
inline constexpr unsigned spir_function = 75;
inline constexpr unsigned spir_kernel = 76;
inline constexpr unsigned local_address_space = 3;
inline constexpr unsigned function_index = ~0U;

/// Loads the library of this clang.
void load(const std::filesystem::path& clang);
void* find_symbol(const char* name);

template <typename Signature>
class Function;

template <typename Result, typename... Parameters>
class Function<Result(Parameters...)> {
 public:
  constexpr explicit Function(const char* name) : name_(name) {}
  Result operator()(Parameters... arguments) const {
    if (address_ == nullptr) address_ = reinterpret_cast<Result (*)(Parameters...)>(find_symbol(name_));
    return address_(arguments...);
  }

 private:
  const char* name_;
  mutable Result (*address_)(Parameters...) = nullptr;
};

#define SLUICE_LLVM(name, ...) inline constinit const Function<__VA_ARGS__> name("LLVM" #name)

SLUICE_LLVM(ContextCreate, Context*());
SLUICE_LLVM(ParseCommandLineOptions, void(int, const char* const*, const char*));
SLUICE_LLVM(GetErrorMessage, char*(Error*));
SLUICE_LLVM(CreateMemoryBufferWithMemoryRangeCopy, Buffer*(const char*, std::size_t, const char*));
SLUICE_LLVM(GetBufferStart, const char*(Buffer*));
SLUICE_LLVM(GetBufferSize, std::size_t(Buffer*));
SLUICE_LLVM(DisposeMemoryBuffer, void(Buffer*));

SLUICE_LLVM(ParseIRInContext2, int(Context*, Buffer*, Module**, char**));
SLUICE_LLVM(GetBitcodeModuleInContext2, int(Context*, Buffer*, Module**));
SLUICE_LLVM(WriteBitcodeToMemoryBuffer, Buffer*(Module*));
SLUICE_LLVM(CloneModule, Module*(Module*));
SLUICE_LLVM(DisposeModule, void(Module*));
SLUICE_LLVM(LinkModules2, int(Module*, Module*));
SLUICE_LLVM(StripModuleDebugInfo, int(Module*));
SLUICE_LLVM(GetModuleContext, Context*(Module*));
SLUICE_LLVM(GetTarget, const char*(Module*));
SLUICE_LLVM(SetTarget, void(Module*, const char*));
SLUICE_LLVM(GetDataLayoutStr, const char*(Module*));
SLUICE_LLVM(SetDataLayout, void(Module*, const char*));

SLUICE_LLVM(GetTargetFromTriple, int(const char*, Target**, char**));
SLUICE_LLVM(CreateTargetMachine, Machine*(Target*, const char*, const char*, const char*, Effort, int, int));
SLUICE_LLVM(TargetMachineEmitToMemoryBuffer, int(Machine*, Module*, FileType, char**, Buffer**));
SLUICE_LLVM(CreatePassBuilderOptions, PassOptions*());
SLUICE_LLVM(DisposePassBuilderOptions, void(PassOptions*));
SLUICE_LLVM(PassBuilderOptionsSetLoopVectorization, void(PassOptions*, int));
SLUICE_LLVM(PassBuilderOptionsSetLoopInterleaving, void(PassOptions*, int));
SLUICE_LLVM(PassBuilderOptionsSetSLPVectorization, void(PassOptions*, int));
SLUICE_LLVM(RunPasses, Error*(Module*, const char*, Machine*, PassOptions*));

SLUICE_LLVM(GetFirstFunction, Value*(Module*));
SLUICE_LLVM(GetNextFunction, Value*(Value*));
SLUICE_LLVM(GetNamedFunction, Value*(Module*, const char*));
SLUICE_LLVM(AddFunction, Value*(Module*, const char*, Type*));
SLUICE_LLVM(GetFirstGlobal, Value*(Module*));
SLUICE_LLVM(GetNextGlobal, Value*(Value*));
SLUICE_LLVM(GetNamedGlobal, Value*(Module*, const char*));
SLUICE_LLVM(AddGlobalInAddressSpace, Value*(Module*, Type*, const char*, unsigned));
SLUICE_LLVM(GlobalGetValueType, Type*(Value*));
SLUICE_LLVM(GetInitializer, Value*(Value*));
SLUICE_LLVM(SetInitializer, void(Value*, Value*));
SLUICE_LLVM(GetAlignment, unsigned(Value*));
SLUICE_LLVM(SetAlignment, void(Value*, unsigned));
SLUICE_LLVM(SetOperand, void(Value*, unsigned, Value*));
SLUICE_LLVM(DeleteGlobal, void(Value*));
SLUICE_LLVM(GetFirstGlobalAlias, Value*(Module*));
SLUICE_LLVM(GetNextGlobalAlias, Value*(Value*));
SLUICE_LLVM(IsDeclaration, int(Value*));
SLUICE_LLVM(IsGlobalConstant, int(Value*));
SLUICE_LLVM(GetLinkage, Linkage(Value*));
SLUICE_LLVM(SetLinkage, void(Value*, Linkage));
SLUICE_LLVM(SetVisibility, void(Value*, int));
SLUICE_LLVM(SetComdat, void(Value*, Comdat*));
SLUICE_LLVM(GetSection, const char*(Value*));
SLUICE_LLVM(GetFunctionCallConv, unsigned(Value*));
SLUICE_LLVM(SetFunctionCallConv, void(Value*, unsigned));
SLUICE_LLVM(GetLastParam, Value*(Value*));
SLUICE_LLVM(GetEnumAttributeKindForName, unsigned(const char*, std::size_t));
SLUICE_LLVM(CreateEnumAttribute, Attribute*(Context*, unsigned, std::uint64_t));
SLUICE_LLVM(AddTargetDependentFunctionAttr, void(Value*, const char*, const char*));
SLUICE_LLVM(AddAttributeAtIndex, void(Value*, unsigned, Attribute*));
SLUICE_LLVM(RemoveEnumAttributeAtIndex, void(Value*, unsigned, unsigned));
SLUICE_LLVM(RemoveStringAttributeAtIndex, void(Value*, unsigned, const char*, unsigned));

SLUICE_LLVM(GetFirstBasicBlock, Block*(Value*));
SLUICE_LLVM(GetNextBasicBlock, Block*(Block*));
SLUICE_LLVM(GetBasicBlockTerminator, Value*(Block*));
SLUICE_LLVM(GetFirstInstruction, Value*(Block*));
SLUICE_LLVM(GetNextInstruction, Value*(Value*));
SLUICE_LLVM(GetInstructionOpcode, Opcode(Value*));
SLUICE_LLVM(InstructionEraseFromParent, void(Value*));
SLUICE_LLVM(GetCalledValue, Value*(Value*));
SLUICE_LLVM(GetNumArgOperands, unsigned(Value*));
SLUICE_LLVM(SetInstructionCallConv, void(Value*, unsigned));
SLUICE_LLVM(GetICmpPredicate, Predicate(Value*));
SLUICE_LLVM(GetIncomingBlock, Block*(Value*, unsigned));
SLUICE_LLVM(AddIncoming, void(Value*, Value**, Block**, unsigned));
SLUICE_LLVM(SetVolatile, void(Value*, int));

SLUICE_LLVM(GetValueName2, const char*(Value*, std::size_t*));
SLUICE_LLVM(GetNumOperands, int(Value*));
SLUICE_LLVM(GetOperand, Value*(Value*, unsigned));
SLUICE_LLVM(GetFirstUse, Use*(Value*));
SLUICE_LLVM(ReplaceAllUsesWith, void(Value*, Value*));
SLUICE_LLVM(IsAFunction, Value*(Value*));
SLUICE_LLVM(IsAGlobalVariable, Value*(Value*));
SLUICE_LLVM(IsAConstant, Value*(Value*));
SLUICE_LLVM(IsAInstruction, Value*(Value*));
SLUICE_LLVM(IsAInlineAsm, Value*(Value*));
SLUICE_LLVM(IsAGlobalAlias, Value*(Value*));
SLUICE_LLVM(IsAConstantExpr, Value*(Value*));
SLUICE_LLVM(IsAConstantDataSequential, Value*(Value*));
SLUICE_LLVM(GetAggregateElement, Value*(Value*, unsigned));
SLUICE_LLVM(ConstIntGetZExtValue, unsigned long long(Value*));
SLUICE_LLVM(GetAsString, const char*(Value*, std::size_t*));

SLUICE_LLVM(TypeOf, Type*(Value*));
SLUICE_LLVM(GetTypeKind, TypeKind(Type*));
SLUICE_LLVM(GetTypeContext, Context*(Type*));
SLUICE_LLVM(GetIntTypeWidth, unsigned(Type*));
SLUICE_LLVM(GetPointerAddressSpace, unsigned(Type*));
SLUICE_LLVM(GetElementType, Type*(Type*));
SLUICE_LLVM(IntTypeInContext, Type*(Context*, unsigned));
SLUICE_LLVM(FunctionType, Type*(Type*, Type**, unsigned, int));
SLUICE_LLVM(ConstInt, Value*(Type*, unsigned long long, int));
SLUICE_LLVM(ConstNull, Value*(Type*));
SLUICE_LLVM(GetPoison, Value*(Type*));

SLUICE_LLVM(CreateBuilderInContext, Builder*(Context*));
SLUICE_LLVM(DisposeBuilder, void(Builder*));
SLUICE_LLVM(PositionBuilderBefore, void(Builder*, Value*));
SLUICE_LLVM(BuildRetVoid, Value*(Builder*));
SLUICE_LLVM(BuildBinOp, Value*(Builder*, Opcode, Value*, Value*, const char*));
SLUICE_LLVM(BuildCast, Value*(Builder*, Opcode, Value*, Type*, const char*));
SLUICE_LLVM(BuildIntCast2, Value*(Builder*, Value*, Type*, int, const char*));
SLUICE_LLVM(BuildICmp, Value*(Builder*, Predicate, Value*, Value*, const char*));
SLUICE_LLVM(BuildSelect, Value*(Builder*, Value*, Value*, Value*, const char*));
SLUICE_LLVM(BuildPhi, Value*(Builder*, Type*, const char*));
SLUICE_LLVM(BuildLoad2, Value*(Builder*, Type*, Value*, const char*));
SLUICE_LLVM(BuildStore, Value*(Builder*, Value*, Value*));
SLUICE_LLVM(BuildGEP2, Value*(Builder*, Type*, Value*, Value**, unsigned, const char*));
SLUICE_LLVM(BuildCall2, Value*(Builder*, Type*, Value*, Value**, unsigned, const char*));

SLUICE_LLVM(GetMDKindIDInContext, unsigned(Context*, const char*, unsigned));
SLUICE_LLVM(ValueAsMetadata, Metadata*(Value*));
SLUICE_LLVM(MDNodeInContext2, Metadata*(Context*, Metadata**, std::size_t));
SLUICE_LLVM(GlobalSetMetadata, void(Value*, unsigned, Metadata*));
SLUICE_LLVM(InstructionGetDebugLoc, Metadata*(Value*));
SLUICE_LLVM(DILocationGetLine, unsigned(Metadata*));
SLUICE_LLVM(DILocationGetColumn, unsigned(Metadata*));
SLUICE_LLVM(DILocationGetScope, Metadata*(Metadata*));
SLUICE_LLVM(DILocationGetInlinedAt, Metadata*(Metadata*));
SLUICE_LLVM(DIScopeGetFile, Metadata*(Metadata*));
SLUICE_LLVM(DIFileGetFilename, const char*(Metadata*, unsigned*));

#undef SLUICE_LLVM

}  // namespace sluice::compiler::llvm
