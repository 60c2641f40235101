#include "tools/compiler/passes/vectorizer/vectorize.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/passes/vectorizer/widening.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// Whether every work-item has to run the instruction, even if all give it the same operands.
bool has_effect_for_each(const Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return true;
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || builtin_of(*call) || isa<MemIntrinsic>(call)) return false;
  return !call->onlyReadsMemory();
}

/// Emits the steps of the linearization. What passes along edges, which is masks and the values of phis, goes
/// through variables, and these become registers at the end.
class ControlFlow {
 public:
  explicit ControlFlow(Widening& widening)
      : widening_(widening), builder_(widening.builder), line_(widening.divergence.linearization()) {}

  void emit() {
    Function& function = widening_.work_item;
    builder_.SetInsertPoint(
        BasicBlock::Create(function.getContext(), "", &function, &function.getEntryBlock()));
    Value* const active = builder_.splat(WorkItem::parameters_of(function).active_lanes);
    Value* const entering = builder_.CreateICmpULT(builder_.sequence(builder_.getInt32(0), 1), active);
    for (const Linearization::Step& step : line_.steps()) {
      places_.push_back({builder_.new_block(), variable(entering->getType())});
      builder_.CreateStore(Constant::getNullValue(entering->getType()), places_.back().waiting);
      if (!step.block) continue;
      for (const PHINode& phi : step.block->phis()) phis_[&phi] = variables_for(phi);
    }
    builder_.CreateStore(entering, places_.front().waiting);
    BranchInst* const start = builder_.CreateBr(places_.front().block);

    for (Position position = 0; position != line_.end(); ++position) emit_step(position);
    builder_.SetInsertPoint(places_.back().block);
    builder_.CreateRet(builder_.getInt32(0));

    // The first step holds the function's variables, which must be in its entry block.
    for (Instruction& instruction : make_early_inc_range(*places_.front().block)) {
      if (isa<AllocaInst>(instruction)) instruction.moveBefore(start->getIterator());
    }
  }

  /// The scalar blocks must be gone.
  void promote_variables() {
    DominatorTree dominators(widening_.work_item);
    PromoteMemToReg(variables_, dominators);
  }

 private:
  using Position = Linearization::Position;

  struct Place {
    BasicBlock* block;
    /// The lanes that have come to this step, and have not run it yet.
    AllocaInst* waiting;
    Value* mask = nullptr;
  };
  /// The forms in which a phi is kept; the others are null.
  struct PhiVariables {
    AllocaInst* vector = nullptr;
    AllocaInst* base = nullptr;
    AllocaInst* guard = nullptr;
  };

  AllocaInst* variable(Type* type) { return variables_.emplace_back(builder_.temporary(type)); }

  PhiVariables variables_for(const PHINode& phi) {
    const std::optional<Stride> stride = widening_.strides.of(&phi);
    PhiVariables kept;
    if (!stride || !stride->is_certain) kept.vector = variable(builder_.wide(phi.getType()));
    if (stride && stride->rule == Stride::Rule::linear) {
      kept.base = variable(phi.getType());
      if (!stride->is_certain) kept.guard = variable(builder_.getInt1Ty());
    }
    return kept;
  }

  /// Leaves `fresh` behind, so that no stale value is carried round a loop.
  Value* take(AllocaInst* variable, Constant* fresh = nullptr) {
    Type* const type = variable->getAllocatedType();
    Value* const value = builder_.CreateLoad(type, variable);
    builder_.CreateStore(fresh ? fresh : PoisonValue::get(type), variable);
    return value;
  }

  void emit_step(Position position) {
    const Linearization::Step& step = line_.steps()[position];
    Place& place = places_[position];
    builder_.SetInsertPoint(place.block);
    Value* const arrived = take(place.waiting, Constant::getNullValue(place.waiting->getAllocatedType()));
    widening_.mask = place.mask = step.same_lanes_as ? places_[*step.same_lanes_as].mask : arrived;
    if (step.block) take_phis(*step.block);
    if (step.skips_to) {
      BasicBlock* const body = builder_.new_block();
      builder_.CreateCondBr(builder_.any(place.mask), body, places_[*step.skips_to].block);
      builder_.SetInsertPoint(body);
    }

    if (step.repeats) {
      builder_.CreateStore(place.mask, places_[*step.repeats].waiting);
      builder_.CreateBr(places_[*step.repeats].block);
      return;
    }
    for (Instruction& instruction : *step.block) {
      if (instruction.isTerminator()) {
        leave(position, instruction);
      } else if (!isa<PHINode>(instruction)) {
        widening_.widen(instruction);
      } else if (const auto stride = widening_.strides.of(&instruction);
                 stride && !phis_[&instruction].base) {
        widening_.define(instruction, derive_base(widening_, instruction, *stride));
      }
    }
  }

