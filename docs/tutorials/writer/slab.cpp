#include "slab.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

namespace {

struct Swing {
  float* angles;
  float* speeds;
  unsigned plane;
  int first_plane;
  float friction_a_plane;
  float drive;

  HOST_DEVICE void operator()(unsigned cell) const {
    const unsigned z = first_plane + cell / plane;
    const float friction = friction_a_plane * static_cast<float>(z);
    constexpr auto dt = static_cast<float>(Slab::time_step);
    speeds[cell] += dt * (drive - sinf(angles[cell]) - friction * speeds[cell]);
    angles[cell] += dt * speeds[cell];
  }
};

#ifdef __CUDACC__
__global__ void swing_all(Swing swing, unsigned cells) {
  if (const unsigned cell = blockIdx.x * blockDim.x + threadIdx.x; cell < cells) swing(cell);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}
#endif

}  // namespace

int gpu_count() {
#ifdef __CUDACC__
  if (int count = 0; cudaGetDeviceCount(&count) == cudaSuccess) return count;
#endif
  return 0;
}

Slab::Slab(int side, int first_plane, int planes, int device)
    : side_(side),
      first_plane_(first_plane),
      on_gpu_(device >= 0),
      cells_(std::size_t{1} * side * side * planes),
      host_(2 * cells_) {
  const auto spread = [&](std::size_t index) {
    return 6 * static_cast<float>(index % side) / static_cast<float>(side) - 3;
  };
  for (std::size_t cell = 0; cell < cells_; ++cell) {
    host_[cell] = spread(cell);
    host_[cells_ + cell] = spread(cell / side);
  }
#ifdef __CUDACC__
  if (!on_gpu_) return;
  check(cudaSetDevice(device));
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  check(cudaMalloc(&angles_, host_.size() * sizeof(float)));
  check(cudaMemcpyAsync(angles_, host_.data(), host_.size() * sizeof(float), cudaMemcpyDefault, stream_));
#endif
}

Slab::~Slab() {
#ifdef __CUDACC__
  if (!on_gpu_) return;
  cudaStreamSynchronize(stream_);
  cudaFree(angles_);
  cudaStreamDestroy(stream_);
#endif
}

void Slab::advance(int step) {
  const Swing swing{angles_,
                    angles_ + cells_,
                    static_cast<unsigned>(side_ * side_),
                    first_plane_,
                    0.5F / static_cast<float>(side_),
                    static_cast<float>(1.1 * std::cos(0.67 * time_step * step))};
#ifdef __CUDACC__
  if (on_gpu_) {
    swing_all<<<(cells_ + 255) / 256, 256, 0, stream_>>>(swing, cells_);
    return check(cudaGetLastError());
  }
#endif
  for (unsigned cell = 0; cell < cells_; ++cell) swing(cell);
}

void Slab::save(const std::string& path) {
#ifdef __CUDACC__
  if (on_gpu_) {
    check(cudaMemcpyAsync(host_.data(), angles_, cells_ * sizeof(float), cudaMemcpyDefault, stream_));
    check(cudaStreamSynchronize(stream_));
  }
#endif
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wb"), std::fclose);
  if (!file || std::fwrite(host_.data(), sizeof(float), cells_, file.get()) != cells_ ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0)
    throw std::runtime_error("cannot write " + path);
}
