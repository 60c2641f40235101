// The contract suite's kernels, as in kernels.cl.

struct Line {
  signed char scale;
  long long offset;
};

__device__ size_t global_x() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

extern "C" __global__ void add(int* values, int amount) { values[global_x()] += amount; }

__global__ void apply(long long* values, Line line) {
  values[global_x()] = line.scale * static_cast<long long>(global_x()) + line.offset;
}

__global__ void count_visits(int* visits) {
  const size_t y = blockIdx.y * blockDim.y + threadIdx.y;
  const size_t z = blockIdx.z * blockDim.z + threadIdx.z;
  visits[global_x() + size_t{gridDim.x} * blockDim.x * (y + size_t{gridDim.y} * blockDim.y * z)]++;
}

__global__ void mirror_groups(int* values, unsigned signs_offset, unsigned tile_offset) {
  extern __shared__ signed char local[];
  signed char* signs = local + signs_offset;
  int* tile = reinterpret_cast<int*>(local + tile_offset);
  const unsigned opposite = blockDim.x - 1 - threadIdx.x;
  signs[threadIdx.x] = -1;
  tile[threadIdx.x] = values[global_x()];
  __syncthreads();
  values[global_x()] = signs[opposite] * tile[opposite];
}

__global__ void add_at_address(size_t address, int amount) {
  reinterpret_cast<int*>(address)[global_x()] += amount;
}

__global__ void is_null(int* answer, int* pointer) { *answer = pointer == nullptr; }

__global__ void churn(unsigned* value, int rounds) {
  unsigned state = *value;
  for (int round = 0; round < rounds; ++round) state = (state ^ (state >> 7)) * 2654435761U;
  *value = state;
}
