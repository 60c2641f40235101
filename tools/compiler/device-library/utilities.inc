// <cstdlib>, without what allocates or has state, and what std::hash calls.

template <typename T>
struct Division {
  T quotient, remainder;
};

#define OF_INTEGERS(T, prefix)                                     \
  C_FUNCTION(T, prefix##abs, T x) { return x < 0 ? -x : x; }       \
  C_FUNCTION(Division<T>, prefix##div, T x, T y) { return {x / y, x % y}; }
OF_INTEGERS(int, )
OF_INTEGERS(long, l)
OF_INTEGERS(long long, ll)
OF_INTEGERS(long, imax)

/// What the `strtol` family reads. There is no `errno`.
struct Numeral {
  Numeral(const char* text, char** end, int base) {
    const auto digit = [](char c) { return isdigit(c) ? c - '0' : isalpha(c) ? tolower(c) - 'a' + 10 : 36; };
    const char* at = text;
    while (isspace(*at)) ++at;
    is_negative = *at == '-';
    if (*at == '-' || *at == '+') ++at;
    if ((base == 0 || base == 16) && at[0] == '0' && tolower(at[1]) == 'x' && digit(at[2]) < 16) at += 2, base = 16;
    if (base == 0) base = *at == '0' ? 8 : 10;
    for (; digit(*at) < base; text = ++at) {
      overflows |= __builtin_mul_overflow(magnitude, (unsigned long)base, &magnitude);
      overflows |= __builtin_add_overflow(magnitude, (unsigned long)digit(*at), &magnitude);
    }
    if (end != nullptr) *end = const_cast<char*>(text);
  }

  unsigned long as_unsigned() const { return overflows ? ~0UL : is_negative ? -magnitude : magnitude; }
  long as_signed() const {
    const unsigned long limit = (unsigned long)__LONG_MAX__ + is_negative;
    return (long)(overflows || magnitude > limit ? limit : as_unsigned());
  }

  unsigned long magnitude = 0;
  bool is_negative = false;
  bool overflows = false;
};

#define READER(T, name, as) \
  C_FUNCTION(T, name, const char* text, char** end, int base) { return Numeral(text, end, base).as(); }
READER(long, strtol, as_signed)
READER(long long, strtoll, as_signed)
READER(unsigned long, strtoul, as_unsigned)
READER(unsigned long long, strtoull, as_unsigned)
C_FUNCTION(long, atol, const char* text) { return strtol(text, nullptr, 10); }
C_FUNCTION(long long, atoll, const char* text) { return atol(text); }
C_FUNCTION(int, atoi, const char* text) { return (int)atol(text); }

namespace std {

/// MurmurHash64A, which libstdc++ uses, so that a kernel finds what the host has hashed.
EXPORT size_t _Hash_bytes(const void* data, size_t size, size_t seed) {
  constexpr size_t multiplier = 0xc6a4a7935bd1e995;
  const auto folded = [](size_t word) { return word ^ word >> 47; };
  size_t hash = seed ^ size * multiplier;
  for (size_t start = 0; start < size; start += 8) {
    size_t word = 0;
    for (size_t i = 0; i < 8 && start + i < size; ++i) word |= size_t{((const text::byte*)data)[start + i]} << 8 * i;
    hash = (hash ^ (size - start >= 8 ? folded(word * multiplier) * multiplier : word)) * multiplier;
  }
  return folded(folded(hash) * multiplier);
}

}  // namespace std
