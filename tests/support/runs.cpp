// Records and compares runs in memory, and builds the cases that many tests share.
#include "tests/support/runs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>

#include "tests/support/chunks.hpp"

namespace slipstream::tests {
namespace {

template <class Stored>
void widen(std::vector<double>& values, std::span<const std::byte> bytes) {
  const auto* first = reinterpret_cast<const Stored*>(bytes.data());
  values.insert(values.end(), first, first + bytes.size() / sizeof(Stored));
}

bool same_bits(const std::vector<double>& one, const std::vector<double>& other) {
  return one.size() == other.size() &&
         std::memcmp(one.data(), other.data(), one.size() * sizeof(double)) == 0;
}

testing::AssertionResult same_bits(const Frame& one, const Frame& other) {
  if (!std::ranges::equal(one.hits, other.hits, {}, &io::RayHit::bits, &io::RayHit::bits))
    return testing::AssertionFailure() << "the picture differs at step " << one.stamp.step;
  for (std::size_t field = 0; field < one.fields.size(); ++field) {
    if (!same_bits(one.fields[field], other.fields[field])) {
      return testing::AssertionFailure() << one.series.fields[field].name << " differs at step "
                                         << one.stamp.step << " on level " << one.series.level;
    }
  }
  for (std::size_t box = 0; box < one.refined.size(); ++box) {
    if (testing::AssertionResult result = same_bits(one.refined[box], other.refined.at(box)); !result)
      return result;
  }
  return testing::AssertionSuccess();
}

std::string toml_vector(const std::vector<int>& cells, std::vector<std::string> entries) {
  entries.resize(cells.size());
  return fmt::format("[\"{}\"]", fmt::join(entries, "\", \""));
}

}  // namespace

Point Frame::position(const Index& cell) const {
  Point point = series.origin;
  for (int axis = 0; axis < 3; ++axis) point[axis] += cell[axis] * series.spacing;
  return point;
}

void Recording::write(const io::FramePart& part) {
  if (before_part) before_part(part);
  const std::vector<Bytes> inflated = part.chunks.empty() ? std::vector<Bytes>() : values_of_chunks(part);
  std::vector<std::span<const std::byte>> values = part.values;
  values.insert(values.end(), inflated.begin(), inflated.end());
  const std::lock_guard lock(*mutex);
  const auto is_later = [&](const Frame& frame) {
    return std::tie(frame.series.name, frame.stamp.step) >= std::tie(part.series->name, part.stamp.step);
  };
  auto frame = std::ranges::find_if(frames, is_later);
  if (part.starts_frame())
    frame = frames.insert(frame, {*part.series, part.stamp, {values.size(), std::vector<double>()}});
  if (part.box > 0 && part.starts_box())
    frame->refined.push_back(
        {part.series->box(part.box), part.stamp, {values.size(), std::vector<double>()}});
  frame->hits.assign(part.hits.begin(), part.hits.end());
  Frame& box = part.box == 0 ? *frame : frame->refined.back();
  for (std::size_t field = 0; field < values.size(); ++field) {
    (part.series->value_bytes == sizeof(float) ? widen<float> : widen<double>)(box.fields[field],
                                                                               values[field]);
  }
}

const Frame& Recording::last_frame(std::string_view stream) const {
  const auto last = std::find_if(frames.rbegin(), frames.rend(),
                                 [&](const Frame& frame) { return frame.series.name == stream; });
  if (last != frames.rend()) return *last;
  throw std::out_of_range("the stream has no frame");
}

std::vector<std::int64_t> Recording::frame_steps() const {
  std::vector<std::int64_t> steps;
  for (const Frame& frame : frames) steps.push_back(frame.stamp.step);
  return steps;
}

double Recording::value(std::string_view column, const io::Row& row) const {
  return row.values.at(std::ranges::find(columns, column) - columns.begin());
}

engine::RunSetup read_case(std::string_view text, const Overrides& overrides,
                           const std::vector<engine::ModelType>& models) {
  config::Document document(text, "case.toml");
  for (const std::string& assignment : overrides) document.set(assignment);
  engine::RunSetup setup(engine::read_case(document, models));
  setup.prepare();
  return setup;
}

Recording record(const engine::RunSetup& setup, gpu::Devices devices) {
  Recording recording;
  recording.columns = setup.input().columns();
  engine::Simulation simulation(setup, std::move(devices));
  recording.steps_per_pass = simulation.memory().steps_per_pass;
  recording.outcome = simulation.run(recording, false);
  return recording;
}

Recording run_case(std::string_view text, const Overrides& overrides, gpu::Devices devices) {
  Recording recording = record(read_case(text, overrides), std::move(devices));
  EXPECT_EQ(recording.outcome.status, engine::Status::finished) << recording.outcome.message;
  return recording;
}

testing::AssertionResult same_bits(const Recording& one, const Recording& other) {
  if (one.frames.empty() || one.frame_steps() != other.frame_steps() || one.rows.empty() ||
      one.rows.size() != other.rows.size()) {
    return testing::AssertionFailure() << "frames or rows are missing";
  }
  for (std::size_t index = 0; index < one.frames.size(); ++index) {
    if (testing::AssertionResult result = same_bits(one.frames[index], other.frames[index]); !result)
      return result;
  }
  for (std::size_t index = 0; index < one.rows.size(); ++index) {
    if (!same_bits(one.rows[index].values, other.rows[index].values)) {
      return testing::AssertionFailure()
             << "the row differs at step " << one.rows[index].stamp.step << " in column "
             << std::ranges::mismatch(one.rows[index].values, other.rows[index].values).in1 -
                    one.rows[index].values.begin();
    }
  }
  return testing::AssertionSuccess();
}

double largest(const gpu::Box& box, const std::function<double(const Index&)>& error) {
  double result = 0;
  gpu::for_each_cell(box, [&](const Index& cell) {
    const double size = std::abs(error(cell));
    if (std::isnan(size) || size > result) result = size;
  });
  return result;
}

Overrides with(Overrides overrides, const Overrides& more) {
  overrides.insert(overrides.end(), more.begin(), more.end());
  return overrides;
}

Overrides everything(const std::string& field, const std::string& watched, double limit) {
  return {"time.steady=1e-9",
          "average.every_steps=3",
          "checkpoint={}",
          fmt::format("guard.lid={{ field = '{}', max = {}, action = 'clamp' }}", watched, limit),
          fmt::format("output.fields={{ fields = ['{0}', 'mean_{0}', 'rms_{0}'], every_steps = 40, precision "
                      "= 'double' }}",
                      field),
          "output.small={ stride = 2, keep_bits = 9, every_steps = 30 }",
          fmt::format("output.skin={{ isosurface = {{ field = '{}', value = {} }}, every_steps = 50 }}",
                      watched, 0.99 * limit),
          "output.view={ format = 'png', slice.y = 0.15, every_steps = 70 }"};
}

std::string stirred_case(const std::vector<int>& cells, std::string_view walls) {
  const auto vector = [&](std::vector<std::string> entries) {
    return toml_vector(cells, std::move(entries));
  };
  std::vector<double> size(cells.begin(), cells.end());
  for (double& length : size) length /= 100;
  std::string text =
      fmt::format(R"toml(model = "flow"
grid = {{ size = [{}], cells = [{}] }}
time = {{ steps = 24 }}
flow = {{ viscosity = 1e-3, density = 1.2, speed = 1, acceleration = {} }}
initial = {{ velocity = {}, pressure = "0.1 * noise()" }}
monitor = {{ every_steps = 5 }}
output.fields = {{ every_steps = 8, precision = "double" }}
[boundary]
default.type = "periodic"
)toml",
                  fmt::join(size, ", "), fmt::join(cells, ", "), vector({"3", "-2", "1"}),
                  vector({"sin(20*y + 9*z) + 0.2*noise()", "0.5*cos(17*x) + 0.2*noise()", "0.3*noise()"}));
  for (const char axis : walls) {
    std::vector<std::string> slide{"0.5 + 0.3*sin(30*(y + z))", "0.4*cos(25*(x - z))", "-0.3"};
    slide[axis - 'x'] = "0";
    text += fmt::format("{0}_min.type = \"wall\"\n{0}_max = {{ type = \"wall\", velocity = {1} }}\n", axis,
                        vector(slide));
  }
  return text;
}

