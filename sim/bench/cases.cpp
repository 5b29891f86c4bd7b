#include "sim/bench/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <numbers>

#include "config/examples.hpp"
#include "sim/geometry/shapes/loft.hpp"

namespace slipstream::bench {

Benchmark periodic_box(int dimensions, int side, std::int64_t steps) {
  constexpr int cells_a_wave = 32;
  constexpr double decay = 0.3;
  const double size = 2 * std::numbers::pi * std::max(1, side / cells_a_wave);
  // The Arnold-Beltrami-Childress flow and the Taylor vortices are exact solutions that keep their shape.
  const bool solid = dimensions == 3;
  const char* initial = solid ? R"toml(velocity = ["sin(z) + cos(y)", "sin(x) + cos(z)", "sin(y) + cos(x)"]
pressure = "-sin(z)*cos(y) - sin(x)*cos(z) - sin(y)*cos(x)")toml"
                              : R"toml(velocity = ["sin(x)*cos(y)", "-cos(x)*sin(y)"]
pressure = "(cos(2*x) + cos(2*y))/4")toml";
  const double end = solid ? decay : decay / 2;
  return {.text = fmt::format(R"toml(model = "flow"
grid = {{ size = [{}], cells = [{}] }}
time = {{ steps = {}, step = {} }}
flow = {{ viscosity = 1 }}
boundary.default.type = "periodic"
[initial]
{})toml",
                              fmt::join(std::vector(dimensions, size), ", "),
                              fmt::join(std::vector(dimensions, side), ", "), steps,
                              end / static_cast<double>(steps), initial),
          .exact =
              [solid](const engine::Point& p) {
                return std::exp(-decay) *
                       (solid ? std::sin(p[2]) + std::cos(p[1]) : std::sin(p[0]) * std::cos(p[1]));
              },
          .tolerance = 0.02};
}

Benchmark cavity(const engine::Index& cells, std::int64_t steps) {
  constexpr double lid = 0.02;
  constexpr double layer = 3;  // sqrt(viscosity * time), in cells.
  const double height = cells[1];
  return {
      .text = fmt::format(R"toml(model = "flow"
grid = {{ size = [{0}], cells = [{0}] }}
time = {{ steps = {1}, step = 1 }}
flow = {{ viscosity = {2} }}
boundary = {{ default.type = "wall", y_max = {{ type = "wall", velocity = [{3}, 0, 0] }} }})toml",
                          fmt::join(cells, ", "), steps, layer * layer / static_cast<double>(steps), lid),
      // The tolerance adds the slow return flow, which Stokes's first problem does not have.
      .exact = [height](const engine::Point& p) { return lid * std::erfc((height - p[1]) / (2 * layer)); },
      .tolerance = lid * (0.01 + 3 * layer / height),
      .from = {0.5, 0, 0.5},
      .to = {0.5, 1, 0.5}};
}

Benchmark channel(int side, std::int64_t steps, double speed) {
  constexpr double decay = 0.3;
  const double wave = std::numbers::pi / side;
  return {.text = fmt::format(R"toml(model = "flow"
grid = {{ size = [{0}, {0}], spacing = 1 }}
time = {{ steps = {1}, step = 1 }}
flow.viscosity = {2}
initial.velocity = ["{3} * sin({4} * y)", 0]
boundary = {{ default.type = "periodic", y_min.type = "wall", y_max.type = "wall" }})toml",
                              side, steps, decay / (wave * wave * static_cast<double>(steps)), speed, wave),
          .exact = [=](const engine::Point& p) { return speed * std::exp(-decay) * std::sin(wave * p[1]); },
          .tolerance = 0.01 * speed};
}

Benchmark cooling_cube(int side, std::int64_t steps) {
  constexpr double decay = 0.3;
  const double size = std::numbers::pi * std::max(1, side / 16);
  return {.text = fmt::format(R"toml(model = "heat"
grid = {{ size = [{0}, {0}, {0}], cells = [{1}, {1}, {1}] }}
time = {{ steps = {2}, step = {3} }}
heat = {{ conductivity = 1, density = 1, heat_capacity = 1 }}
initial.temperature = "sin(x) * sin(y) * sin(z)"
boundary.default = {{ type = "temperature", value = 0 }})toml",
                              size, side, steps, decay / 3 / static_cast<double>(steps)),
          .exact =
              [](const engine::Point& p) {
                return std::exp(-decay) * std::sin(p[0]) * std::sin(p[1]) * std::sin(p[2]);
              },
          .tolerance = 0.003,
          .field = "temperature"};
}

