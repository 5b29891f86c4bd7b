// Defines the example user models that models.hpp declares.
#include "tests/library/models.hpp"

#include <thread>

namespace slipstream::tests {
namespace {

SLIPSTREAM_HOST_DEVICE void relax_cell(double* next, const double* now, int nx, int ny, int i, int j, int k) {
  if (i < 1 || i >= nx - 1 || j < 1 || j >= ny - 1) return;
  const int at = (k * ny + j) * nx + i;
  next[at] =
      (now[at - 1] + now[at + 1] + now[at - nx] + now[at + nx] + now[at - nx * ny] + now[at + nx * ny]) / 6;
}

#ifdef __CUDACC__
__global__ void relax(double* next, const double* now, int nx, int ny) {
  relax_cell(next, now, nx, ny, threadIdx.x, blockIdx.x, blockIdx.y);
}

__global__ void linger(Progress progress, const volatile int* release) {
  progress.report(0.25);
  while (*release == 0) __nanosleep(1000);
}
#endif

}  // namespace

void describe_staggered(Model& model) {
  const auto density = model.array<float>("density", "kg/m^3", Storage::constant);
  const auto p = model.array<double>("pressure", "Pa", Storage::in_place);
  const auto u = model.array<float>("u", "m/s", Storage::in_place);
  const auto v = model.array<float>("v", "m/s", Storage::in_place);
  const auto w = model.array<float>("w", "m/s", Storage::in_place);
  const auto rises = model.array<std::int32_t>("rises", "1");
  model.fill(density, [](const Index& cell) { return 1 + 0.1 * ((cell.x + 2 * cell.y + 3 * cell.z) % 5); });
  const double ratio = model.time_step(model.spacing() / 2) / model.spacing();
  const Signal pump = model.signal("pump");
  const Index source = model.cell("source");

  model.stage({u, v, w}, [=] SLIPSTREAM_HOST_DEVICE(const Cell& cell) {
    const auto push = [&](int dx, int dy, int dz) {
      const float here = cell.in(p);
      return static_cast<float>(2 * ratio * (here - cell.in(p, dx, dy, dz)) /
                                (cell.in(density) + cell.in(density, dx, dy, dz)));
    };
    cell.out(u) += push(1, 0, 0);
    cell.out(v) += push(0, 1, 0);
    cell.out(w) += push(0, 0, 1);
  });
  model.stage({p, rises}, [=] SLIPSTREAM_HOST_DEVICE(const Cell& cell) {
    const auto rise = [&](Array<float> speed, int dx, int dy, int dz) {
      return cell.in(speed, 0, 0, 0) - cell.in(speed, -dx, -dy, -dz);
    };
    const double outflow = rise(u, 1, 0, 0) + rise(v, 0, 1, 0) + rise(w, 0, 0, 1);
    cell.out(p) += (cell.index() == source ? cell.value(pump) : 0) - ratio * outflow;
    cell.out(rises) = cell.in(rises) + (outflow < 0 ? 1 : 0);
  });
  model.monitor("steepest", Reduce::max,
                [=] SLIPSTREAM_HOST_DEVICE(const Cell& cell) { return cell.in(p, 0, 1, 1) - cell.in(p); });
  model.field("slope", "Pa",
              [=] SLIPSTREAM_HOST_DEVICE(const Cell& cell) { return cell.in(p, 0, 1, 1) - cell.in(p); });
  model.vector_field("velocity", {u, v, w});
}

void describe_shift(Model& model) {
  const auto load = model.array<float>("load", "kg");
  const Point by = model.point("by");
  model.halo(3);
  model.stage({load}, [=] SLIPSTREAM_HOST_DEVICE(const Cell& cell) {
    cell.out(load) = cell.in(load, -static_cast<int>(by.x), -static_cast<int>(by.y), -static_cast<int>(by.z));
  });
  model.monitor("places", Reduce::sum,
                [] SLIPSTREAM_HOST_DEVICE(const Cell& cell) { return cell.centre().y + cell.time(); });
  model.monitor("steps", Reduce::min,
                [] SLIPSTREAM_HOST_DEVICE(const Cell& cell) { return cell.step() + cell.index().x; });
}

void describe_jacobi(Model& model) {
  const auto level = model.array<double>("level", "m");
#ifdef __CUDACC__
  const auto on_gpu = [=](const Launch& launch) {
    const Index size = launch.box().size();
    relax<<<dim3(size.y, size.z), size.x, 0, launch.stream()>>>(launch.out(level), launch.in(level), size.x,
                                                                size.y);
  };
#else
  const std::nullptr_t on_gpu = nullptr;
#endif
  model.kernel({level}, on_gpu, [=](const Launch& launch) {
    const Index size = launch.box().size();
    for (int at = 0; at < size.x * size.y * size.z; ++at)
      relax_cell(launch.out(level), launch.in(level), size.x, size.y, at % size.x, at / size.x % size.y,
                 at / size.x / size.y);
  });
  const double cap = model.number("cap", 1e9);
  model.amend("capped", [=] SLIPSTREAM_HOST_DEVICE(const Cell& cell) {
    if (cell.in(level) <= cap) return false;
    cell.out(level) = cap;
    return true;
  });
  model.monitor("excess", Reduce::max,
                [=] SLIPSTREAM_HOST_DEVICE(const Cell& cell) { return cell.in(level)-1; });
  if (const double tolerance = model.number("tolerance", 0); tolerance > 0)
    model.stop_when("excess", [=](double excess, double /*time*/) { return excess < tolerance; });
}

void describe_long_kernel(Model& model, int* release) {
#ifdef __CUDACC__
  const auto on_gpu = [=](const Launch& launch) {
    linger<<<1, 1, 0, launch.stream()>>>(launch.progress(), release);
  };
#else
  const std::nullptr_t on_gpu = nullptr;
#endif
  model.kernel({model.array<float>("idle", "1")}, on_gpu, [=](const Launch& launch) {
    launch.progress().report(0.25);
    while (__atomic_load_n(release, __ATOMIC_RELAXED) == 0) std::this_thread::yield();
  });
}

void describe_doubling(Model& model) {
  const auto size = model.array<float>("size", "1");
  model.stage({size}, [=] SLIPSTREAM_HOST_DEVICE(const Cell& cell) { cell.out(size) = 2 * cell.in(size); });
}

}  // namespace slipstream::tests
