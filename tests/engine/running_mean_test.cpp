// Tests the standard error of a mean, and the test for drift, on series with known answers.
#include "sim/engine/diagnostics/running_mean.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace slipstream::tests {
namespace {

struct Trials {
  double covered = 0;  ///< The share of the series whose true mean lies within two standard errors.
  double drifting = 0;
};

/// Each series is 1, plus noise that is correlated over `memory` rows, plus `extra(row, phase)`.
Trials try_series(int rows, double memory, const std::function<double(int, double)>& extra) {
  constexpr int count = 1000;
  std::mt19937 random(rows);
  std::normal_distribution<double> normal;
  const double kept = std::exp(-1 / memory);
  Trials trials;
  for (int trial = 0; trial < count; ++trial) {
    engine::RunningMean mean;
    double noise = normal(random);
    const double phase = 10 * normal(random);
    for (int row = 0; row < rows; ++row) {
      noise = kept * noise + std::sqrt(1 - kept * kept) * normal(random);
      mean.add(1 + 0.1 * noise + extra(row, phase));
    }
    trials.covered += std::abs(mean.mean - 1) <= 2 * mean.standard_error().value_or(0) ? 1.0 / count : 0;
    trials.drifting += mean.drifts(0) ? 1.0 / count : 0;
  }
  return trials;
}

// Labels: slow
TEST(RunningMean, TheTrueMeanLiesWithinTwoStandardErrorsNineteenTimesInTwenty) {
  for (const auto& [rows, memory] :
       {std::pair{20, 0.01}, {200, 0.01}, {200, 3.0}, {1000, 10.0}, {3000, 100.0}}) {
    const Trials trials = try_series(rows, memory, [](int, double) { return 0.0; });
    RecordProperty("covered_" + std::to_string(rows) + '_' + std::to_string(memory),
                   std::to_string(trials.covered));
    EXPECT_NEAR(trials.covered, 0.95, 0.025) << rows << " rows, correlated over " << memory;
    EXPECT_LT(trials.drifting, 0.03) << rows << " rows, correlated over " << memory;
  }
}

// Labels: slow
TEST(RunningMean, SheddingNeitherHidesTheErrorNorCountsAsDrift) {
  const Trials trials =
      try_series(1000, 5, [](int row, double phase) { return std::sin(0.13 * row + phase); });
  EXPECT_GT(trials.covered, 0.93);
  EXPECT_LT(trials.drifting, 0.02);
}

TEST(RunningMean, ATrendOrADyingTransientCountsAsDrift) {
  EXPECT_GT(try_series(100, 1, [](int row, double) { return 0.005 * row; }).drifting, 0.95);
  engine::RunningMean settling;
  engine::RunningMean settled;
  for (int row = 0; row < 300; ++row) {
    settling.add(1 + std::exp(-row / 20.0));
    settled.add(1 + 1e-4 * std::exp(-row / 20.0));
  }
  EXPECT_TRUE(settling.drifts(0));
  EXPECT_FALSE(settled.drifts(0));
  engine::RunningMean zero;
  for (int row = 0; row < 300; ++row) zero.add(0);
  EXPECT_FALSE(zero.drifts(0));
}

TEST(RunningMean, OneRowHasNoStandardErrorAndAConstantHasZero) {
  engine::RunningMean mean;
  mean.add(3);
  EXPECT_FALSE(mean.standard_error());
  mean.add(3);
  EXPECT_EQ(mean.standard_error(), 0);
}

}  // namespace
}  // namespace slipstream::tests
