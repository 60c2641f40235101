// The kernel of targets.hpp, for devices that take only SPIR-V.
kernel void blend(global uint* to, global const uint* from, uint to_first, uint from_first, uint keep, uint salt) {
  const uint at = (uint)get_global_id(1) * 128u + (uint)get_global_id(0);
  to[to_first + at] = (keep ? to[to_first + at] * keep : 0u) + from[from_first + at] + salt;
}