  void take_phis(const BasicBlock& block) {
    for (const PHINode& phi : block.phis()) {
      const PhiVariables& kept = phis_[&phi];
      if (kept.vector) widening_.define(phi, take(kept.vector));
      if (kept.base)
        widening_.define(phi, Base{take(kept.base), kept.guard ? take(kept.guard) : builder_.getTrue()});
    }
  }

  void leave(Position position, Instruction& terminator) {
    builder_.SetCurrentDebugLocation(terminator.getDebugLoc());
    const auto go_on = [&](Position target) {
      builder_.CreateBr(places_[line_.next_after(position, target)].block);
    };
    if (isa<ReturnInst>(terminator)) return go_on(line_.end());
    const auto* branch = dyn_cast<BranchInst>(&terminator);
    if (!branch) return static_cast<void>(builder_.CreateUnreachable());

    const auto send = [&](unsigned successor, Value* lanes) {
      return send_lanes(*branch->getParent(), *branch->getSuccessor(successor), lanes);
    };
    Value* const mask = widening_.mask;
    if (branch->isUnconditional()) return go_on(send(0, mask));
    if (widening_.divergence.diverges(*branch->getParent())) {
      Value* const condition = widening_.vector(branch->getCondition());
      const Position first = send(0, builder_.both(mask, condition));
      return go_on(std::min(first, send(1, builder_.both(mask, builder_.CreateNot(condition)))));
    }
    const std::array sides{builder_.new_block(), builder_.new_block()};
    builder_.CreateCondBr(widening_.scalar(branch->getCondition()), sides[0], sides[1],
                          branch->getMetadata(LLVMContext::MD_prof));
    for (const unsigned side : {0, 1}) {
      builder_.SetInsertPoint(sides[side]);
      go_on(send(side, mask));
    }
  }

  /// Returns where the lanes wait.
  Position send_lanes(const BasicBlock& from, const BasicBlock& to, Value* lanes) {
    const Position target = line_.target_of(from, to);
    const bool is_join = line_.steps()[target].is_join;
    const auto load = [&](AllocaInst* variable) {
      return builder_.CreateLoad(variable->getAllocatedType(), variable);
    };
    AllocaInst* const waiting = places_[target].waiting;
    builder_.CreateStore(is_join ? builder_.CreateOr(load(waiting), lanes) : lanes, waiting);

    for (const PHINode& phi : to.phis()) {
      Value* const incoming = phi.getIncomingValueForBlock(&from);
      const PhiVariables& kept = phis_[&phi];
      if (kept.vector) {
        Value* const own = widening_.vector(incoming);
        builder_.CreateStore(is_join ? builder_.blend(lanes, own, load(kept.vector)) : own, kept.vector);
      }
      if (kept.base) builder_.CreateStore(widening_.base(incoming).value, kept.base);
      if (kept.guard) builder_.CreateStore(widening_.base(incoming).guard, kept.guard);
    }
    return target;
  }

  Widening& widening_;
  VectorBuilder& builder_;
  const Linearization& line_;
  std::vector<Place> places_;
  DenseMap<const Instruction*, PhiVariables> phis_;
  std::vector<AllocaInst*> variables_;
};

}  // namespace

Divergence divergence_of_lanes(Function& work_item) {
  const WorkItem parameters = WorkItem::parameters_of(work_item);
  return {work_item, [&](const Value& value) {
            if (const auto* instruction = dyn_cast<Instruction>(&value))
              return has_effect_for_each(*instruction);
            return is_contained({parameters.local_id[0], parameters.global_id[0], parameters.lane}, &value);
          }};
}

void vectorize(Function& work_item, const VectorUnit& unit, unsigned lanes) {
  const Divergence divergence = divergence_of_lanes(work_item);
  Widening widening(work_item, divergence, unit, lanes);
  ControlFlow control_flow(widening);
  control_flow.emit();
  // Nothing leads to the scalar blocks any more.
  removeUnreachableBlocks(work_item);
  control_flow.promote_variables();
}

}  // namespace sluice::compiler::vectorizer
