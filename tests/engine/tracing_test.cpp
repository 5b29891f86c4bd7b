// Tests what the rays of a picture in 3D meet.
#include <gmock/gmock.h>

#include "io/render/solids.hpp"
#include "sim/geometry/vector.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using geometry::dot, geometry::length, geometry::operator+, geometry::operator-, geometry::operator*;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Tracing);

/// The speed is the distance from the centre, so its isosurface is a sphere.
constexpr std::string_view ball_case = R"toml(model = "flow"
grid = { size = [3.2, 2.4, 2.2], spacing = 0.1, origin = [-1, 2, 10] }
time.steps = 0
flow = { viscosity = 0.1, speed = 3 }
initial = { velocity = ["x - 0.7", "y - 3.25", "z - 11"], pressure = "x + 2*y + 3*z" }
boundary.default.type = "periodic"
[output.film]
format = "png"
isosurface = { field = "velocity", value = 0.8 }
fields = ["pressure"]
camera.size = [160, 128]
)toml";
constexpr Point ball_centre{0.7, 3.25, 11};

/// Compares each hit with a sphere, and checks that each ray that passes well inside its outline has one.
void expect_sphere(const io::Camera& camera, const std::vector<io::RayHit>& hits, double radius,
                   double tolerance, const std::function<double(const Point&)>& value) {
  int count = 0;
  for (int index = 0; index < std::ssize(hits); ++index) {
    const Point ray =
        camera.ray(index % camera.rays_across(), std::floor(1.0 * index / camera.rays_across()));
    const Point to_centre = ball_centre - camera.position;
    const double nearest = dot(to_centre, ray) / dot(ray, ray);
    const io::RayHit hit = hits[index];
    if (!hit.exists()) {
      ASSERT_GT(length(nearest * ray - to_centre), radius - tolerance) << "ray " << index;
      continue;
    }
    ++count;
    const Point out = hit.depth() * ray - to_centre;
    ASSERT_NEAR(length(out), radius, tolerance);
    ASSERT_LT((hit.depth() - nearest) * length(ray), 0.05) << "it is on the far side";
    ASSERT_NEAR(hit.value(), value(ball_centre + out), 1e-3);
    if ((nearest - hit.depth()) * length(ray) < 0.05) continue;
    // At the border of a refined box, the normal is a one-sided difference.
    ASSERT_NEAR(hit.right(), dot(out, camera.right) / radius, 0.07);
    ASSERT_NEAR(hit.up(), dot(out, camera.up) / radius, 0.07);
  }
  EXPECT_GT(count, 1000);
}

TEST_P(Tracing, RaysMeetTheIsosurfaceInTheSamePlacesOnAnySplit) {
  for (const Overrides& overrides :
       {Overrides{},
        {"grid.size=[2.8, 2.4, 3.0]", "output.film.camera={ position = [0.7, 3.25, 16], size = [128, 128] }"},
        {"refine.half={ level = 1, min = [-0.4, 2.4, 10.3], max = [0.8, 3.6, 11.4] }"},
        {"output.film.region={ min = [-0.3, 2.2, 10], max = [1.8, 9, 99] }"}}) {
    const Recording run = run_case(ball_case, overrides, devices());
    const Frame& frame = run.last_frame("film");
    expect_sphere(frame.series.scene->camera, frame.hits, 0.8, 0.005, [](const Point& at) {
      return dot(at, {1, 2, 3});
    });
    for (const int partitions : {2, 7})
      EXPECT_TRUE(same_bits(run, run_case(ball_case, overrides, devices(partitions))));
  }
}

// Labels: serial
TEST_P(Tracing, ASurfaceHasNoHolesWhereItEndsAtEmptyCells) {
  const Recording run = run_case(R"toml(model = "heat"
grid = { size = [12, 12, 12], spacing = 1 }
time.steps = 0
initial.temperature = "z"
boundary.default.type = "insulated"
body.bar = { shape = "box", min = [4, 4, 1], max = [8, 8, 11], material = "copper" }
[output.film]
format = "png"
isosurface = { field = "temperature", value = 6.2 }
camera = { position = [19, 13, 9], size = [256, 256] })toml",
                                 {}, devices());
  const Frame& frame = run.last_frame("film");
  const io::Camera& camera = frame.series.scene->camera;
  int inside = 0;
  for (int index = 0; index < std::ssize(frame.hits); ++index) {
    const Point ray =
        camera.ray(index % camera.rays_across(), std::floor(1.0 * index / camera.rays_across()));
    const Point at = camera.position + (6.2 - camera.position[2]) / ray[2] * ray;
    if (std::max(std::abs(at[0] - 6), std::abs(at[1] - 6)) > 2) continue;
    ++inside;
    ASSERT_TRUE(frame.hits[index].exists()) << at[0] << ", " << at[1];
  }
  EXPECT_GT(inside, 500);
}

TEST_P(Tracing, SlabsOfOnePointOrNoneChangeNothing) {
  const Overrides overrides{"output.film.stride=3"};
  EXPECT_TRUE(
      same_bits(run_case(ball_case, overrides, devices()), run_case(ball_case, overrides, devices(15))));
}

TEST(PicturesIn3D, ABodyIsSeenWhereItIsAndNoIsosurfaceWrapsIt) {
  const Recording run = run_case(ball_case,
                                 {"body.ball={ shape = 'sphere', center = [0.7, 3.25, 11], radius = 0.6 }",
                                  "output.film.isosurface.value=0.3"},
                                 open_devices(BackEnd::cpu));
  const Frame& frame = run.last_frame("film");
  EXPECT_TRUE(std::ranges::none_of(frame.hits, &io::RayHit::exists));
  io::ThreadPool pool(2);
  const std::vector<io::RayHit> body = io::trace_solids(*frame.series.scene, pool);
  expect_sphere(frame.series.scene->camera, body, 0.6, 1e-4, [](const Point& /*at*/) { return 1; });
}

TEST(PicturesIn3D, TheDefaultCameraFramesTheBodyAndItsWake) {
  for (const int sign : {1, -1}) {
    engine::RunSetup setup = read_case(
        ball_case, {"grid={ size = [8, 3, 3], origin = [-4, -1.5, -1.5], spacing = 0.25 }", "initial={}",
                    "body.b={ shape = 'box', min = [-0.25, -0.25, -0.25], max = [0.25, 0.25, 0.25] }",
                    std::string("boundary.x_") + (sign > 0 ? "min={ velocity = [1" : "max={ velocity = [-1") +
                        ", 0, 0], type = 'inlet' }",
                    std::string("boundary.x_") + (sign > 0 ? "max" : "min") + ".type=outlet"});
    setup.prepare();
    const io::Camera& camera = setup.input().outputs[0].series.scene->camera;
    const auto across = [&](double x) {
      return camera.project({sign * x, 0, 0}).value()[0] / camera.rays_across();
    };
    EXPECT_THAT(across(-0.25), testing::AllOf(testing::Gt(0.02), testing::Lt(0.3)));
    EXPECT_THAT(across(2.25), testing::AllOf(testing::Gt(0.7), testing::Lt(0.98)));
    EXPECT_GT(camera.position[2], 0);
  }
}

}  // namespace
}  // namespace slipstream::tests
