// The CUDA twin of swirl.cpp.
#include "scene.h"

__global__ void swirl(cudaTextureObject_t texture, float4 *pixels, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float u = float(x) / side - 0.5f, v = float(y) / side - 0.5f;
  float4 sum = {};
  for (int tap = 0; tap < TAPS; tap++) {
    float4 texel = tex2D<float4>(texture, 2 * u, 2 * v);
    sum = {sum.x + texel.x, sum.y + texel.y, sum.z + texel.z, sum.w + texel.w};
    u -= v / 512;
    v += u / 512;
  }
  pixels[y * side + x] = {sum.x / TAPS, sum.y / TAPS, sum.z / TAPS, sum.w / TAPS};
}

int main(int, char **arguments) {
  const int side = std::atoi(arguments[1]);
  cudaResourceDesc resource = {cudaResourceTypeArray};
  auto format = cudaCreateChannelDesc<uchar4>();
  cudaMallocArray(&resource.res.array.array, &format, TEXELS, TEXELS);
  cudaMemcpy2DToArray(resource.res.array.array, 0, 0, tile().data(), 4 * TEXELS, 4 * TEXELS,
                      TEXELS, cudaMemcpyHostToDevice);
  cudaTextureDesc sampler = {{cudaAddressModeWrap, cudaAddressModeWrap},
                             cudaFilterModeLinear,
                             cudaReadModeNormalizedFloat};
  sampler.normalizedCoords = 1;
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
  float4 *pixels;
  cudaMalloc(&pixels, sizeof *pixels * side * side);

  time_best([&] {
    swirl<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(texture, pixels, side);
    cudaDeviceSynchronize();
  });

  std::vector<float> picture(4 * side * side);
  cudaMemcpy(picture.data(), pixels, 4 * picture.size(), cudaMemcpyDeviceToHost);
  return cudaGetLastError() != cudaSuccess || save(picture, arguments[2]);
}
