// The coefficients are minimax fits for the least relative error, lowest power first.

#include "tools/compiler/passes/vectorizer/inline_math.hpp"

#include <initializer_list>
#include <numbers>

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

class Formulas {
 public:
  Formulas(IRBuilderBase& builder, Type* floats)
      : b_(builder), floats_(floats), words_(floats->getWithNewType(builder.getInt32Ty())) {}

  Approximation exp(Value* x) {
    // Comparisons that are false for a NaN, so that it stays one.
    Value* const vanishes = b_.CreateFCmpOLT(x, real(-104));
    x = b_.CreateSelect(vanishes, real(0), b_.CreateSelect(b_.CreateFCmpOGT(x, real(89)), real(89), x));
    const auto [n, power] = nearest_integer(x, std::numbers::log2e_v<float>);
    Value* const fraction = exp_near_zero(fma(n, real(-ln2_low), fma(n, real(-ln2_high), x)));
    // In two steps, since neither the largest nor the subnormal results have a float for their power of two.
    Value* const half = b_.CreateAShr(b_.CreateShl(power, 16), 17);
    Value* const scaled = mul(mul(fraction, times_power_of_two(real(1), half)),
                              times_power_of_two(real(1), b_.CreateSub(power, half)));
    return {b_.CreateSelect(vanishes, real(0), scaled)};
  }

  Approximation log(Value* x) {
    const auto [k, f] = split_near_one(x);
    Value* const cubic = polynomial(f, {0.333339095F, -0.250013381F, 0.199630633F, -0.16577585F, 0.149147689F,
                                        -0.142674863F, 0.0870043039F});
    Value* const near_one = fma(mul(f, f), fma(f, cubic, real(-0.5)), f);
    return {fma(k, real(ln2_high), fma(k, real(ln2_low), near_one)), is_not_positive_and_normal(x)};
  }

  /// `exp(y * log(x))`, with the logarithm as the sum of two floats.
  Approximation pow(Value* x, Value* y) {
    const auto [k, f] = split_near_one(x);
    Value* const half = mul(f, real(-0.5));
    Value* const quadratic = fma(half, f, f);
    Value* const cubic =
        polynomial(f, {0.333333135F, -0.250000089F, 0.200021192F, -0.166679963F, 0.142195523F, -0.124055892F,
                       0.118881628F, -0.116756514F, 0.0674663857F});
    Value* const high = fma(k, real(ln2_high), quadratic);
    Value* const roundings =
        add(fma(half, f, sub(f, quadratic)), add(fma(k, real(ln2_high), b_.CreateFNeg(high)), quadratic));
    Value* const low = fma(mul(mul(f, f), f), cubic, fma(k, real(ln2_low), roundings));

    Value* const product = mul(y, high);
    Value* const rest = fma(y, low, fma(y, high, b_.CreateFNeg(product)));
    Value* const exponent = add(product, rest);
    const auto [n, power] = nearest_integer(exponent, std::numbers::log2e_v<float>);
    Value* const fraction =
        exp_near_zero(add(fma(n, real(-ln2_high), product), fma(n, real(-ln2_low), rest)));
    return {times_power_of_two(fraction, power),
            b_.CreateOr({is_not_positive_and_normal(x), is_beyond(y, 32), is_beyond(exponent, 86)})};
  }

  Approximation erf(Value* x) {
    Value* const square = mul(x, x);
    Value* const ratio = b_.CreateFDiv(
        polynomial(square, {1.12837911F, 0.190406695F, 0.0527487583F, 0.00376562821F, 0.000284883252F,
                            2.05008905e-06F}),
        polynomial(square, {1, 0.502076268F, 0.114109211F, 0.014969239F, 0.00116253865F, 3.80917591e-05F}));
    Value* const value = mul(x, ratio);
    Value* const is_one = b_.CreateOr(b_.CreateFCmpOGT(square, real(3.92F * 3.92F)),
                                      b_.CreateFCmpOGT(magnitude(value), real(1)));
    return {b_.CreateSelect(is_one, b_.CreateCopySign(real(1), x), value)};
  }

  Approximation sin(Value* x) {
    // Of the magnitude, which keeps the sign of a zero.
    const auto [n, half_turns] = nearest_integer(magnitude(x), std::numbers::inv_pi_v<float>);
    Value* const sign = b_.CreateXor(b_.CreateShl(half_turns, 31), b_.CreateAnd(bits_of(x), 1U << 31));
    return {sine_after(magnitude(x), n, sign), is_beyond(x, largest_angle)};
  }

  Approximation cos(Value* x) {
    const auto [n, half_turns] = nearest_integer(fma(x, real(std::numbers::inv_pi_v<float>), real(0.5)), 1);
    return {sine_after(x, sub(n, real(0.5)), b_.CreateShl(half_turns, 31)), is_beyond(x, largest_angle)};
  }

