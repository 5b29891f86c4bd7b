// Compares the time averages that a run accumulates with averages that the host computes from the run's
// frames and monitor rows.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/back_ends.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Averages);

/// Returns the mean and the standard deviation of the samples.
std::pair<double, double> two_pass(const std::vector<double>& samples) {
  const auto count = static_cast<double>(samples.size());
  double mean = 0;
  double variance = 0;
  for (const double sample : samples) mean += sample / count;
  for (const double sample : samples) variance += (sample - mean) * (sample - mean) / count;
  return {mean, std::sqrt(variance)};
}

/// Checks the averages in a stream that has a frame at each of steps 0 to 25. The stream's fields must be a
/// quantity, its mean and, optionally, its rms, in that order.
void expect_averaged(const Recording& run, double tolerance) {
  ASSERT_EQ(run.frames.size(), 26);
  for (std::size_t field = 1; field < run.frames[8].fields.size(); ++field)
    EXPECT_THAT(run.frames[8].fields[field], testing::Each(0.0)) << "before the first sample";
  const Frame& last = run.frames.back();
  for (std::size_t place = 0; place < last.fields[0].size(); ++place) {
    std::vector<double> samples;
    for (int step = 9; step <= 24; step += 3) samples.push_back(run.frames[step].fields[0][place]);
    const auto [mean, rms] = two_pass(samples);
    ASSERT_NEAR(last.fields[1][place], mean, tolerance);
    if (last.fields.size() <= 2) continue;
    ASSERT_NEAR(last.fields[2][place], rms, tolerance);
  }
}

Overrides averaging(const std::string& fields) {
  return {"time={ steps = 25, step = 5e-4 }", "average={ start = 3.5e-3, every_steps = 3 }",
          "output.fields.every_steps=1", "output.fields.fields=" + fields};
}

// Labels: serial
TEST_P(Averages, OfAFlowAreThoseOfItsSamples) {
  const std::string text = stirred_tunnel({37, 29, 23}, 'x');
  expect_averaged(run_case(text, averaging("['velocity', 'mean_velocity', 'rms_velocity']"), devices(3)),
                  1e-13);
  expect_averaged(
      run_case(stirred_case({31, 17}, "y"), averaging("['pressure', 'mean_pressure']"), devices()), 1e-13);
}

TEST_P(Averages, KeepASmallFluctuationAboutALargeTemperature) {
  Overrides overrides = averaging("['temperature', 'mean_temperature', 'rms_temperature']");
  expect_averaged(run_case(warmed_bodies({23, 29, 17}, "", false), overrides, devices(2)), 1e-11);
}

TEST_P(Averages, DoNotDependOnTheSplit) {
  const Overrides overrides{"output.fields.fields=['mean_velocity', 'rms_velocity', 'mean_pressure']"};
  const std::string text = stirred_tunnel({23, 29, 37}, 'z');
  EXPECT_TRUE(same_bits(run_case(text, overrides, devices()), run_case(text, overrides, devices(7))));
}

TEST(MonitorMeans, ARunThatEndsBeforeItsFirstSampleSaysSo) {
  const auto warnings = [](const Overrides& overrides) {
    const engine::RunSetup setup = read_case(stirred_case({12, 10}, "y"), overrides);
    return warnings_of(record(setup, open_devices(BackEnd::cpu)));
  };
  const Overrides steady{"time={ steps = 100000, step = 5e-4, steady = 0.1 }", "flow.viscosity=0.01"};
  EXPECT_THAT(warnings(with(steady, {"average.start=49"})),
              testing::HasSubstr("the results are last values"));
  EXPECT_THAT(warnings(with(steady, {"average.start=0"})), testing::Not(testing::HasSubstr("first sample")));
  EXPECT_THAT(warnings({"time={ steps = 19, step = 5e-4 }", "average.start=6e-3"}),
              testing::HasSubstr("fields are 0; lower"));
}

TEST(MonitorMeans, AreThoseOfTheScheduledRowsFromTheStart) {
  const Recording run =
      run_case(stirred_case({9, 8, 7}, "y"), {"time={ steps = 33, step = 5e-4 }", "average.start=5e-3"},
               open_devices(BackEnd::cpu));
  std::vector<double> samples;
  for (const io::Row& row : run.rows) {
    if (row.stamp.step >= 10 && row.stamp.step != 33) samples.push_back(run.value("max_speed", row));
  }
  const engine::RunningMean& mean = run.outcome.means.at("max_speed");
  EXPECT_EQ(mean.rows, 5);
  EXPECT_NEAR(mean.mean, two_pass(samples).first, 1e-13);
  EXPECT_NEAR(mean.deviation(), two_pass(samples).second, 1e-13);
}

}  // namespace
}  // namespace slipstream::tests
