#include "tools/compiler/targets/spirv/composites.hpp"

#include "tools/compiler/passes/type_replacement.hpp"

namespace sluice::compiler {
namespace {

using llvm::Instruction;
using llvm::Value;

/// Nothing for a scalar.
std::optional<llvm::SmallVector<llvm::Type*>> members_of(llvm::Type* type) {
  if (type->isStructTy()) return llvm::SmallVector<llvm::Type*>(type->subtypes());
  if (type->isArrayTy()) return llvm::SmallVector(type->getArrayNumElements(), type->getArrayElementType());
  if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return llvm::SmallVector(vector->getNumElements(), vector->getElementType());
  return std::nullopt;
}

class CompositeSplitter final : public TypeReplacement {
  Types part_types(llvm::Type* type) const override {
    const auto members = members_of(type);
    if (!members) return {type};
    Types scalars;
    for (llvm::Type* member : *members) scalars.append(part_types(member));
    return scalars;
  }

  Parts constant_parts(FoldingBuilder& at, llvm::Constant& constant) override {
    Parts scalars;
    for (unsigned i = 0; i < members_of(constant.getType())->size(); ++i)
      scalars.append(parts(at, constant.getAggregateElement(i)));
    return scalars;
  }

  /// Where each scalar lies in memory.
  static void list_offsets(const Instruction& access, llvm::Type* type, std::uint64_t start,
                           std::vector<std::uint64_t>& offsets) {
    const auto members = members_of(type);
    if (!members) return offsets.push_back(start);
    const llvm::DataLayout& layout = access.getDataLayout();
    auto* structure = llvm::dyn_cast<llvm::StructType>(type);
    for (const auto [i, member] : llvm::enumerate(*members)) {
      // A vector has no padding between its elements.
      if (type->isVectorTy() && layout.getTypeSizeInBits(member) != layout.getTypeAllocSizeInBits(member))
        refuse(access);
      list_offsets(access, member,
                   start + (structure != nullptr ? layout.getStructLayout(structure)->getElementOffset(i)
                                                 : i * layout.getTypeAllocSize(member)),
                   offsets);
    }
  }

  Parts access_each(FoldingBuilder& at, Instruction& access) {
    llvm::Type* type = llvm::getLoadStoreType(&access);
    std::vector<std::uint64_t> offsets;
    list_offsets(access, type, 0, offsets);
    const Types types = part_types(type);
    const bool is_store = llvm::isa<llvm::StoreInst>(access);
    Parts scalars = is_store ? parts(at, access.getOperand(0)) : Parts();
    for (const auto [i, offset] : llvm::enumerate(offsets)) {
      Value* pointer =
          at.CreateInBoundsPtrAdd(llvm::getLoadStorePointerOperand(&access), at.getInt64(offset));
      const llvm::Align alignment = llvm::commonAlignment(llvm::getLoadStoreAlignment(&access), offset);
      if (is_store) {
        at.CreateAlignedStore(scalars[i], pointer, alignment, access.isVolatile());
      } else {
        scalars.push_back(at.CreateAlignedLoad(types[i], pointer, alignment, access.isVolatile()));
      }
    }
    return scalars;
  }

  /// How many scalars lie before the member.
  std::ptrdiff_t position_of(llvm::Type* type, llvm::ArrayRef<unsigned> indices) const {
    std::ptrdiff_t position = 0;
    for (const unsigned index : indices) {
      const auto members = *members_of(type);
      for (unsigned i = 0; i < index; ++i) position += std::ssize(part_types(members[i]));
      type = members[index];
    }
    return position;
  }

  /// By way of one integer that has all the bits.
  Parts reinterpret(FoldingBuilder& at, const Parts& from, llvm::Type* to) const {
    llvm::Type* whole = at.getIntNTy(to->getPrimitiveSizeInBits());
    Value* bits = llvm::Constant::getNullValue(whole);
    for (const auto [i, scalar] : llvm::enumerate(from)) {
      const unsigned width = scalar->getType()->getScalarSizeInBits();
      bits = at.CreateOr(
          bits, at.CreateShl(at.CreateZExt(at.CreateBitCast(scalar, at.getIntNTy(width)), whole), i * width));
    }
    Parts scalars;
    for (llvm::Type* type : part_types(to)) {
      const unsigned width = type->getScalarSizeInBits();
      scalars.push_back(at.CreateBitCast(
          at.CreateTrunc(at.CreateLShr(bits, scalars.size() * width), at.getIntNTy(width)), type));
    }
    return scalars;
  }

  Parts rewrite(FoldingBuilder& at, Instruction& old) override {
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(old)) return access_each(at, old);
    llvm::Type* const type = old.getOperand(0)->getType();
    Parts scalars = parts(at, old.getOperand(0));
    const auto is_at = [&](Value* index, std::size_t i) {
      return at.CreateICmpEQ(at.CreateZExtOrTrunc(index, at.getInt64Ty()), at.getInt64(i));
    };
    switch (old.getOpcode()) {
      case Instruction::BitCast: return reinterpret(at, scalars, old.getType());
      case Instruction::ExtractValue: {
        Value** first =
            scalars.begin() + position_of(type, llvm::cast<llvm::ExtractValueInst>(old).getIndices());
        return {first, first + part_types(old.getType()).size()};
      }
      case Instruction::InsertValue:
        llvm::copy(parts(at, old.getOperand(1)),
                   scalars.begin() + position_of(type, llvm::cast<llvm::InsertValueInst>(old).getIndices()));
        return scalars;
      case Instruction::ExtractElement: {
        Value* chosen = scalars[0];
        for (const auto [i, scalar] : llvm::enumerate(scalars))
          chosen = at.CreateSelect(is_at(old.getOperand(1), i), scalar, chosen);
        return {chosen};
      }
      case Instruction::InsertElement:
        for (const auto [i, scalar] : llvm::enumerate(scalars))
          scalar = at.CreateSelect(is_at(old.getOperand(2), i), old.getOperand(1), scalar);
        return scalars;
      default: refuse(old);
    }
  }
};

}  // namespace

void split_composites(llvm::Function& function) { CompositeSplitter().run(function); }

}  // namespace sluice::compiler
