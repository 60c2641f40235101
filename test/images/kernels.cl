#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

kernel void sample_1d(read_only image1d_t image, sampler_t sampler, global float4* points) {
  points[get_global_id(0)] = read_imagef(image, sampler, points[get_global_id(0)].x);
}
kernel void sample_2d(read_only image2d_t image, sampler_t sampler, global float4* points) {
  points[get_global_id(0)] = read_imagef(image, sampler, points[get_global_id(0)].xy);
}
kernel void sample_3d(read_only image3d_t image, sampler_t sampler, global float4* points) {
  points[get_global_id(0)] = read_imagef(image, sampler, points[get_global_id(0)]);
}

kernel void invert(read_only image2d_t from, write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, 1.0f - read_imagef(from, at));
}
kernel void increment(read_only image3d_t from, write_only image3d_t to) {
  const int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
  write_imagei(to, at, read_imagei(from, at) + 1);
}
