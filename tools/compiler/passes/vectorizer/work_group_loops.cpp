#include "tools/compiler/passes/vectorizer/work_group_loops.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "tools/compiler/passes/vectorizer/builtins.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

class LoopEmitter {
 public:
  LoopEmitter(const WorkItemLoop& loop, const VectorCode& code)
      : loop_(loop),
        code_(code),
        caller_(*loop.call.getFunction()),
        builder_(&loop.call),
        frame_(code.regions.frame) {}

  void emit() {
    BasicBlock* const before = loop_.call.getParent();
    end_ = before->splitBasicBlock(&loop_.call);
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);

    extents_ = loop_.size;
    if (code_.layout == Layout::linear) {
      extents_ = {builder_.CreateNUWMul(builder_.CreateNUWMul(extents_[0], extents_[1]), extents_[2]),
                  builder_.getInt64(1), builder_.getInt64(1)};
    }
    vectors_in_row_ = vectors_before(builder_.CreateNUWAdd(extents_[0], builder_.getInt64(code_.lanes - 1)));
    local_memory_ = load_local_memory(builder_);
    if (code_.regions.are_in_step) {
      emit_in_step();
    } else {
      emit_out_of_step();
    }

    loop_.call.eraseFromParent();
    for (CallInst* call : calls_) {
      InlineFunctionInfo information;
      [[maybe_unused]] const InlineResult result = InlineFunction(*call, information);
      assert(result.isSuccess());
    }
  }

 private:
  using Visitor = function_ref<void(WorkItem arguments)>;

  BasicBlock* new_block() { return BasicBlock::Create(caller_.getContext(), "", &caller_, end_); }
  Value* vectors_before(Value* x) { return builder_.CreateLShr(x, Log2_32(code_.lanes)); }

  AllocaInst* variable(Type* type, Align alignment) {
    AllocaInst* const made =
        IRBuilder<>(&caller_.getEntryBlock(), caller_.getEntryBlock().begin()).CreateAlloca(type);
    made->setAlignment(alignment);
    return made;
  }

  void reserve_frames() {
    frames_ = PoisonValue::get(builder_.getPtrTy());
    if (frame_.bytes == 0) return;
    // An odd number of cache lines apart, the frames use all the sets of a cache.
    if (frame_.padded_bytes() % 128 == 0) frame_.bytes = frame_.padded_bytes() + 64;
    // sycl::detail::work_group_frames, in <sycl/detail/host_execution.hpp>.
    FunctionCallee reserve =
        caller_.getParent()->getOrInsertFunction("_ZN4sycl6detail17work_group_framesEmm", builder_.getPtrTy(),
                                                 builder_.getInt64Ty(), builder_.getInt64Ty());
    cast<Function>(reserve.getCallee())->setOnlyAccessesInaccessibleMemory();
    cast<Function>(reserve.getCallee())->setReturnDoesNotAlias();
    Value* const vectors = builder_.CreateMul(builder_.CreateMul(vectors_in_row_, extents_[1]), extents_[2]);
    frames_ =
        builder_.CreateCall(reserve, {builder_.CreateMul(vectors, builder_.getInt64(frame_.padded_bytes())),
                                      builder_.getInt64(frame_.alignment.value())});
  }

  void only_if(Value* condition, function_ref<void()> body) {
    BasicBlock* const then = new_block();
    BasicBlock* const after = new_block();
    builder_.CreateCondBr(condition, then, after);
    builder_.SetInsertPoint(then);
    body();
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
  }

  /// `end` is not zero.
  void count_to(Value* end, unsigned step, function_ref<void(Value*)> body) {
    if (end == builder_.getInt64(1)) return body(builder_.getInt64(0));
    BasicBlock* const header = new_block();
    BasicBlock* const before = builder_.CreateBr(header)->getParent();
    builder_.SetInsertPoint(header);
    PHINode* const index = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    index->addIncoming(builder_.getInt64(0), before);
    body(index);
    Value* const next = builder_.CreateAdd(index, builder_.getInt64(step), "", true, true);
    index->addIncoming(next, builder_.GetInsertBlock());
    BasicBlock* const after = new_block();
    BranchInst* const latch = builder_.CreateCondBr(builder_.CreateICmpULT(next, end), header, after);
    if (!code_.leaves_loops_to_llvm) latch->setMetadata(LLVMContext::MD_loop, finished_loop());
    builder_.SetInsertPoint(after);
  }

  /// Keeps LLVM from unrolling a loop, or vectorizing it again.
  MDNode* finished_loop() {
    LLVMContext& context = caller_.getContext();
    MDNode* const identity = MDNode::getDistinct(
        context, {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.disable_nonforced"))});
    identity->replaceOperandWith(0, identity);
    return identity;
  }

  WorkItem arguments_at(const Axes& at, Value* active_lanes) {
    Value* const row = builder_.CreateAdd(builder_.CreateMul(at[2], extents_[1]), at[1]);
    Value* const vector = builder_.CreateAdd(builder_.CreateMul(row, vectors_in_row_), vectors_before(at[0]));
    Value* const frame =
        builder_.CreateGEP(ArrayType::get(builder_.getInt8Ty(), frame_.padded_bytes()), frames_, vector);
    Axes global;
    for (unsigned axis = 0; axis != 3; ++axis)
      global[axis] = builder_.CreateAdd(loop_.origin[axis], at[axis]);
    Value* const zero = builder_.getInt32(0);
    Value* const none = Constant::getNullValue(builder_.getPtrTy());
    return {loop_.kernel,
            loop_.context,
            local_memory_,
            loop_.size,
            at,
            global,
            zero,
            builder_.CreateTrunc(active_lanes, builder_.getInt32Ty()),
            none,
            zero,
            frame_.bytes != 0 ? frame : none,
            none,
            none};
  }

  void for_each_vector(Visitor visit) {
    Value* const lanes = builder_.getInt64(code_.lanes);
    const bool peels = code_.regions.are_in_step && is_worth_copying(code_.function);
    const auto visit_row = [&](Value* y, Value* z) {
      const auto visit_full = [&](Value* x) { visit(arguments_at({x, y, z}, lanes)); };
      const auto visit_any = [&](Value* x) {
        Value* const left = builder_.CreateNUWSub(extents_[0], x);
        visit(arguments_at({x, y, z}, builder_.CreateBinaryIntrinsic(Intrinsic::umin, left, lanes)));
      };
      if (code_.lanes == 1) return count_to(extents_[0], 1, visit_full);
      if (code_.behind_guards != nullptr) {
        return count_to(extents_[0], code_.lanes,
                        [&](Value* x) { only_if(try_behind_guards({x, y, z}), [&] { visit_any(x); }); });
      }
      if (!peels) return count_to(extents_[0], code_.lanes, visit_any);
      Value* const full = builder_.CreateAnd(extents_[0], ~std::uint64_t{code_.lanes - 1});
      only_if(builder_.CreateIsNotNull(full), [&] { count_to(full, code_.lanes, visit_full); });
      only_if(builder_.CreateICmpNE(full, extents_[0]), [&] { visit_any(full); });
    };
    count_to(extents_[2], 1, [&](Value* z) { count_to(extents_[1], 1, [&](Value* y) { visit_row(y, z); }); });
  }

  /// Returns whether the vector is still to be run.
  Value* try_behind_guards(const Axes& at) {
    Value* const lanes = builder_.getInt64(code_.lanes);
    WorkItem arguments = arguments_at(at, lanes);
    arguments.turned_away = variable(builder_.getInt8Ty(), Align(1));
    Value* const is_full = builder_.CreateICmpUGE(builder_.CreateNUWSub(extents_[0], at[0]), lanes);
    builder_.CreateStore(builder_.CreateZExt(builder_.CreateNot(is_full), builder_.getInt8Ty()),
                         arguments.turned_away);
    only_if(is_full,
            [&] { calls_.push_back(builder_.CreateCall(code_.behind_guards, arguments.as_arguments())); });
    return builder_.CreateIsNotNull(builder_.CreateLoad(builder_.getInt8Ty(), arguments.turned_away));
  }

  Value* call(const WorkItem& arguments) {
    return calls_.emplace_back(builder_.CreateCall(&code_.function, arguments.as_arguments()));
  }

  /// The last vector says where all go next.
  void emit_in_step() {
    reserve_frames();
    const Record& shared = code_.regions.shared;
    Type* const record = ArrayType::get(builder_.getInt8Ty(), shared.bytes);
    AllocaInst* const before = variable(record, shared.alignment);
    AllocaInst* const after = variable(record, shared.alignment);
    AllocaInst* const next = variable(builder_.getInt32Ty(), Align(4));

    std::vector<BasicBlock*> starts(code_.regions.count);
    for (BasicBlock*& start : starts) start = new_block();
    builder_.CreateBr(starts.front());
    for (unsigned region = 0; region != starts.size(); ++region) {
      builder_.SetInsertPoint(starts[region]);
      for_each_vector([&](WorkItem arguments) {
        arguments.region = builder_.getInt32(region);
        arguments.shared_before = before;
        arguments.shared_after = after;
        builder_.CreateStore(call(arguments), next);
      });
      builder_.CreateMemCpy(before, shared.alignment, after, shared.alignment, shared.bytes);
      SwitchInst* const onward =
          builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), next), end_);
      for (const unsigned following : regions_after(region))
        onward->addCase(builder_.getInt32(following), starts[following]);
    }
  }

  std::vector<unsigned> regions_after(unsigned region) {
    if (code_.regions.count == 1) return {};
    auto& dispatch = *cast<SwitchInst>(code_.function.getEntryBlock().getTerminator());
    std::vector<unsigned> following;
    for (BasicBlock* block :
         depth_first(dispatch.findCaseValue(builder_.getInt32(region))->getCaseSuccessor())) {
      const auto* end = dyn_cast<ReturnInst>(block->getTerminator());
      if (const auto next = end ? cast<ConstantInt>(end->getReturnValue())->getZExtValue() : 0)
        following.push_back(next);
    }
    return following;
  }

  /// Each vector has its next region in its frame, and all take turns until none has one.
  void emit_out_of_step() {
    Type* const word = builder_.getInt32Ty();
    const std::uint64_t offset = frame_.add(4, Align(4));
    reserve_frames();
    AllocaInst* const unfinished = variable(word, Align(4));
    BasicBlock* const round = new_block();
    BasicBlock* const before = builder_.CreateBr(round)->getParent();
    builder_.SetInsertPoint(round);
    PHINode* const is_first = builder_.CreatePHI(builder_.getInt1Ty(), 2);
    is_first->addIncoming(builder_.getTrue(), before);
    builder_.CreateStore(builder_.getInt32(0), unfinished);
    for_each_vector([&](WorkItem arguments) {
      Value* const state = builder_.CreateInBoundsPtrAdd(arguments.frame, builder_.getInt64(offset));
      arguments.region =
          builder_.CreateSelect(is_first, builder_.getInt32(0), builder_.CreateLoad(word, state));
      only_if(builder_.CreateOr(is_first, builder_.CreateIsNotNull(arguments.region)), [&] {
        Value* const next = call(arguments);
        builder_.CreateStore(next, state);
        builder_.CreateStore(builder_.CreateOr(builder_.CreateLoad(word, unfinished), next), unfinished);
      });
    });
    is_first->addIncoming(builder_.getFalse(), builder_.GetInsertBlock());
    builder_.CreateCondBr(builder_.CreateIsNotNull(builder_.CreateLoad(word, unfinished)), round, end_);
  }

  const WorkItemLoop& loop_;
  const VectorCode& code_;
  Function& caller_;
  IRBuilder<> builder_;
  Record frame_;
  BasicBlock* end_ = nullptr;
  Axes extents_{};
  Value* vectors_in_row_ = nullptr;
  Value* local_memory_ = nullptr;
  Value* frames_ = nullptr;
  std::vector<CallInst*> calls_;
};

}  // namespace

bool is_worth_copying(const Function& work_item) {
  constexpr unsigned most_instructions = 1500;
  return work_item.getInstructionCount() <= most_instructions;
}

void emit_work_group_loops(const WorkItemLoop& loop, const VectorCode& code) {
  LoopEmitter(loop, code).emit();
}

}  // namespace sluice::compiler::vectorizer
