#include "tools/compiler/passes/vectorizer/strides.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "tools/compiler/passes/vectorizer/work_item.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;
using Rule = Stride::Rule;

namespace {

/// Larger steps gain nothing, and with this bound no product of two overflows.
constexpr std::int64_t largest_step = 1 << 20;

std::optional<std::int64_t> small_constant(const Value* value) {
  const auto* constant = dyn_cast_or_null<ConstantInt>(value);
  if (!constant || !constant->getValue().isSignedIntN(42)) return std::nullopt;
  return constant->getSExtValue();
}

}  // namespace

std::optional<Division> Division::of(const Instruction& instruction) {
  using namespace PatternMatch;
  Type* const type = instruction.getType();
  const APInt* constant = nullptr;
  switch (const unsigned opcode = instruction.getOpcode()) {
    case Instruction::UDiv: return Division{instruction.getOperand(1), false, false};
    case Instruction::SDiv: return Division{instruction.getOperand(1), false, true};
    case Instruction::URem: return Division{instruction.getOperand(1), true, false};
    case Instruction::SRem: return Division{instruction.getOperand(1), true, true};
    case Instruction::LShr:
    case Instruction::AShr: {
      const bool is_constant = match(instruction.getOperand(1), m_APInt(constant));
      return Division{
          is_constant ? ConstantInt::get(type, APInt(constant->getBitWidth(), 1).shl(*constant)) : nullptr,
          false, opcode == Instruction::AShr};
    }
    case Instruction::And:
      if (!match(instruction.getOperand(1), m_LowBitMask(constant))) return std::nullopt;
      return Division{ConstantInt::get(type, *constant + 1), true, false};
    default: return std::nullopt;
  }
}

Strides::Strides(Function& work_item, const Divergence& divergence, unsigned lanes)
    : divergence_(divergence), lanes_(lanes) {
  const WorkItem parameters = WorkItem::parameters_of(work_item);
  for (const Value* id : {parameters.local_id[0], parameters.global_id[0], parameters.lane})
    strides_[id] = Stride{1};

  // A loop's phis start with the stride that they enter with, and lose what the loop does not keep.
  for (bool changed = true; changed;) {
    changed = false;
    for (const Linearization::Step& step : divergence.linearization().steps()) {
      if (!step.block) continue;
      for (const Instruction& instruction : *step.block) {
        if (!divergence.varies(&instruction) || !instruction.getType()->isIntOrPtrTy()) continue;
        std::optional<Stride> stride = derive(instruction);
        if (stride && !fits(*stride, *instruction.getType())) stride.reset();
        const auto [entry, is_new] = strides_.try_emplace(&instruction, stride);
        std::optional<Stride>& known = entry->second;
        if (!is_new && (!known || known == stride)) continue;
        if (!is_new && stride && stride->step != known->step) stride.reset();
        known = stride;
        changed = true;
      }
    }
  }
}

std::optional<Stride> Strides::of(const Value* value) const {
  return divergence_.varies(value) ? strides_.lookup(value) : Stride{};
}

bool Strides::fits(const Stride& stride, const Type& type) const {
  if (std::abs(stride.step) > largest_step << 20) return false;
  if (stride.step == 0 || type.isPointerTy()) return true;
  return type.getIntegerBitWidth() <= 64 && isIntN(type.getIntegerBitWidth(), std::abs(stride.step) * lanes_);
}

std::optional<Stride> Strides::derive(const Instruction& instruction) const {
  const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  switch (instruction.getOpcode()) {
    case Instruction::PHI: {
      SmallVector<const Value*> reached;
      copy_if(instruction.operand_values(), std::back_inserter(reached),
              [&](const Value* value) { return !divergence_.varies(value) || strides_.contains(value); });
      return of_choice(reached, !divergence_.linearization().step_of(*instruction.getParent()).is_join);
    }
    case Instruction::Select: return of_choice({operand(1), operand(2)}, !divergence_.varies(operand(0)));
    case Instruction::Call:
      if (!isa<MinMaxIntrinsic>(instruction)) return std::nullopt;
      return of_choice({operand(0), operand(1)}, false);
    case Instruction::GetElementPtr: return of_address(cast<GetElementPtrInst>(instruction));
    case Instruction::Trunc:
    case Instruction::Freeze:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::SExt:
    case Instruction::ZExt: {
      const std::optional<Stride> from = of(operand(0));
      if (!from) return std::nullopt;
      if (isa<IntToPtrInst>(instruction) && !operand(0)->getType()->isIntegerTy(64)) return std::nullopt;
      if (!isa<SExtInst, ZExtInst>(instruction)) return Stride{from->step, from->is_certain};
      const bool is_signed = extends_signed(cast<CastInst>(instruction));
      return Stride{from->step, extends_certainly(operand(0), is_signed), Rule::extended};
    }
    default:
      if (const auto division = Division::of(instruction)) return of_division(instruction, *division);
      return isa<BinaryOperator>(instruction) ? of_binary(instruction) : std::nullopt;
  }
}