Overrides in_motion(int dimensions) {
  const auto vector = [cells = std::vector(dimensions, 0)](std::vector<std::string> entries) {
    return toml_vector(cells, std::move(entries));
  };
  return {
      fmt::format(
          "body.rotor={{ shape = 'box', min = {}, max = {}, repeat = {{ count = 3, center = {} }}, spin = "
          "{{ rpm = 250, signal = 'cos(9 * t)', axis = [{}, 0, 1] }} }}",
          vector({"0.1", "0.098", "0.06"}), vector({"0.15", "0.102", "0.2"}), vector({"0.1", "0.1", "0.1"}),
          dimensions == 3 ? 0.2 : 0),
      fmt::format("body.bead={{ shape = 'sphere', center = {}, radius = 0.025, displacement = {} }}",
                  vector({"0.23", "0.25", "0.26"}), dimensions == 3 ? "[0, 0, '0.9 * t']" : "[0, '0.9 * t']"),
      fmt::format(
          "body.roller={{ shape = 'sphere', center = {}, radius = 0.03, spin = {{ rpm = -200, signal = "
          "'1 - t', surface_only = true }} }}",
          vector({"0.08", "0.22", "0.14"})),
      fmt::format("zone.fan={{ shape = 'box', min = {}, max = {}, axis = {}, pressure_rise = 0.2 }}",
                  vector({"0.013", "0.02", "-0.03"}), vector({"0.04", "0.2", "0.2"}),
                  vector({"1", "0.3", "0"})),
      fmt::format(
          "zone.foam={{ shape = 'sphere', center = {}, radius = 0.06, permeability = 2e-5, inertial_loss "
          "= 30 }}",
          vector({"0.05", "0.1", "0.1"})),
      "scalar.dye={ diffusivity = 1e-4, initial = 'sin(30 * x)' }",
      "output.blades={ surface = 'rotor', every_steps = 12 }"};
}

