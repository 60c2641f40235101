// The contract suite's kernels. kernels.cu has the same ones, but for images.

typedef struct {
  char scale;
  long offset;
} Line;

kernel void add(global int* values, int amount) { values[get_global_id(0)] += amount; }

kernel void apply(global long* values, Line line) {
  values[get_global_id(0)] = line.scale * (long)get_global_id(0) + line.offset;
}

kernel void count_visits(global int* visits) {
  visits[get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2))]++;
}

kernel void mirror_groups(global int* values, local char* signs, local int* tile) {
  const size_t item = get_local_id(0);
  const size_t opposite = get_local_size(0) - 1 - item;
  signs[item] = -1;
  tile[item] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = signs[opposite] * tile[opposite];
}

kernel void add_at_address(ulong address, int amount) { ((global int*)address)[get_global_id(0)] += amount; }

kernel void is_null(global int* answer, global int* pointer) { *answer = pointer == 0; }

kernel void churn(global uint* value, int rounds) {
  uint state = *value;
  for (int round = 0; round < rounds; ++round) state = (state ^ (state >> 7)) * 2654435761U;
  *value = state;
}

kernel void shift_left(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, sampler, (float2)(at.x + 1.5F, at.y + 0.5F)));
}
