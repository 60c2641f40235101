#include "tools/compiler/targets/tbb/x86.hpp"

#include <fmt/core.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <array>

#include "tools/compiler/support/options.hpp"

namespace sluice::compiler {
namespace {

using vectorizer::Access;
using vectorizer::VectorFunction;

/// What glibc's libmvec has had since version 2.35, but for cbrt and exp10, which err by more than SYCL
/// allows.
constexpr std::string_view unary_in_libmvec =
    "acos acosh asin asinh atan atanh cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 sin "
    "sinh tan tanh";
constexpr std::string_view binary_in_libmvec = "atan2 hypot pow";

/// Those of the levels x86-64-v3 and x86-64-v4, which is what the runtime asks the processor for.
constexpr std::string_view avx2_features =
    "+sse3,+ssse3,+sse4.1,+sse4.2,+popcnt,+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe";
constexpr std::string_view avx512_features = "+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl,+fast-gather";

class X86Unit final : public vectorizer::VectorUnit {
 public:
  X86Unit(std::string_view name, unsigned bits, std::string features)
      : name_(name), bits_(bits), features_(std::move(features)) {}

  std::string_view name() const override { return name_; }
  unsigned bits() const override { return bits_; }

  void enable_in(llvm::Function& function) const override {
    if (features_.empty()) return;
    const llvm::StringRef given = function.getFnAttribute("target-features").getValueAsString();
    function.addFnAttr("target-features", given.empty() ? features_ : given.str() + "," + features_);
    // Without a frame pointer, LLVM spills registers across cache lines.
    function.addFnAttr("frame-pointer", "all");
    function.addFnAttr("min-legal-vector-width", std::to_string(bits_));
    function.addFnAttr("prefer-vector-width", std::to_string(bits_));
  }

  bool has(Access access, unsigned bytes) const override {
    switch (access) {
      case Access::masked_load:
      case Access::masked_store: return bits_ == 512 || (bits_ == 256 && bytes >= 4);
      case Access::gather: return bits_ >= 256 && bytes >= 4;
      case Access::scatter: return bits_ == 512 && bytes >= 4;
    }
    return false;
  }

  bool prefers_plain(Access access, unsigned bytes) const override {
    // AMD's processors without AVX-512 run masked stores and gathers from microcode.
    if (bits_ == 256) return access != Access::masked_load;
    return bits_ == 512 && !has(access, bytes);
  }

  bool has_fused_multiply_add() const override { return bits_ >= 256; }

  std::optional<VectorFunction> math(llvm::StringRef name, const llvm::Type& element,
                                     unsigned lanes) const override {
    const bool is_binary = matches(name, binary_in_libmvec);
    if ((!element.isFloatTy() && !element.isDoubleTy()) || (!is_binary && !matches(name, unary_in_libmvec)))
      return std::nullopt;
    const unsigned bits = std::min(bits_, lanes * element.getScalarSizeInBits());
    if (bits < 128) return std::nullopt;
    const unsigned count = bits / element.getScalarSizeInBits();
    // The names are those of the x86-64 vector function ABI.
    const char instruction_set = bits == 512 ? 'e' : bits == 256 ? 'd' : 'b';
    return VectorFunction{fmt::format("_ZGV{}N{}{}_{}{}", instruction_set, count, is_binary ? "vv" : "v",
                                      name.str(), element.isFloatTy() ? "f" : ""),
                          count};
  }

  llvm::Value* permute(llvm::IRBuilderBase& builder, llvm::Value* words,
                       llvm::Value* indices) const override {
    if (bits_ == 128) return nullptr;
    return builder.CreateIntrinsic(
        bits_ == 512 ? llvm::Intrinsic::x86_avx512_permvar_si_512 : llvm::Intrinsic::x86_avx2_permd,
        {words, indices});
  }

  llvm::Value* estimate_rsqrt(llvm::IRBuilderBase& builder, llvm::Value* floats) const override {
    if (bits_ != 512) return nullptr;
    return builder.CreateIntrinsic(llvm::Intrinsic::x86_avx512_rsqrt14_ps_512,
                                   {floats, floats, builder.getInt16(0xffff)});
  }

 private:
  std::string_view name_;
  unsigned bits_;
  std::string features_;
};

}  // namespace

std::span<const vectorizer::VectorUnit* const> x86_vector_units() {
  static const X86Unit avx512("avx512", 512, fmt::format("{},{}", avx2_features, avx512_features));
  static const X86Unit avx2("avx2", 256, fmt::format("{},+fast-gather", avx2_features));
  static const X86Unit sse2("sse2", 128, "");
  static const std::array<const vectorizer::VectorUnit*, 3> units{&avx512, &avx2, &sse2};
  return units;
}

}  // namespace sluice::compiler