std::optional<Stride> Strides::of_choice(ArrayRef<const Value*> choices, bool lanes_agree) const {
  std::optional<Stride> common;
  for (const Value* choice : choices) {
    if (isa<UndefValue>(choice)) continue;
    const std::optional<Stride> stride = of(choice);
    if (!stride) return std::nullopt;
    if (!common) common = Stride{stride->step};
    if (stride->step != common->step) {
      if (stride->step != 0 && common->step != 0) return std::nullopt;
      common->step += stride->step;
      lanes_agree = false;
    }
    common->is_certain &= stride->is_certain;
  }
  if (!common || lanes_agree) return common;
  return common->step != 0 ? std::optional(Stride{common->step, false, Rule::observed}) : std::nullopt;
}

std::optional<Stride> Strides::of_address(const GetElementPtrInst& address) const {
  const std::optional<Stride> start = of(address.getPointerOperand());
  if (!start) return std::nullopt;
  Stride sum{start->step, start->is_certain};
  for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
    if (!divergence_.varies(index.getOperand())) continue;
    const std::optional<Stride> stride = of(index.getOperand());
    const auto bytes = static_cast<std::int64_t>(index.getSequentialElementStride(address.getDataLayout()));
    if (!stride || !index.getOperand()->getType()->isIntegerTy(64) || bytes > largest_step)
      return std::nullopt;
    sum.step += stride->step * bytes;
    sum.is_certain &= stride->is_certain;
  }
  return sum;
}

std::optional<Stride> Strides::of_division(const Instruction& instruction, const Division& division) const {
  const std::optional<Stride> dividend = of(instruction.getOperand(0));
  if (!dividend || dividend->step < 0 || divergence_.varies(instruction.getOperand(1))) return std::nullopt;
  const std::int64_t step = dividend->step;
  if (isa_and_present<Constant>(division.divisor)) {
    const std::optional<std::int64_t> divisor = small_constant(division.divisor);
    if (!divisor || *divisor <= 0) return std::nullopt;
    if (step % *divisor == 0)
      return Stride{division.gives_remainder ? 0 : step / *divisor, false, Rule::divided};
    if (*divisor <= step * (lanes_ - 1)) return std::nullopt;
  }
  return Stride{division.gives_remainder ? step : 0, false, Rule::divided};
}

std::optional<Stride> Strides::of_binary(const Instruction& instruction) const {
  const std::optional<Stride> left = of(instruction.getOperand(0));
  const std::optional<Stride> right = of(instruction.getOperand(1));
  if (!left || !right) return std::nullopt;
  const auto linear = [&](std::int64_t step) { return Stride{step, left->is_certain && right->is_certain}; };
  if (left->step == 0 && right->step == 0) return linear(0);

  const std::optional<std::int64_t> constant = small_constant(instruction.getOperand(1));
  switch (instruction.getOpcode()) {
    case Instruction::Add: return linear(left->step + right->step);
    case Instruction::Sub: return linear(left->step - right->step);
    case Instruction::Mul:
      if (!constant || std::abs(left->step) > largest_step) return std::nullopt;
      return linear(left->step * *constant);
    case Instruction::Shl:
      if (!constant || *constant < 0 || *constant > 40 || std::abs(left->step) > largest_step)
        return std::nullopt;
      return linear(left->step << *constant);
    case Instruction::Or:
      if (cast<PossiblyDisjointInst>(instruction).isDisjoint()) return linear(left->step + right->step);
      break;
    case Instruction::Xor:
      if (constant == -1) return linear(-left->step);
      break;
    case Instruction::And: break;
    default: return std::nullopt;
  }

  // Bitwise operations keep a stride while they change none of the bits in which the lanes differ.
  if (left->step != 0 && right->step != 0) return std::nullopt;
  const std::int64_t step = left->step + right->step;
  if (!constant) return Stride{step, false, Rule::observed};
  const auto differing = static_cast<std::int64_t>(PowerOf2Ceil(std::abs(step) * lanes_) - 1);
  const bool is_and = instruction.getOpcode() == Instruction::And;
  if ((*constant & differing) == 0) return Stride{is_and ? 0 : step, false, Rule::observed};
  if (is_and && (*constant & differing) == differing) return Stride{step, false, Rule::observed};
  return std::nullopt;
}

bool Strides::extends_signed(const CastInst& extension) {
  return isa<SExtInst>(extension) || extension.hasNonNeg();
}

bool Strides::extends_through(const Value* value, bool is_signed) {
  if (const auto* either = dyn_cast<PossiblyDisjointInst>(value)) return either->isDisjoint();
  if (!isa<Instruction>(value) || !isa<OverflowingBinaryOperator, TruncInst>(value)) return false;
  const auto& instruction = *cast<Instruction>(value);
  return is_signed ? instruction.hasNoSignedWrap() : instruction.hasNoUnsignedWrap();
}

bool Strides::extends_certainly(const Value* value, bool is_signed) const {
  const std::optional<Stride> stride = of(value);
  if (!stride->is_certain) return false;
  if (stride->step == 0 || isa<llvm::Argument>(value)) return true;
  if (!extends_through(value, is_signed)) return false;
  return isa<TruncInst>(value) || all_of(cast<User>(value)->operand_values(), [&](const Value* operand) {
           return extends_certainly(operand, is_signed);
         });
}

}  // namespace sluice::compiler::vectorizer
