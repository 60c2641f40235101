// <cstring>, what std::char_traits calls of <cwchar>, and <cctype> in the "C" locale.

namespace text {

using byte = unsigned char;
constexpr size_t unlimited = ~size_t{0};

template <typename T>
size_t length(const T* text, size_t limit = unlimited) {
  size_t count = 0;
  while (count < limit && text[count] != 0) ++count;
  return count;
}

template <typename T>
T* find(const T* items, T item, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (items[i] == item) return const_cast<T*>(items + i);
  }
  return nullptr;
}

enum class End { count, null };

template <End Until, typename T>
int compare(const T* a, const T* b, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (a[i] != b[i]) return sizeof(T) == 1 ? a[i] - b[i] : a[i] < b[i] ? -1 : 1;
    if (Until == End::null && a[i] == 0) break;
  }
  return 0;
}

/// How many characters at the start are in the set, or are not.
inline size_t span(const char* text, const char* set, bool inside) {
  size_t count = 0;
  while (text[count] != 0 && (find(set, text[count], length(set)) != nullptr) == inside) ++count;
  return count;
}

}  // namespace text

C_FUNCTION(void*, memcpy, void* to, const void* from, size_t size) { return __builtin_memcpy(to, from, size); }
C_FUNCTION(void*, memmove, void* to, const void* from, size_t size) { return __builtin_memmove(to, from, size); }
C_FUNCTION(void*, memset, void* to, int value, size_t size) { return __builtin_memset(to, value, size); }
C_FUNCTION(void*, memchr, const void* bytes, int value, size_t size) {
  return text::find((const text::byte*)bytes, (text::byte)value, size);
}
C_FUNCTION(int, memcmp, const void* a, const void* b, size_t size) {
  return text::compare<text::End::count>((const text::byte*)a, (const text::byte*)b, size);
}
C_FUNCTION(int, bcmp, const void* a, const void* b, size_t size) { return memcmp(a, b, size); }

C_FUNCTION(size_t, strlen, const char* s) { return text::length(s); }
C_FUNCTION(size_t, strnlen, const char* s, size_t limit) { return text::length(s, limit); }
C_FUNCTION(int, strncmp, const char* a, const char* b, size_t limit) {
  return text::compare<text::End::null>((const text::byte*)a, (const text::byte*)b, limit);
}
C_FUNCTION(int, strcmp, const char* a, const char* b) { return strncmp(a, b, text::unlimited); }
C_FUNCTION(char*, strcpy, char* to, const char* from) { return (char*)memcpy(to, from, strlen(from) + 1); }
C_FUNCTION(int, strcoll, const char* a, const char* b) { return strcmp(a, b); }
C_FUNCTION(size_t, strxfrm, char* to, const char* from, size_t size) {
  if (strlen(from) < size) strcpy(to, from);
  return strlen(from);
}
C_FUNCTION(char*, strncpy, char* to, const char* from, size_t size) {
  const size_t length = strnlen(from, size);
  memset(to + length, 0, size - length);
  return (char*)memcpy(to, from, length);
}
C_FUNCTION(char*, strncat, char* to, const char* from, size_t limit) {
  const size_t length = strnlen(from, limit);
  ((char*)memcpy(to + strlen(to), from, length))[length] = 0;
  return to;
}
C_FUNCTION(char*, strcat, char* to, const char* from) { return strncat(to, from, text::unlimited); }
C_FUNCTION(char*, strchr, const char* s, int c) { return text::find(s, (char)c, strlen(s) + 1); }
C_FUNCTION(char*, strrchr, const char* s, int c) {
  for (size_t i = strlen(s) + 1; i-- != 0;) {
    if (s[i] == (char)c) return const_cast<char*>(s + i);
  }
  return nullptr;
}
C_FUNCTION(size_t, strspn, const char* s, const char* set) { return text::span(s, set, true); }
C_FUNCTION(size_t, strcspn, const char* s, const char* set) { return text::span(s, set, false); }
C_FUNCTION(char*, strpbrk, const char* s, const char* set) {
  s += strcspn(s, set);
  return *s != 0 ? const_cast<char*>(s) : nullptr;
}
C_FUNCTION(char*, strstr, const char* s, const char* part) {
  for (const size_t length = strlen(part); strncmp(s, part, length) != 0; ++s) {
    if (*s == 0) return nullptr;
  }
  return const_cast<char*>(s);
}

C_FUNCTION(size_t, wcslen, const wchar_t* s) { return text::length(s); }
C_FUNCTION(wchar_t*, wmemchr, const wchar_t* s, wchar_t c, size_t count) { return text::find(s, c, count); }
C_FUNCTION(int, wmemcmp, const wchar_t* a, const wchar_t* b, size_t count) {
  return text::compare<text::End::count>(a, b, count);
}
C_FUNCTION(wchar_t*, wmemmove, wchar_t* to, const wchar_t* from, size_t count) {
  return (wchar_t*)memmove(to, from, count * sizeof(wchar_t));
}
C_FUNCTION(wchar_t*, wmemcpy, wchar_t* to, const wchar_t* from, size_t count) { return wmemmove(to, from, count); }
C_FUNCTION(wchar_t*, wmemset, wchar_t* to, wchar_t c, size_t count) {
  while (count != 0) to[--count] = c;
  return to;
}

C_FUNCTION(int, isdigit, int c) { return c >= '0' && c <= '9'; }
C_FUNCTION(int, islower, int c) { return c >= 'a' && c <= 'z'; }
C_FUNCTION(int, isupper, int c) { return c >= 'A' && c <= 'Z'; }
C_FUNCTION(int, tolower, int c) { return isupper(c) ? c - 'A' + 'a' : c; }
C_FUNCTION(int, toupper, int c) { return islower(c) ? c - 'a' + 'A' : c; }
C_FUNCTION(int, isalpha, int c) { return islower(c) || isupper(c); }
C_FUNCTION(int, isalnum, int c) { return isalpha(c) || isdigit(c); }
C_FUNCTION(int, isxdigit, int c) { return isdigit(c) || (tolower(c) >= 'a' && tolower(c) <= 'f'); }
C_FUNCTION(int, isblank, int c) { return c == ' ' || c == '\t'; }
C_FUNCTION(int, isspace, int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
C_FUNCTION(int, iscntrl, int c) { return (c >= 0 && c < ' ') || c == 127; }
C_FUNCTION(int, isprint, int c) { return c >= ' ' && c <= '~'; }
C_FUNCTION(int, isgraph, int c) { return isprint(c) && c != ' '; }
C_FUNCTION(int, ispunct, int c) { return isgraph(c) && !isalnum(c); }
