// Tests the kernel that makes zlib streams, and the frames that the devices round and compress.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "gpu/tables.hpp"
#include "sim/engine/output/compression/deflate.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/chunks.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using engine::deflate::CompressChunks;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Compression);

/// Each function gives one byte plane of the test's values.
std::vector<std::function<std::uint32_t(std::size_t)>> awkward_planes() {
  const auto noise = [](std::size_t index) {
    const std::uint64_t mixed = (index + 1) * 0x9e3779b97f4a7c15;
    return static_cast<std::uint32_t>((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 32);
  };
  return {
      noise, [](std::size_t /*index*/) { return 255; }, [=](std::size_t index) { return noise(index / 700); },
      // Each value is half as frequent as the one before, which would give very long codes.
      [=](std::size_t index) {
        return index % 2 == 0 ? std::countr_zero(noise(index)) : 128 + index / 2 % 3;
      },
      [=](std::size_t index) { return index / 9000 % 2 == 0 ? noise(index) : noise(index) % 5; },
      [](std::size_t index) { return index % 20011 == 20010 ? 1 : 0; },
      [](std::size_t /*index*/) { return 0; }, [](std::size_t index) { return index % 53 + index / 2809; }};
}

/// Runs the kernel, and checks that each stream inflates to its chunk. Returns the size of all streams.
std::size_t expect_valid_streams(gpu::Device& device, const std::vector<std::uint8_t>& values, int width,
                                 const Index& size, const Index& shape) {
  gpu::Box grid;
  for (int axis = 0; axis < 3; ++axis) grid.high[axis] = gpu::ceil_div(size[axis], shape[axis]);
  const auto chunks = static_cast<int>(grid.cells());
  gpu::Tables tables(device);
  CompressChunks work{tables.upload(values), width, size, shape, CompressChunks::distances_in(shape)};
  const gpu::Buffer streams(device, gpu::Memory::pinned, chunks * work.room());
  const gpu::Buffer sizes(device, gpu::Memory::pinned, chunks * sizeof(std::uint32_t));
  work.streams = streams.span().on<std::uint32_t>(device);
  work.stream_bytes = sizes.span().on<std::uint32_t>(device);
  gpu::Stream stream(device);
  gpu::launch_thread_blocks(stream, chunks, work);
  stream.synchronize();

  // The host repeats the work with its threads in a random order, and with shared memory that is not zero.
  std::vector<std::uint32_t> again(chunks * work.room() / 4);
  std::vector<std::uint32_t> sizes_again(chunks);
  const CompressChunks repeated{values.data(),     width, size, shape, work.distances, again.data(),
                                sizes_again.data()};
  std::vector<int> order(CompressChunks::threads);
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand random;
  const auto shared = std::make_unique<CompressChunks::Shared>();
  std::size_t total = 0;
  gpu::for_each_cell(grid, [&](const Index& place) {
    const auto chunk = static_cast<int>(grid.linear_index(place));
    std::memset(static_cast<void*>(shared.get()), 0xa5, sizeof *shared);
    repeated(chunk, *shared, [&](const auto& phase) {
      std::ranges::shuffle(order, random);
      for (const int thread : order) phase(thread);
    });
    const std::span made(reinterpret_cast<const std::byte*>(work.stream_of(chunk)), work.stream_bytes[chunk]);
    ASSERT_LE(made.size() + 3, work.room());
    EXPECT_TRUE(std::ranges::equal(
        made, std::span(reinterpret_cast<const std::byte*>(repeated.stream_of(chunk)), sizes_again[chunk])));
    const gpu::Box own{{}, shape};
    Bytes expected(own.cells() * width);
    gpu::for_each_cell(own, [&](const Index& cell) {
      Index source{};
      for (int axis = 0; axis < 3; ++axis)
        source[axis] = std::min(place[axis] * shape[axis] + cell[axis], size[axis] - 1);
      std::memcpy(&expected[own.linear_index(cell) * width],
                  &values[gpu::Box{{}, size}.linear_index(source) * width], width);
    });
    EXPECT_TRUE(values_of_stream(made, own.cells(), width) == expected);
    total += made.size();
  });
  return total;
}

// Labels: serial
TEST_P(Compression, TheKernelsStreamsInflateAndDoNotDependOnTheOrderOfItsThreads) {
  const gpu::Devices owner = devices();
  const auto planes = awkward_planes();
  int first_plane = 0;
  for (const auto& [size, shape] : std::vector<std::pair<Index, Index>>{{{60, 53, 9}, {53, 53, 7}},
                                                                        {{1, 130, 131}, {1, 130, 130}},
                                                                        {{1, 1, 16897}, {1, 1, 16897}},
                                                                        {{2, 3, 5}, {2, 2, 2}},
                                                                        {{260, 1, 1}, {259, 1, 1}},
                                                                        {{2, 1, 1}, {1, 1, 1}}}) {
    for (const int width : {4, 8}) {
      SCOPED_TRACE(fmt::format("{} values of {} bytes", io::count_of(shape), width));
      std::vector<std::uint8_t> values(io::count_of(size) * width);
      for (std::size_t index = 0; index < values.size(); ++index)
        values[index] = planes[(first_plane + index % width) % planes.size()](index / width);
      expect_valid_streams(*owner[0], values, width, size, shape);
      first_plane += 3;
    }
  }
}

TEST_P(Compression, TheKernelUsesTheNeighboursAlongAllAxes) {
  const Index size{40, 40, 24};
  const gpu::Devices owner = devices();
  for (int repeated = 0; repeated < 3; ++repeated) {
    std::vector<std::uint8_t> values(io::count_of(size) * 4);
    gpu::for_each_cell({{}, size}, [&](Index cell) {
      std::uint8_t& byte = values[4 * gpu::Box{{}, size}.linear_index(cell) + 2];
      cell[repeated] = 0;
      byte = awkward_planes()[0](gpu::Box{{}, size}.linear_index(cell));
    });
    // Only one plane of the noise is new.
    const std::size_t entropy = io::count_of(size) / size[repeated];
    EXPECT_THAT(expect_valid_streams(*owner[0], values, 4, size, size),
                testing::AllOf(testing::Gt(entropy), testing::Lt(4 * entropy)));
  }
}

TEST_P(Compression, EveryValueKeepsItsToleranceOnAnySplit) {
  const std::string tolerance = "tolerance = { velocity = 0.003, pressure = 0.25 }";
  for (const auto& [cells, precision] : {std::pair{std::vector{71, 9, 8}, "single"},
                                         {{5, 70, 6}, "double"},
                                         {{6, 59, 67}, "single"},
                                         {{300, 5}, "single"}}) {
    const Overrides overrides{
        "time.steps=2",
        fmt::format("output.fields={{ precision = '{}', fields = ['velocity', 'pressure', 'speed'] }}",
                    precision),
        fmt::format("output.short={{ precision = '{}', fields = ['velocity', 'pressure', 'speed'], {} }}",
                    precision, tolerance)};
    const Recording run = run_case(stirred_case(cells, "y"), overrides, devices());
    const Frame& exact = run.last_frame("fields");
    const Frame& rounded = run.last_frame("short");
    for (const auto& [field, bound] : {std::pair{0, 0.003}, {1, 0.25}}) {
      double worst = 0;
      for (std::size_t index = 0; index < exact.fields[field].size(); ++index)
        worst = std::max(worst, std::abs(rounded.fields[field][index] - exact.fields[field][index]));
      EXPECT_LE(worst, bound);
      EXPECT_GT(worst, 0.45 * bound);
    }
    EXPECT_EQ(rounded.fields[2], exact.fields[2]);
    for (const int partitions : {2, 7})
      EXPECT_TRUE(same_bits(run, run_case(stirred_case(cells, "y"), overrides, devices(partitions))));
  }
}

TEST_P(Compression, AFrameThatGoesOutInPartsKeepsItsBits) {
  const std::string text = stirred_case({37, 9, 35}, "y");
  const Recording whole = run_case(text, {"time.steps=2", "output={ fields = {} }"}, devices());
  for (const char* memory : {"io.memory=1.5e5", "io.memory=4e4"}) {
    const Overrides overrides{"time.steps=2", "output={ fields = { compress = true } }", "io.buffers=1",
                              memory};
    EXPECT_GT(engine::plan_memory(read_case(text, overrides), devices(3)).frame_parts, 1);
    EXPECT_TRUE(same_bits(whole, run_case(text, overrides, devices(3))));
  }
}

TEST(Rounding, ToAToleranceIsExactAndLeavesWhatIsTooLarge) {
  const auto round = engine::Rounding<float>::within(0.3);
  EXPECT_EQ(round(1.24F), 1);
  EXPECT_EQ(round(-1.26F), -1.5);
  EXPECT_FALSE(std::signbit(round(-0.1F)));
  using Limits = std::numeric_limits<float>;
  for (const float value : {8388607.5F, 1e20F, Limits::max(), -Limits::infinity()})
    EXPECT_EQ(round(value), value);
  EXPECT_TRUE(std::isnan(round(Limits::quiet_NaN())));
  EXPECT_EQ(engine::Rounding<float>::within(engine::min_tolerance)(1e30F), 1e30F);
  EXPECT_EQ(engine::Rounding<float>::within(engine::max_tolerance)(1e29F), 0);
}

}  // namespace
}  // namespace slipstream::tests