Benchmark tunnel(const engine::Index& cells, int facets, const std::filesystem::path& folder) {
  constexpr int probes = 100;
  // The radius is the unit of length.
  const double spacing = 8.0 / cells[1];
  const double length = cells[0] * spacing;
  io::write_stl(folder / "sphere.stl", geometry::sphere_mesh({}, 1, facets));
  std::string text = fmt::format(R"toml(model = "flow"
grid = {{ origin = [-6, -4, -4], size = [{}, 8, {}], spacing = {} }}
time.end = 3
flow = {{ viscosity = 1e-6, smagorinsky = 0.17 }}
initial.velocity = [1, 0, 0]
body.sphere = {{ file = "sphere.stl", reference = {{ area = "pi", speed = 1 }} }}
[boundary]
default.type = "slip"
z_min.type = "wall"
x_min = {{ type = "inlet", velocity = [1, 0, 0] }}
x_max = {{ type = "outlet", sponge = 2 }}
[probes]
)toml",
                                 length, cells[2] * spacing, spacing);
  for (int probe = 0; probe < probes; ++probe)
    text += fmt::format("wake{} = [{}, 0.3, 0.2]\n", probe, 1 + 0.1 * probe);
  // The exact solution is the potential flow ahead of the sphere. Sound from the start adds an error.
  return {.text = text,
          .exact = [](const engine::Point& p) { return 1 + std::pow(p[0], -3); },
          .tolerance = 0.08,
          .from = {0, 0.5, 0.5},
          .to = {4.3 / length, 0.5, 0.5},
          .folder = folder};
}

Benchmark uniform_stream(int side, std::int64_t steps, bool has_temperature) {
  constexpr int cells_a_wave = 32;
  constexpr double decay = 0.3;
  constexpr double speed = 0.03;
  const double wave = 2 * std::numbers::pi * std::max(1, side / cells_a_wave) / side;
  const auto time = static_cast<double>(steps);
  Benchmark stream{.text = fmt::format(R"toml(model = "flow"
grid = {{ size = [{0}, {0}, {0}], spacing = 1 }}
time = {{ steps = {1}, step = 1 }}
flow.viscosity = 0.01
boundary.default.type = "periodic"
initial.velocity = [{2}, {2}, {2}]
)toml",
                                       side, steps, speed),
                   .exact = [](const engine::Point& /*place*/) { return speed; },
                   .tolerance = 1e-4 * speed};
  if (!has_temperature) return stream;
  // A short run diffuses less, or it could not advance the temperature by two steps at once.
  const double diffusivity = std::min(decay / (3 * wave * wave * time), 0.02);
  stream.text += fmt::format(
      "initial.temperature = 'sin({} * (x + y + z))'\nheat = {{ conductivity = {}, heat_capacity = 1 }}\n",
      wave, diffusivity);
  stream.exact = [=](const engine::Point& p) {
    return std::exp(-3 * diffusivity * wave * wave * time) *
           std::sin(wave * (p[0] + p[1] + p[2] - 3 * speed * time));
  };
  stream.tolerance = 0.05;
  stream.field = "temperature";
  return stream;
}

Benchmark with_hot_sphere(Benchmark tunnel) {
  boost::replace_first(tunnel.text, "smagorinsky", "gravity = [0, 0, -1], smagorinsky");
  boost::replace_first(tunnel.text, "body.sphere = { ",
                       "heat = { conductivity = 1e-6, heat_capacity = 1, expansion = 0.01, reference = 0 "
                       "}\nbody.sphere = { temperature = 1, ");
  return tunnel;
}

Benchmark stirred_tank(int side, std::int64_t steps) {
  constexpr double tank = 0.3;
  constexpr double shaft = 0.02 * tank;
  constexpr double rate = 200 * std::numbers::pi / 30;
  constexpr double layer = 0.4 * shaft;  // sqrt(viscosity * time).
  const double step = 0.05 * tank / side / (rate * tank / 6);
  std::string text(config::find_example("stirred_tank").text);
  text.erase(text.find("[scalar"));
  const auto replace_line = [&](std::string_view start, const std::string& line) {
    const std::size_t first = text.find(fmt::format("\n{} =", start)) + 1;
    text.replace(first, text.find('\n', first) - first, line);
  };
  for (const char* key : {"average", "monitor"}) replace_line(key, "");
  replace_line("N", fmt::format("N = {}", side));
  replace_line("time", fmt::format("time = {{ steps = {}, step = {} }}", steps, step));
  replace_line("flow", fmt::format("flow = {{ viscosity = {}, smagorinsky = 0.1 }}",
                                   layer * layer / (step * static_cast<double>(steps))));
  // This is the first term of the solution for a cylinder that starts to turn. The line runs out from the
  // shaft.
  return {.text = text,
          .exact =
              [](const engine::Point& p) {
                const double radius = std::hypot(p[0], p[1]);
                return -p[1] / radius * rate * shaft * std::sqrt(shaft / radius) *
                       std::erfc((radius - shaft) / (2 * layer));
              },
          .tolerance = rate * shaft * (0.05 + 20.0 / side),
          .from = {0.5, 0.52 + 1.0 / side, 0.85},
          .to = {0.5, 0.7, 0.85}};
}

}  // namespace slipstream::bench
