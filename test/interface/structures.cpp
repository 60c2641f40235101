// Names the structures that the public headers share with the library, so that this file's debugging
// information describes them and all that they lead to.
#include <sycl/ext/sluice/subscriber.h>

#include <sycl/detail/checker_abi.hpp>
#include <sycl/ext/sluice/tbb.hpp>
#include <sycl/sycl.hpp>

#define SLUICE_SHARED(scope, type) scope::type* shared_##type;

extern "C" {
SLUICE_SHARED(, sluice_event)
SLUICE_SHARED(, sluice_stream)
SLUICE_SHARED(, sluice_subscription)
SLUICE_SHARED(sycl, context)
SLUICE_SHARED(sycl, device)
SLUICE_SHARED(sycl, device_selector)
SLUICE_SHARED(sycl, event)
SLUICE_SHARED(sycl, exception)
SLUICE_SHARED(sycl, exception_list)
SLUICE_SHARED(sycl, handler)
SLUICE_SHARED(sycl, kernel)
SLUICE_SHARED(sycl, kernel_id)
SLUICE_SHARED(sycl, platform)
SLUICE_SHARED(sycl, property_list)
SLUICE_SHARED(sycl, queue)
SLUICE_SHARED(sycl, stream)
SLUICE_SHARED(sycl::detail, access_core)
SLUICE_SHARED(sycl::detail, access_request)
SLUICE_SHARED(sycl::detail, check_site)
SLUICE_SHARED(sycl::detail, closure_type)
SLUICE_SHARED(sycl::detail, collective_slot)
SLUICE_SHARED(sycl::detail, device_kernel_registration)
SLUICE_SHARED(sycl::detail, device_variable)
SLUICE_SHARED(sycl::detail, event_list)
SLUICE_SHARED(sycl::detail, final_data)
SLUICE_SHARED(sycl::detail, given_handle)
SLUICE_SHARED(sycl::detail, host_code_table)
SLUICE_SHARED(sycl::detail, host_job)
SLUICE_SHARED(sycl::detail, host_participant)
SLUICE_SHARED(sycl::detail, host_source)
SLUICE_SHARED(sycl::detail, host_work)
SLUICE_SHARED(sycl::detail, image_shape)
SLUICE_SHARED(sycl::detail, kernel_bundle_base)
SLUICE_SHARED(sycl::detail, kernel_registration)
SLUICE_SHARED(sycl::detail, launch_shape)
SLUICE_SHARED(sycl::detail, pool_settings)
SLUICE_SHARED(sycl::detail, rectangle)
SLUICE_SHARED(sycl::detail, reduction_sizes)
SLUICE_SHARED(sycl::detail, source_location)
SLUICE_SHARED(sycl::detail, specialization)
SLUICE_SHARED(sycl::detail, specialization_values)
SLUICE_SHARED(sycl::detail, tracked_work_item)
SLUICE_SHARED(sycl::detail, usm_place)
}
