#include "sim/cli/check_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ostream>
#include <regex>

#include "config/error.hpp"
#include "gpu/reductions.hpp"
#include "io/arrays/image_stack.hpp"
#include "sim/geometry/measures.hpp"
#include "sim/geometry/repair/edges.hpp"
#include "sim/geometry/repair/repair.hpp"

namespace slipstream::cli {
namespace {

/// The same facts, as JSON and as lines of text.
struct FileFacts {
  void say(std::string_view label, const std::string& line) {
    text += fmt::format("{:<22}{}\n", label, line);
  }

  nlohmann::ordered_json json;
  std::string text;
};

/// A mesh does not say its unit. Few parts are longer than 20 m, and few are shorter than 20 mm.
void guess_units(const io::Path& path, double longest, FileFacts& facts) {
  const bool is_gltf =
      std::regex_search(path.string(), std::regex(R"(\.gl(tf|b)(\.gz)?$)", std::regex::icase));
  const bool is_in_metres = longest < 20 || is_gltf;
  facts.json["likely_units"] = is_in_metres ? "m" : "mm";
  facts.json["likely_scale"] = is_in_metres ? 1 : 0.001;
  facts.say("Units", is_in_metres
                         ? fmt::format("probably metres, so it is {:.4g} m long", longest)
                         : fmt::format("probably millimetres, so it is {:.4g} m long; set scale = 0.001",
                                       longest / 1000));
  if (!is_in_metres)
    facts.say("", "a building, a ship or a site is more likely in metres, and needs no scale");
  facts.say("", fmt::format("in {}, it is {:.4g} m long; in centimetres {:.4g} m, and in inches {:.4g} m",
                            is_in_metres ? "millimetres" : "metres", is_in_metres ? longest / 1000 : longest,
                            longest / 100, longest * 0.0254));
}

FileFacts describe_mesh_file(const io::Path& path) {
  io::Mesh mesh = io::read_mesh(path);
  const geometry::Defects defects = geometry::repair(mesh);
  if (mesh.triangles.empty()) throw io::BadMesh("has only triangles of no size; export it again");
  double area = 0;
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle)
    area += geometry::length(geometry::normal_of(geometry::corners_of(mesh, triangle))) / 2;
  const std::size_t triangles = mesh.triangles.size();
  const std::unique_ptr<geometry::Shape> shape = geometry::make_mesh_shape(std::move(mesh));
  const geometry::Bounds bounds = shape->bounds();
  const double volume = geometry::enclosed_volume(*shape);
  geometry::Point shadows{};
  for (int axis = 0; axis < 3; ++axis) shadows[axis] = geometry::projected_area(*shape, bounds, axis, 3);

  FileFacts facts{{{"min", bounds.low},
                   {"max", bounds.high},
                   {"size", bounds.size()},
                   {"volume", volume},
                   {"surface_area", area},
                   {"projected_areas", shadows},
                   {"triangles", triangles},
                   {"open_edges", defects.open_edges},
                   {"shared_edges", defects.shared_edges},
                   {"flipped_triangles", defects.flipped_triangles}},
                  ""};
  // A mesh in map coordinates needs more digits.
  const int digits = geometry::length(bounds.low) > 100 * geometry::length(bounds.size()) ? 10 : 6;
  facts.say("Bounds", fmt::format("({0:.{2}g}) to ({1:.{2}g}), in the file's units",
                                  fmt::join(bounds.low, ", "), fmt::join(bounds.high, ", "), digits));
  facts.say("Size", fmt::format("{:.6g}", fmt::join(bounds.size(), " x ")));
  facts.say("Volume", fmt::format("{:.4g}{}", volume,
                                  defects.open_edges > 0 ? ", which is rough, since it is not closed" : ""));
  facts.say("Surface area", fmt::format("{:.4g}", area));
  facts.say("Projected areas", fmt::format("{:.4g} along x, {:.4g} along y, {:.4g} along z", shadows[0],
                                           shadows[1], shadows[2]));
  facts.say("Triangles",
            fmt::format("{}, {} of them turned round; {} open edges, {} between more than two triangles",
                        triangles, defects.flipped_triangles, defects.open_edges, defects.shared_edges));
  guess_units(path, std::ranges::max(bounds.size()), facts);
  return facts;
}

FileFacts describe_image_file(const io::Path& path) {
  const io::ImageStack stack = io::is_npy(path)
                                   ? io::ImageStack::of_array(path, io::ArrayLayout::of_npy(path))
                                   : io::ImageStack::of_tiff(path);
  std::vector<std::byte> slice(stack.row_bytes() * stack.size[1]);
  gpu::MinMaxSum values;
  for (int number = 0; number < stack.size[stack.slice_axis]; ++number) {
    stack.read_slice(slice);
    for (std::size_t at = 0; at < slice.size(); at += stack.type.bytes) {
      const double value = stack.type.load(&slice[at]);
      values.add({value, value, value});
    }
  }
  const double mean = values.sum / static_cast<double>(io::count_of(stack.size));
  FileFacts facts{
      {{"voxels", stack.size}, {"min_value", values.min}, {"max_value", values.max}, {"mean_value", mean}},
      ""};
  facts.say("Voxels", fmt::format("{} along x, y and z", fmt::join(stack.size, " x ")));
  facts.say("Values", fmt::format("from {:g} to {:g}, with a mean of {:.4g}", values.min, values.max, mean));
  return facts;
}

}  // namespace

bool check_file(const CheckOptions& options, const Console& console) {
  const io::Path& path = options.case_file;
  const bool is_mesh = std::regex_search(
      path.string(), std::regex(R"(\.(stl|obj|ply|3mf|gltf|glb)(\.gz)?$)", std::regex::icase));
  if (path.extension() == ".raw")
    throw config::InputError(
        path.string() + " does not say its shape and type; give those in a body of a case, and check that");
  if (!is_mesh && !io::is_npy(path) && (!io::is_tiff_stack(path) || std::filesystem::is_directory(path)))
    return false;
  if (!options.overrides.empty() || !options.folder.empty())
    throw config::InputError("--set and --out are for a case file, and " + path.string() + " is none");
  const auto refuse = [&](const std::exception& error) {
    return config::InputError(fmt::format("{} {}", path.string(), error.what()));
  };
  try {
    const FileFacts facts = is_mesh ? describe_mesh_file(path) : describe_image_file(path);
    console.out << (options.json ? facts.json.dump(2) + '\n' : facts.text);
  } catch (const io::BadMesh& error) {
    throw refuse(error);
  } catch (const io::BadArray& error) {
    throw refuse(error);
  }
  return true;
}

}  // namespace slipstream::cli
