#include <cstring>

#include "memory.hpp"
#include "streams.hpp"

// The backend asks for the first version.
#undef cuMemPrefetchAsync

namespace cuda_test_driver {
namespace {

struct Extent {
  std::size_t row_bytes;
  std::size_t rows = 1;
  std::size_t slices = 1;
};

/// One end of a transfer.
struct Side {
  std::byte* row(std::size_t y, std::size_t z) const { return first + y * pitch + z * slice_pitch; }
  bool is_pageable() const { return !allocation && !array; }
  bool is_on_host() const { return allocation ? allocation->kind == Allocation::Kind::page_locked : !array; }

  std::byte* first = nullptr;
  std::size_t pitch = 0;
  std::size_t slice_pitch = 0;
  std::shared_ptr<Allocation> allocation = nullptr;
  std::shared_ptr<Array> array = nullptr;
};

Side side_at(CUdeviceptr address, const Extent& extent, std::size_t pitch = 0, std::size_t slice_rows = 0) {
  require(extent.rows == 1 || pitch >= extent.row_bytes, CUDA_ERROR_INVALID_VALUE);
  Side side{reinterpret_cast<std::byte*>(address), pitch, pitch * slice_rows, find_allocation(address)};
  if (!side.allocation) return side;
  side.first = side.allocation->storage + (address - side.allocation->address);
  forbid(side.row(extent.rows - 1, extent.slices - 1) + extent.row_bytes >
             side.allocation->storage + side.allocation->bytes,
         CUDA_ERROR_INVALID_VALUE, "a transfer runs past the end of an allocation");
  return side;
}

struct Description {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  std::size_t pitch;
  std::size_t slice_rows;
};

Side side_of(const Description& given, const Extent& extent) {
  if (given.type == CU_MEMORYTYPE_ARRAY) {
    const auto array = get<Array>(given.array);
    const std::size_t rows = std::max<std::size_t>(array->description.Height, 1);
    forbid(extent.row_bytes > array->row_bytes || extent.rows > rows ||
               extent.slices > std::max<std::size_t>(array->description.Depth, 1),
           CUDA_ERROR_INVALID_VALUE, "a transfer leaves its array");
    return {array->texels.data(), array->row_bytes, array->row_bytes * rows, nullptr, array};
  }
  const bool is_host = given.type == CU_MEMORYTYPE_HOST;
  Side side = side_at(is_host ? reinterpret_cast<CUdeviceptr>(given.host) : given.device, extent, given.pitch,
                      given.slice_rows);
  forbid(is_host && side.allocation && side.allocation->kind == Allocation::Kind::device,
         CUDA_ERROR_INVALID_VALUE, "device memory is described as the host's");
  return side;
}

void move_rows(const Side& to, const Side& from, const Extent& extent) {
  for (std::size_t z = 0; z < extent.slices; ++z) {
    for (std::size_t y = 0; y < extent.rows; ++y)
      std::memmove(to.row(y, z), from.row(y, z), extent.row_bytes);
  }
}

void count_traffic(const Side& to, const Side& from, std::size_t bytes) {
  if (to.is_on_host() || from.is_on_host()) {
    traffic().through_host += bytes;
  } else if (to.allocation && from.allocation && to.allocation->context != from.allocation->context) {
    const bool is_direct = from.allocation->is_reached_by(*to.allocation->context) ||
                           to.allocation->is_reached_by(*from.allocation->context);
    (is_direct ? traffic().between_peers : traffic().through_host) += bytes;
  }
}

/// Pageable memory is read during the call, whatever the stream has still to do. The call waits if it writes
/// pageable memory, or stays within the host.
void enqueue_copy(CUstream handle, const Side& to, Side from, const Extent& extent) {
  current_context();
  const auto stream = get_stream(handle);
  const bool waits = to.is_pageable() || (to.is_on_host() && from.is_on_host());
  if (waits || from.is_pageable()) stream->refuse_if_capturing();
  const std::size_t bytes = extent.row_bytes * extent.rows * extent.slices;
  count_traffic(to, from, bytes);
  std::shared_ptr<std::vector<std::byte>> staged;
  if (from.is_pageable() && !waits) {
    staged = std::make_shared<std::vector<std::byte>>(bytes);
    const Side packed{staged->data(), extent.row_bytes, extent.row_bytes * extent.rows};
    move_rows(packed, from, extent);
    from = packed;
  }
  stream->enqueue([to, from, extent, staged] { move_rows(to, from, extent); });
  if (waits) stream->synchronize();
}

template <class Word>
CUresult set_rows(CUdeviceptr address, std::size_t pitch, Word word, std::size_t width, std::size_t rows,
                  CUstream handle) {
  return enter([&] {
    current_context();
    const auto stream = get_stream(handle);
    const Side to = side_at(address, {width * sizeof word, rows}, pitch);
    forbid((address | pitch) % sizeof word != 0, CUDA_ERROR_INVALID_VALUE, "a memset is misaligned");
    forbid(!to.allocation || !to.allocation->is_reached_by(*stream->context), CUDA_ERROR_INVALID_VALUE,
           "a memset is of memory that the GPU cannot reach");
    stream->enqueue([=] {
      for (std::size_t y = 0; y < rows; ++y) std::fill_n(reinterpret_cast<Word*>(to.row(y, 0)), width, word);
    });
  });
}

}  // namespace

extern "C" {

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return enter([&] { enqueue_copy(stream, side_at(to, {bytes}), side_at(from, {bytes}), {bytes}); });
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return enter([&] {
    require((copy->srcXInBytes | copy->srcY | copy->dstXInBytes | copy->dstY) == 0, CUDA_ERROR_NOT_SUPPORTED);
    const Extent extent{copy->WidthInBytes, copy->Height};
    enqueue_copy(
        stream,
        side_of({copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstArray, copy->dstPitch, 0},
                extent),
        side_of({copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcArray, copy->srcPitch, 0},
                extent),
        extent);
  });
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return enter([&] {
    require((copy->srcXInBytes | copy->srcY | copy->srcZ | copy->dstXInBytes | copy->dstY | copy->dstZ) == 0,
            CUDA_ERROR_NOT_SUPPORTED);
    const Extent extent{copy->WidthInBytes, copy->Height, copy->Depth};
    enqueue_copy(stream,
                 side_of({copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstArray, copy->dstPitch,
                          copy->dstHeight},
                         extent),
                 side_of({copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcArray, copy->srcPitch,
                          copy->srcHeight},
                         extent),
                 extent);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char word, std::size_t count, CUstream stream) {
  return set_rows(to, 0, word, count, 1, stream);
}
CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short word, std::size_t count, CUstream stream) {
  return set_rows(to, 0, word, count, 1, stream);
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, std::size_t count, CUstream stream) {
  return set_rows(to, 0, word, count, 1, stream);
}
CUresult cuMemsetD2D8Async(CUdeviceptr to, std::size_t pitch, unsigned char word, std::size_t width,
                           std::size_t rows, CUstream stream) {
  return set_rows(to, pitch, word, width, rows, stream);
}
CUresult cuMemsetD2D16Async(CUdeviceptr to, std::size_t pitch, unsigned short word, std::size_t width,
                            std::size_t rows, CUstream stream) {
  return set_rows(to, pitch, word, width, rows, stream);
}
CUresult cuMemsetD2D32Async(CUdeviceptr to, std::size_t pitch, unsigned word, std::size_t width,
                            std::size_t rows, CUstream stream) {
  return set_rows(to, pitch, word, width, rows, stream);
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, std::size_t bytes, CUdevice device, CUstream stream) {
  return enter([&] {
    get_stream(stream);
    const Side side = side_at(address, {bytes});
    require(side.allocation && side.allocation->kind == Allocation::Kind::managed, CUDA_ERROR_INVALID_VALUE);
    require(!get_gpu(device).has_exclusive_managed_memory, CUDA_ERROR_INVALID_DEVICE);
  });
}

}  // extern "C"
}  // namespace cuda_test_driver
