// With --like-dpcpp, every pass starts with this file. The versions are those of DPC++ 2025.3.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define __SYCL_COMPILER_VERSION 20260112
#define __LIBSYCL_MAJOR_VERSION 8
#define __LIBSYCL_MINOR_VERSION 0
#define __LIBSYCL_PATCH_VERSION 0
#ifdef __SLUICE_SM__
#define __SYCL_CUDA_ARCH__ (__SLUICE_SM__ / 10 * 10)
#endif
// NOLINTEND(bugprone-reserved-identifier)
