// Tests splitting boxes of cells, and parallel loops on the CPU.
#include "gpu/cpu/parallel.hpp"

#include <gtest/gtest.h>

namespace slipstream::tests {
namespace {

using gpu::Box;
using gpu::Index;

TEST(Box, SharesCoverItAndDifferByOneAtMost) {
  const Box box{{0, 0, 5}, {2, 3, 42}};
  for (int count = 1; count <= box.extent(2); ++count) {
    int next = box.low[2];
    for (int index = 0; index < count; ++index) {
      const Box share = box.split(2, index, count);
      EXPECT_EQ(std::exchange(next, share.high[2]), share.low[2]);
      EXPECT_LT(std::abs(share.extent(2) * count - box.extent(2)), count);
    }
    EXPECT_EQ(next, box.high[2]);
  }
}

TEST(ForEachShare, VisitsEachCellOnce) {
  const Box box{{-3, 1, 2}, {34, 30, 25}};
  std::vector<int> visits(box.cells());
  gpu::cpu::for_each_share(box, [&](const Box& share) {
    gpu::for_each_cell(share, [&](const Index& cell) { ++visits.at(box.linear_index(cell)); });
  });
  EXPECT_EQ(visits, std::vector(box.cells(), 1));
}

TEST(ParallelFor, RethrowsTheFailureOfTheLowestIndex) {
  try {
    gpu::cpu::parallel_for(100, [](int index) {
      if (index >= 37) throw std::runtime_error(std::to_string(index));
    });
    FAIL() << "nothing was thrown";
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "37");
  }
}

}  // namespace
}  // namespace slipstream::tests
