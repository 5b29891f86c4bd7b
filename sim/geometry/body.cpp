#include "sim/geometry/body.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/hdf5/compress.hpp"
#include "io/mesh/earlier_reading.hpp"
#include "sim/engine/case/names.hpp"
#include "sim/engine/grid/faces.hpp"
#include "sim/geometry/images/image_file.hpp"
#include "sim/geometry/placement.hpp"
#include "sim/geometry/shapes/loft.hpp"
#include "sim/geometry/shapes/sheet.hpp"
#include "sim/geometry/voxels/body_instance.hpp"

namespace slipstream::geometry {
namespace {

using config::Value;
using engine::read_point;

/// Returns the body's `center`, after its motion. `axis` is turned with it.
Point read_centre(Body& body, const Grid& grid, Point& axis, engine::Warnings& warnings) {
  body.middle = read_point(body.table["center"], grid);
  if (const std::optional<Motion> motion = read_shape_motion(body.table, grid, body.middle, warnings)) {
    body.middle = (*motion)(body.middle);
    axis = motion->turned(axis);
  }
  return body.middle;
}

void read_sphere(Body& body, const Grid& grid, engine::Warnings& warnings) {
  body.is_ball = true;
  Point unused{};
  body.shape = make_sphere(read_centre(body, grid, unused, warnings), body.table["radius"].positive());
}

void read_box(Body& body, const Grid& grid, engine::Warnings& warnings) {
  Bounds bounds = bounds_of(grid);
  const Point low = read_point(body.table["min"], grid);
  const Point high = read_point(body.table["max"], grid);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (high[axis] <= low[axis])
      body.table["max"].fail(fmt::format("must be greater than min along {}", engine::axis_names[axis]));
    bounds.low[axis] = low[axis];
    bounds.high[axis] = high[axis];
  }
  body.shape = make_box(bounds);
  if (const std::optional<Motion> motion = read_shape_motion(body.table, grid, bounds.middle(), warnings))
    body.shape = make_moved(body.shape, *motion);
}

void read_cylinder(Body& body, const Grid& grid, engine::Warnings& warnings) {
  const double radius = body.table["radius"].positive();
  Point& axis = body.axis;
  if (body.table["axis"].exists()) axis = read_direction(body.table["axis"], grid);
  Point centre = read_centre(body, grid, axis, warnings);
  if (body.table["length"].exists()) {
    body.shape = make_cylinder(centre, axis, radius, body.table["length"].positive());
    return;
  }
  // An infinite cylinder only has to reach through the box, and one cell beyond it.
  const Bounds box = bounds_of(grid);
  centre = centre + dot(box.middle() - centre, axis) * axis;
  const double through = dot(box.size(), {std::abs(axis[0]), std::abs(axis[1]), std::abs(axis[2])});
  body.shape = make_cylinder(centre, axis, radius, through + 2 * grid.spacing);
}

/// Scales, centres, rotates and translates, in that order. Returns where the mesh's middle has gone.
Point move(io::Mesh& mesh, const Value& table, const Grid& grid) {
  const double scale = table["scale"].or_default(1.0).positive();
  Bounds bounds;
  for (Point& point : mesh.points) bounds.add(point = scale * point);
  Point middle = bounds.middle();
  if (table["center"].exists()) {
    const Point shift = read_point(table["center"], grid) - middle;
    for (Point& point : mesh.points) point = point + shift;
    middle = middle + shift;
    table["pivot"].or_default("center");
  }
  const Motion motion = read_motion(table, grid, middle);
  std::ranges::transform(mesh.points, mesh.points.begin(), motion);
  return motion(middle);
}

/// Makes a sheet solid between itself and a face of the box. `bounds` are those of the sheet.
void close_sheet(Body& body, io::Mesh& mesh, const Bounds& bounds, const Grid& grid) {
  const Value side = body.table["solid_side"];
  const int face = side.choice(engine::face_names(grid));
  if (body.defects.open_edges == 0) side.fail("is for an open sheet, and this mesh is closed; remove it");
  if (body.is_duct) side.fail("already says where the fluid is; remove inside = \"fluid\"");
  const int axis = face / 2;
  const Bounds box = bounds_of(grid);
  extrude_sheet(mesh, axis,
                face % 2 == 0 ? std::min(box.low[axis], bounds.low[axis]) - 2 * grid.spacing
                              : std::max(box.high[axis], bounds.high[axis]) + 2 * grid.spacing);
  body.defects.open_edges = 0;
}

void place_mesh(Body& body, io::Mesh mesh, const Grid& grid) {
  body.defects = repair(mesh);
  body.triangles = std::ssize(mesh.triangles);
  if (body.triangles == 0) body.table["file"].fail("has only triangles of no size; export it again");
  double farthest = 0;
  for (const Point& point : mesh.points) farthest = std::max(farthest, length(point));
  body.middle = move(mesh, body.table, grid);
  if (grid.dimensions == 2) body.middle[2] = 0;
  body.rounding = farthest * body.table["scale"].positive() * std::numeric_limits<float>::epsilon() / 2;
  Bounds bounds;
  for (const Point& point : mesh.points) bounds.add(point);
  if (!(length(bounds.size()) > 1e-30 && length(bounds.size()) < 1e30))
    body.table["scale"].fail("leaves the mesh with no usable size");
  if (grid.dimensions == 2 && bounds.size()[2] < 1e-6 * length(bounds.size()))
    body.table["file"].fail("is flat, and a 2D case takes a cut through a solid; extrude it along z");
  if (grid.dimensions == 2 && !(bounds.low[2] < 0 && bounds.high[2] > 0)) {
    for (Point& point : mesh.points) point[2] -= bounds.middle()[2];
  }
  if (body.table["solid_side"].exists()) close_sheet(body, mesh, bounds, grid);
  // The nudge must exceed the rounding error of single precision, in which meshes are stored and rays cast.
  body.nudge =
      std::clamp(2e-6 * length(bounds.size()), 3e-4 * grid.spacing, 4e-3 * grid.spacing) * jitter_direction;
  body.shape = make_mesh_shape(std::move(mesh));
}

void read_ahmed(Body& body, const Grid& grid, engine::Warnings& /*warnings*/) {
  const Value slant = body.table["slant"].or_default(25.0);
  require_plain_degrees(slant);
  if (slant.number() < 0 || slant.number() > 90) slant.fail("must be from 0 to 90 degrees");
  place_mesh(body, ahmed_body(slant.number()), grid);
}

std::string fingerprint(const io::Mesh& mesh) {
  const std::uint32_t sum = io::checksum(std::as_bytes(std::span(mesh.points)),
                                         io::checksum(std::as_bytes(std::span(mesh.triangles))));
  return fmt::format("a mesh of {} triangles with checksum {:08x}", mesh.triangles.size(), sum);
}

void read_file(Body& body, const Grid& grid, engine::Warnings& /*warnings*/) {
  const std::filesystem::path path = body.table["file"].path();
  try {
    io::Mesh mesh = io::read_mesh(path);
    // A run that an earlier version started resumes with the mesh exactly as that version read it.
    if (const auto earlier = body.table["file"].earlier_reading(); earlier && earlier != fingerprint(mesh)) {
      std::optional<io::Mesh> other = io::read_mesh_as_earlier(path);
      if (other && earlier == fingerprint(*other)) mesh = std::move(*other);
    }
    body.table["file"].note_reading(fingerprint(mesh));
    place_mesh(body, std::move(mesh), grid);
  } catch (const io::BadMesh& error) {
    body.table["file"].fail(fmt::format("{} {}", path.string(), error.what()));
  }
}

void read_image_body(Body& body, const Grid& grid, engine::Warnings& warnings) {
  body.shape = body.image = read_image(body.table, grid, warnings);
}

struct ShapeType {
  std::string name;
  config::Names keys;
  void (*read)(Body& body, const Grid& grid, engine::Warnings& warnings);
};

const ShapeType& read_type(const Value& table, config::Names keys) {
  static const ShapeType image{"", image_keys, read_image_body};
  static const ShapeType file{"", {"file", "scale", "center", "solid_side"}, read_file};
  static const std::vector<ShapeType> shapes{
      {"sphere", {"shape", "center", "radius"}, read_sphere},
      {"box", {"shape", "min", "max"}, read_box},
      {"cylinder", {"shape", "center", "radius", "axis", "length"}, read_cylinder},
      {"ahmed", {"shape", "slant", "scale"}, read_ahmed}};
  const bool is_image = names_image(table);
  config::Names names;
  for (const ShapeType& shape : shapes) names.push_back(shape.name);
  if (!is_image && !table.either("shape", "file").exists()) {
    table["shape"].fail(fmt::format("is missing; add one of \"{}\", or a file", fmt::join(names, "\", \"")));
  }
  const ShapeType& type = is_image                 ? image
                          : table["file"].exists() ? file
                                                   : shapes[table["shape"].choice(names)];
  for (const std::string& key : type.keys) std::erase(keys, key);
  keys.insert(keys.begin(), type.keys.begin(), type.keys.end());
  keys.emplace_back("inside");
  if (!is_image) keys.insert(keys.end(), {"rotate", "pivot", "translate", "repeat"});
  table.allow(keys);
  return type;
}

std::string describe(const Bounds& bounds, const Grid& grid) {
  const auto corner = [&](const Point& point) {
    return fmt::format("({:.4g})", fmt::join(point.begin(), point.begin() + grid.dimensions, ", "));
  };
  return fmt::format("{} to {}", corner(bounds.low), corner(bounds.high));
}

}  // namespace