std::string endless_case() {
  std::string text = stirred_case({19, 14, 11}, "y");
  const std::size_t at = text.find(", acceleration");
  return text.erase(at, text.find(']', at) + 1 - at);
}

std::string stirred_tunnel(const std::vector<int>& cells, char along) {
  const auto vector = [&](std::vector<std::string> entries) {
    return toml_vector(cells, std::move(entries));
  };
  std::string text = stirred_case(cells, "");
  text.insert(text.find("viscosity"), "smagorinsky = 0.2, ");
  text.insert(text.find("every_steps = 8"),
              "fields = ['velocity', 'pressure', 'speed', 'vorticity', 'q_criterion', 'solid'], ");
  text += fmt::format(R"toml({0}_min = {{ type = "inlet", velocity = {1}, signal = "cos(100*t)" }}
{0}_max = {{ type = "outlet", pressure = 0.1, sponge = 0.15 }}
y_min.type = "slip"
y_max.type = "wall"
[body]
ball = {{ shape = "sphere", center = {2}, radius = 0.072, reference = {{ area = 1, speed = 1 }} }}
foil = {{ shape = "box", min = {3}, max = {4} }}
car = {{ shape = "ahmed", scale = 0.2, rotate = [0, 0, 30], translate = {5} }}
[probes]
)toml",
                      along, vector({"0.5 + y", "0.1*noise()", "0.4 + x"}), vector({"0.03", "0.05", "0.04"}),
                      vector({"0.1", "0.201", "0.1"}), vector({"0.4", "0.203", "0.4"}),
                      vector({"0.08", "0.06", "0.15"}));
  for (int probe = 0; probe <= 46; ++probe) {
    const auto at = [&](int axis) { return fmt::to_string(probe * cells[axis % cells.size()] / 4600.0); };
    text += fmt::format("p{} = {}\n", probe, vector({at(0), "0.22", at(2)}));
  }
  return text;
}

std::string warmed_case(const std::vector<int>& cells, std::string_view periodic) {
  std::string text = fmt::format(R"toml(model = "heat"
grid = {{ size = ["{}/100"], spacing = 0.01 }}
time = {{ steps = 24 }}
heat = {{ conductivity = 2, density = 1000, heat_capacity = 1, source = 1e4 }}
initial = {{ temperature = "300 + 20*sin(20*x + 9*y) + 5*noise()" }}
monitor = {{ every_steps = 5 }}
output.fields = {{ fields = ["temperature", "heat_flux", "solid"], every_steps = 8, precision = "double" }}
[boundary]
)toml",
                                 fmt::join(cells, "/100\", \""));
  const std::array conditions{R"toml("temperature", value = "310 + 50*y", signal = "1 + 0.1*sin(9*t)")toml",
                              R"toml("convection", coefficient = "100 + 900*y", ambient = 280)toml",
                              R"toml("flux", value = "4000*cos(30*x)", signal = "cos(20*t)")toml",
                              R"toml("insulated")toml",
                              R"toml("convection", coefficient = 500, ambient = "290 + 99*x")toml",
                              R"toml("temperature", value = 305)toml"};
  for (std::size_t face = 0; face < 2 * cells.size(); ++face) {
    const char axis = engine::axis_names[face / 2];
    text += fmt::format("{}_{} = {{ type = {} }}\n", axis, face % 2 == 0 ? "min" : "max",
                        periodic.find(axis) == std::string_view::npos ? conditions[face] : "'periodic'");
  }
  return text;
}

std::string warmed_bodies(const std::vector<int>& cells, std::string_view periodic, bool filled) {
  const auto vector = [&](std::vector<std::string> entries) {
    return toml_vector(cells, std::move(entries));
  };
  std::string text = warmed_case(cells, periodic);
  if (!filled) text.insert(text.find("heat ="), 1, '#');
  text +=
      fmt::format(R"toml([body.ball]
shape = "sphere"
center = {1}
radius = 0.083
conductivity = 9
density = 3000
heat_capacity = 1
power = 30
priority = 1
{0}
[body.slab]
shape = "box"
min = {2}
max = {3}
conductivity = 0.5
density = 400
heat_capacity = 1
source = "1e5 * (x + y)"
{0}
[probes]
)toml",
                  filled ? "" : "surface = { type = 'convection', coefficient = 300, ambient = 290 }",
                  vector({"0.03", "0.12", "0.04"}), vector({"-1", "0.1", "-1"}), vector({"1", "0.17", "1"}));
  for (int probe = 0; probe <= 23; ++probe) {
    const auto at = [&](int axis) { return fmt::to_string(probe * cells[axis % cells.size()] / 2300.0); };
    text += fmt::format("p{} = {}\n", probe, vector({at(0), "0.17", at(2)}));
  }
  return text;
}

}  // namespace slipstream::tests
