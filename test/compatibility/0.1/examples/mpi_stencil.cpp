// Jacobi iteration over MPI ranks, each with a band of rows on a device of its own.
//
//   mpirun -n 4 mpi-stencil
//
// A host task exchanges the halos while a kernel computes the interior. Nothing waits inside the loop: the
// accessors order the exchange, the interior and the border. Rank 0 compares the result with a serial loop.

#include <mpi.h>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <utility>
#include <vector>

class Interior;
class Border;

namespace {

using std::size_t;
using Rows = sycl::buffer<float, 2>;

constexpr size_t height = 510, width = 384, steps = 30;

/// Only additions and an exact scaling, so every device gives the same bits.
template <class Row>
float relax(float above, const Row& row, size_t x, float below) {
  return ((above + below) + (row[(x + width - 1) % width] + row[(x + 1) % width])) * 0.25f;
}

/// The grid wraps around in both directions.
std::vector<float> initial_rows(size_t top, size_t count) {
  std::vector<float> values(count * width);
  for (size_t i = 0; i < values.size(); ++i) values[i] = float((top * width + i) * 7919 % 1009);
  return values;
}

std::vector<float> solve_serially() {
  std::vector<float> now = initial_rows(0, height), next(now.size());
  for (size_t step = 0; step < steps; ++step, now.swap(next))
    for (size_t y = 0; y < height; ++y)
      for (size_t x = 0; x < width; ++x)
        next[y * width + x] = relax(now[(y + height - 1) % height * width + x], &now[y * width], x,
                                    now[(y + 1) % height * width + x]);
  return now;
}

/// The ranks on one machine take its GPUs in turn; without any, they use the default device.
sycl::device device_of_this_rank() {
  MPI_Comm machine{};
  int local_rank = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);

  const sycl::device preferred;
  if (!preferred.is_gpu()) return preferred;
  const std::vector<sycl::device> gpus = preferred.get_platform().get_devices(sycl::info::device_type::gpu);
  return gpus[size_t(local_rank) % gpus.size()];
}

/// Sends the band's first and last row (`edges`), and receives the rows above and below it (`halos`).
void exchange(sycl::queue& queue, Rows& edges, Rows& halos, int rank, int ranks) {
  queue.submit([&](sycl::handler& handler) {
    sycl::accessor out{edges, handler, sycl::read_only_host_task};
    sycl::accessor in{halos, handler, sycl::write_only_host_task, sycl::no_init};
    handler.host_task([=] {
      const int neighbours[] = {(rank + ranks - 1) % ranks, (rank + 1) % ranks};
      for (int side : {0, 1})
        MPI_Sendrecv(&out[side][0], width, MPI_FLOAT, neighbours[side], side, &in[1 - side][0], width,
                     MPI_FLOAT, neighbours[1 - side], side, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
  });
}

void compute(sycl::queue& queue, Rows& now, Rows& next, Rows& edges, Rows& halos) {
  const size_t rows = now.get_range()[0];
  queue.submit([&](sycl::handler& handler) {
    sycl::accessor from{now, handler, sycl::read_only};
    sycl::accessor to{next, handler, sycl::write_only, sycl::no_init};
    handler.parallel_for<Interior>(sycl::range<2>{rows - 2, width}, [=](sycl::id<2> cell) {
      const size_t y = cell[0] + 1, x = cell[1];
      to[y][x] = relax(from[y - 1][x], from[y], x, from[y + 1][x]);
    });
  });
  queue.submit([&](sycl::handler& handler) {
    sycl::accessor from{now, handler, sycl::read_only};
    sycl::accessor halo{halos, handler, sycl::read_only};
    sycl::accessor to{next, handler, sycl::write_only};
    sycl::accessor edge{edges, handler, sycl::write_only, sycl::no_init};
    handler.parallel_for<Border>(sycl::range<2>{2, width}, [=](sycl::id<2> cell) {
      const size_t side = cell[0], x = cell[1], y = side == 0 ? 0 : rows - 1,
                   inner = side == 0 ? 1 : rows - 2;
      edge[cell] = to[y][x] = relax(halo[cell], from[y], x, from[inner][x]);
    });
  });
}

std::vector<float> solve_band(size_t top, size_t rows, int rank, int ranks) {
  sycl::queue queue{device_of_this_rank()};
  std::printf("rank %d: rows %zu to %zu on %s\n", rank, top, top + rows - 1,
              queue.get_device().get_info<sycl::info::device::name>().c_str());

  const std::vector<float> band = initial_rows(top, rows);
  std::vector<float> first_and_last{band.begin(), band.begin() + width};
  first_and_last.insert(first_and_last.end(), band.end() - width, band.end());
  Rows now{band.data(), sycl::range<2>{rows, width}}, next{now.get_range()};
  Rows edges{first_and_last.data(), sycl::range<2>{2, width}}, halos{edges.get_range()};

  for (size_t step = 0; step < steps; ++step) {
    exchange(queue, edges, halos, rank, ranks);
    compute(queue, now, next, edges, halos);
    std::swap(now, next);
  }
  queue.wait_and_throw();
  const sycl::host_accessor result{now, sycl::read_only};
  return {result.begin(), result.end()};
}

bool solve(int rank, int ranks) {
  if (height / size_t(ranks) < 2) throw std::runtime_error{"too many ranks: each needs two rows"};
  std::vector<int> offsets, counts;
  for (size_t k = 0; k < size_t(ranks); ++k) {
    offsets.push_back(int(height * k / ranks * width));
    counts.push_back(int(height * (k + 1) / ranks * width) - offsets.back());
  }
  const std::vector<float> band = solve_band(offsets[rank] / width, counts[rank] / width, rank, ranks);

  std::vector<float> grid(height * width);
  MPI_Gatherv(band.data(), counts[rank], MPI_FLOAT, grid.data(), counts.data(), offsets.data(), MPI_FLOAT, 0,
              MPI_COMM_WORLD);
  if (rank != 0) return true;
  const bool right = grid == solve_serially();
  std::printf("%d rank%s: the result %s\n", ranks, ranks == 1 ? "" : "s",
              right ? "equals the serial one, bit for bit" : "is WRONG");
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  // Host tasks run on threads of the runtime's, but the exchanges never overlap.
  int threading = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    if (threading < MPI_THREAD_SERIALIZED) throw std::runtime_error{"this MPI lacks MPI_THREAD_SERIALIZED"};
    const bool right = solve(rank, ranks);
    MPI_Finalize();
    return right ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rank %d: %s\n", rank, error.what());
    return MPI_Abort(MPI_COMM_WORLD, 1);
  }
}