std::vector<Body> read_bodies(const Value& table, const Grid& grid, const config::Names& model_keys,
                              engine::Warnings& warnings) {
  std::vector<Body> bodies;
  for (const std::string& name : table.names()) {
    if (!table[name].is_table())
      table[name].fail("belongs to a body; put it under [body.NAME], with a name of your own");
    engine::require_column_name(table, name);
    Body& body = bodies.emplace_back(Body{name, table[name]});
    const ShapeType& type = read_type(body.table, model_keys);
    body.is_duct = body.table["inside"].or_default("solid").choice({"solid", "fluid"}) == 1;
    body.nudge = 1e-8 * grid.spacing * jitter_direction;
    type.read(body, grid, warnings);
    body.size = body.shape->bounds().size();
    if (!body.table["center"].exists()) body.middle = body.shape->bounds().middle();
    repeat(body, grid);

    const Bounds bounds = body.shape->bounds();
    const Bounds box = bounds_of(grid);
    if (!bounds.overlaps(box) && !body.table["displacement"].exists())
      refuse_misplaced(body, grid, "lies outside the box, and covers no cell");
    if (!describe_oversize(body, grid).empty() && !body.is_duct &&
        !body.shape->comes_near(box.middle(), length(box.size())))
      refuse_misplaced(body, grid,
                       BodyInstance{&body}.contains(box.middle(), grid.dimensions) ? "covers every cell"
                                                                                   : "covers no cell");
    if (body.defects.open_edges > 0) {
      warnings.push_back(body.table["file"].message(fmt::format(
          "is not closed: it has {} open edges. What it mostly surrounds counts as inside; see "
          "that with `slipstream check --out DIR`, or close the mesh. For terrain, add solid_side",
          body.defects.open_edges)));
    }
    if (body.rounding > 0.1 * grid.spacing) {
      warnings.push_back(body.table["file"].message(
          fmt::format("lies so far from its own origin that single precision moves its vertices by up to "
                      "{:.2g} m; move it there before you export it",
                      body.rounding)));
    }
    if (body.triangles > 0 && length(bounds.size()) > 30 * length(bounds_of(grid).size())) {
      warnings.push_back(body.table.message(
          fmt::format("spans {} m, far more than the box; if the file is in millimetres, set scale = 0.001",
                      describe(bounds, grid))));
    }
  }
  return bodies;
}

