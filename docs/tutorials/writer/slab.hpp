// The program that you already have: a cube of driven pendulums, with no word of Slipstream. The first angle
// varies along x, the first speed along y, and the friction along z.
#pragma once

#include <string>
#include <vector>

struct CUstream_st;  // NOLINT(readability-identifier-naming)

int gpu_count();

/// Some planes of the cube, on one GPU, or in the host's memory if `device` is -1. One thread uses it.
class Slab {
 public:
  Slab(int side, int first_plane, int planes, int device);
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;
  ~Slab();

  static constexpr double time_step = 0.002;

  /// On a GPU it only queues a kernel.
  void advance(int step);
  /// Waits for the GPU, copies the angles to the host, and waits for the disk.
  void save(const std::string& path);

  const float* angles() const { return angles_; }
  CUstream_st* stream() const { return stream_; }

 private:
  int side_;
  int first_plane_;
  bool on_gpu_;
  std::size_t cells_;
  std::vector<float> host_;  ///< The angles, and then the speeds.
  float* angles_ = host_.data();
  CUstream_st* stream_ = nullptr;
};
