#pragma once

/// Declares an information descriptor. `Object::get_info` calls its `query`, which the library defines; so a
/// descriptor of another class does not compile.
#define SLUICE_INFO_DESCRIPTOR(Object, descriptor, ...) \
  struct descriptor {                                   \
    using return_type = __VA_ARGS__;                    \
    static return_type query(const Object& subject);    \
  }