std::string describe_oversize(const Body& body, const Grid& grid) {
  const double factor = length(body.size) / length(bounds_of(grid).size());
  return factor > 5 ? fmt::format("is {:.0f} times as large as the box", factor) : "";
}

void blame_oversized_mesh(const std::vector<Body>& bodies, const Grid& grid, std::string_view problem) {
  for (const Body& body : bodies) {
    if (body.triangles > 0 && !describe_oversize(body, grid).empty()) refuse_misplaced(body, grid, problem);
  }
}

void refuse_misplaced(const Body& body, const Grid& grid, std::string_view problem) {
  const Bounds bounds = body.shape->bounds();
  const std::string oversize = describe_oversize(body, grid);
  const bool large = !oversize.empty();
  const char* remedy = large ? "Lengths are in metres: were these meant as millimetres?"
                             : "Check its size and place, or use smaller cells";
  if (body.defects.open_edges > 0)
    remedy = "The mesh is not closed; cap its ends, or check its size and place";
  if (body.table["file"].exists() && body.triangles > 0 && !body.table["center"].exists() &&
      !bounds.overlaps(bounds_of(grid)))
    remedy = "Check its scale, and give it a center to put its middle there";
  if (large && body.triangles > 0) remedy = "If the file is in millimetres, set scale = 0.001";
  body.table.fail(fmt::format("{}{}: it spans {} m, and the box {} m in cells of {:g} m. {}", problem,
                              large ? ", and " + oversize : "", describe(bounds, grid),
                              describe(bounds_of(grid), grid), grid.spacing, remedy));
}

}  // namespace slipstream::geometry
