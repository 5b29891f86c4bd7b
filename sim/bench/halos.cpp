#include "sim/bench/halos.hpp"

#include <fmt/format.h>

#include <thread>

namespace slipstream::bench {

SplitFigures measure_split(int side, std::int64_t steps, const engine::Placement& placement) {
  const std::string device = engine::each_device(placement).front().devices;
  const Benchmark benchmark = periodic_box(3, side, steps);
  Variant variant{.overrides = lengthening(read_benchmark(benchmark, {}), 2)};
  SplitFigures result{measure(benchmark, {device, 1}, variant)};
  const auto split = [&] {
    Measurement run = measure(benchmark, {device, SplitFigures::partitions}, variant);
    require_same(run.checksum == result.whole.checksum);
    return run;
  };
  result.direct = split().outcome.stepping_seconds;
  variant.overrides.emplace_back("run.halo_path=host");
  result.through_host = split().outcome.stepping_seconds;
  variant.overrides.push_back(fmt::format("output.fields.every_steps={}", steps / 2));
  variant.adjust = [](engine::Case& setup) { setup.traced = true; };
  result.worst = frame_cost(split().tracks);
  return result;
}

OverlapFigures measure_overlap(int side, std::int64_t steps, const engine::Placement& placement) {
  const engine::Placement one{engine::each_device(placement).front().devices, 1};
  const Benchmark benchmark = periodic_box(3, side, steps);
  const Measurement plain =
      measure(benchmark, one, {.adjust = [](engine::Case& setup) { setup.traced = true; }});
  const auto time = [&](double delay, bool overlaps) {
    const auto carry = [delay](std::span<engine::HaloMessage> messages) {
      std::this_thread::sleep_for(std::chrono::duration<double>(delay));
      messages[0].incoming = messages[1].outgoing;
      messages[1].incoming = messages[0].outgoing;
    };
    const Measurement run = measure(benchmark, one, {.adjust = [&](engine::Case& setup) {
                                      setup.halo_trial = {overlaps, carry};
                                    }});
    require_same(run.checksum == plain.checksum);
    return run.outcome.stepping_seconds;
  };
  const double delay = split_time(plain.tracks).interior / static_cast<double>(steps) / 2;
  return {delay, time(0, true), time(delay, true), time(delay, false)};
}

}  // namespace slipstream::bench
