kernel void add(global int* values, int amount) { values[get_global_id(0)] += amount; }

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void reverse(global int* values, local int* tile) {
  tile[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = tile[3 - get_local_id(0)];
}

typedef struct {
  char amount;
  global int* values;
} Closure;

kernel void call(Closure closure) { closure.values[get_global_id(0)] += closure.amount; }

kernel void shift(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagei(to, at, read_imagei(from, sampler, (float2)(at.x + 1.5f, at.y + 0.5f)));
}
