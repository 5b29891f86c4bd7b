// Runs the pendulums twice, a thread for each slab: with blocking writes, and with Slipstream's writer.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <future>
#include <slipstream/writer.hpp>  // Added.

#include "slab.hpp"

struct Plan {
  int gpus = gpu_count();
  int slabs = std::max(gpus, 2);
  int side = gpus > 0 ? 256 : 32;
  int frames = 30;
  int steps_a_frame = gpus > 0 ? 500 : 100;

  int first_plane(int slab) const { return side * slab / slabs; }
  int planes(int slab) const { return first_plane(slab + 1) - first_plane(slab); }
  int device(int slab) const { return gpus > 0 ? slab % gpus : -1; }
};

void simulate(const Plan& plan, const std::function<void(Slab&, int, int)>& output) {
  std::vector<std::future<void>> threads(plan.slabs);
  for (int number = 0; number < plan.slabs; ++number) {
    threads[number] = std::async(std::launch::async, [&, number] {
      Slab slab(plan.side, plan.first_plane(number), plan.planes(number), plan.device(number));
      for (int step = 1; step <= plan.frames * plan.steps_a_frame; ++step) {
        slab.advance(step);
        if (step % plan.steps_a_frame == 0) output(slab, number, step);
      }
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

void with_blocking_writes(const Plan& plan) {
  std::filesystem::create_directories("out/raw");
  simulate(plan, [](Slab& slab, int number, int step) {
    slab.save("out/raw/" + std::to_string(step) + '_' + std::to_string(number) + ".bin");
  });
}

void with_the_writer(const Plan& plan) {
  // Added from here,
  slipstream::Writer::Options options{{plan.side, plan.side, plan.side}, {{"angle", "rad"}}};
  options.overwrite = true;
  for (int number = 0; number < plan.slabs; ++number)
    options.slabs.push_back({plan.planes(number), plan.device(number)});
  slipstream::Writer writer("out/pendulums", options);
  simulate(plan, [&](Slab& slab, int number, int step) {
    writer.write(step, step * Slab::time_step, {slab.angles()}, slab.stream(), number);
  });
  writer.flush();
  std::printf("Open %s in ParaView\n", writer.series().c_str());
  // to here.
}

double seconds_of(void (*run)(const Plan&), const Plan& plan) {
  const auto start = std::chrono::steady_clock::now();
  run(plan);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main() try {
  Plan plan;
  std::printf("%d frames of %d^3 cells on the %s\n", plan.frames, plan.side, plan.gpus > 0 ? "GPU" : "CPU");
  Plan warm_up = plan;  // CUDA takes a while to start.
  warm_up.frames = 1;
  simulate(warm_up, [](Slab& /*slab*/, int /*number*/, int /*step*/) {});
  std::printf("%.2f s with blocking writes\n", seconds_of(with_blocking_writes, plan));
  std::printf("%.2f s with Slipstream's writer\n", seconds_of(with_the_writer, plan));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