 private:
  static constexpr float ln2_high = 0x1.62e43p-1F;
  static constexpr float ln2_low = -0x1.05c61p-29F;
  static constexpr float largest_angle = 10'000;

  Value* real(float value) const { return ConstantFP::get(floats_, value); }
  Value* bits_of(Value* x) { return b_.CreateBitCast(x, words_); }
  Value* add(Value* x, Value* y) { return b_.CreateFAdd(x, y); }
  Value* sub(Value* x, Value* y) { return b_.CreateFSub(x, y); }
  Value* mul(Value* x, Value* y) { return b_.CreateFMul(x, y); }
  Value* fma(Value* x, Value* y, Value* z) { return b_.CreateFMA(x, y, z); }
  Value* magnitude(Value* x) { return b_.CreateUnaryIntrinsic(Intrinsic::fabs, x); }
  /// Also true for a NaN.
  Value* is_beyond(Value* x, float limit) { return b_.CreateFCmpUGT(magnitude(x), real(limit)); }

  Value* is_not_positive_and_normal(Value* x) {
    return b_.CreateICmpUGE(b_.CreateSub(bits_of(x), ConstantInt::get(words_, 0x0080'0000)),
                            ConstantInt::get(words_, 0x7f00'0000));
  }

  Value* polynomial(Value* x, std::initializer_list<float> coefficients) {
    Value* sum = nullptr;
    for (const float coefficient : reverse(coefficients))
      sum = sum ? fma(sum, x, real(coefficient)) : real(coefficient);
    return sum;
  }

  /// Of `x * factor`: as a float, and as a word whose low 22 bits hold it.
  std::pair<Value*, Value*> nearest_integer(Value* x, float factor) {
    Value* const without_fraction = real(0x1.8p23F);
    Value* const shifted = fma(x, real(factor), without_fraction);
    return {sub(shifted, without_fraction), bits_of(shifted)};
  }

  /// The result must be a normal number. Only the low 9 bits of `power` count.
  Value* times_power_of_two(Value* x, Value* power) {
    return b_.CreateBitCast(b_.CreateAdd(bits_of(x), b_.CreateShl(power, 23)), floats_);
  }

  /// `k` and `f`, where `x` is `2^k * (1 + f)` and `1 + f` lies between the square roots of a half and two.
  std::pair<Value*, Value*> split_near_one(Value* x) {
    Value* const k =
        b_.CreateAShr(b_.CreateSub(bits_of(x), bits_of(real(std::numbers::sqrt2_v<float> / 2))), 23);
    return {b_.CreateSIToFP(k, floats_), sub(times_power_of_two(x, b_.CreateNeg(k)), real(1))};
  }

  /// Within half of `log(2)`.
  Value* exp_near_zero(Value* x) {
    return polynomial(x, {1, 1, 0.49999994F, 0.166665196F, 0.0416683964F, 0.00836879667F, 0.00138144335F});
  }

  /// `sin(x - n * pi)` with its sign bit flipped by `sign`, where the difference is within half of pi.
  Value* sine_after(Value* x, Value* n, Value* sign) {
    for (const float part_of_pi : {0x1.921fb6p+1F, -0x1.777a5cp-24F, -0x1.ee59dap-49F})
      x = fma(n, real(-part_of_pi), x);
    Value* const square = mul(x, x);
    Value* const cubic =
        polynomial(square, {-0.166666597F, 0.00833306182F, -0.000198092603F, 2.6049795e-06F});
    Value* const sine = fma(mul(square, cubic), x, x);
    // Rounding may pass 1, which `asin` and `sqrt(1 - x * x)` would not forgive.
    Value* const bounded =
        b_.CreateSelect(b_.CreateFCmpOGT(magnitude(sine), real(1)), b_.CreateCopySign(real(1), sine), sine);
    return b_.CreateBitCast(b_.CreateXor(bits_of(bounded), sign), floats_);
  }

  IRBuilderBase& b_;
  Type* floats_;
  Type* words_;
};

}  // namespace

std::optional<Approximation> inline_math(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments) {
  Formulas formulas(builder, arguments[0]->getType());
  if (name == "exp") return formulas.exp(arguments[0]);
  if (name == "log") return formulas.log(arguments[0]);
  if (name == "pow") return formulas.pow(arguments[0], arguments[1]);
  if (name == "erf") return formulas.erf(arguments[0]);
  if (name == "sin") return formulas.sin(arguments[0]);
  if (name == "cos") return formulas.cos(arguments[0]);
  return std::nullopt;
}

}  // namespace sluice::compiler::vectorizer
