#include "sim/geometry/images/image_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpu/cpu/parallel.hpp"
#include "io/arrays/image_stack.hpp"
#include "io/hdf5/compress.hpp"

namespace slipstream::geometry {
namespace {

io::ArrayLayout read_raw_layout(const config::Value& table) {
  if (!table["shape"].exists())
    table["shape"].fail("is missing; a raw file needs its numbers of voxels, as [z, y, x], and its type");
  const config::Names types{"uint8", "uint16", "uint32", "int8", "int16", "int32", "float32", "float64"};
  const std::string& type = types[table["type"].choice(types)];
  const bool is_big_endian = table["byte_order"].or_default("little").choice({"little", "big"}) == 1;
  const int bits = std::stoi(type.substr(type.find_first_of("1368")));
  io::ArrayLayout layout{.type = io::NumberType::find(type.front(), bits / 8, is_big_endian).value(),
                         .shape = {}};
  for (const config::Value& size : table["shape"].entries())
    layout.shape.push_back(size.integer(1, 100'000'000));
  if (table["header"].exists()) layout.offset = table["header"].integer(0, std::int64_t{1} << 40);
  return layout;
}

io::ImageStack open_stack(const config::Value& table, const io::Path& path) {
  if (!io::is_npy(path) && !io::is_tiff_stack(path))
    return io::ImageStack::of_array(path, read_raw_layout(table));
  for (const char* key : {"shape", "type", "byte_order", "header"}) {
    if (table[key].exists()) table[key].fail("is for a raw file, and this file says that itself; remove it");
  }
  return io::is_npy(path) ? io::ImageStack::of_array(path, io::ArrayLayout::of_npy(path))
                          : io::ImageStack::of_tiff(path);
}

/// Which voxel each cell takes.
struct VoxelMap {
  VoxelMap(const Grid& grid, const Point& origin, double voxel, const Index& voxels) : cells(grid) {
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      for (int cell = 0; cell < grid.cells[axis]; ++cell) {
        const double place = (grid.origin[axis] + (cell + 0.5) * grid.spacing - origin[axis]) / voxel + 1e-6;
        if (place < 0 || place >= voxels[axis]) continue;
        if (taken[axis].empty()) cells.origin[axis] += cell * grid.spacing;
        taken[axis].push_back(static_cast<int>(place));
      }
      cells.cells[axis] = static_cast<int>(taken[axis].size());
    }
    if (grid.dimensions == 2) taken[2] = {0};
  }

  Grid cells;  ///< The part of the grid that the image covers.
  std::array<std::vector<int>, 3> taken;
};

/// Decides which values are solid, and notes what it has seen. Each thread needs its own, on its own cache
/// lines.
class alignas(64) Threshold {
 public:
  explicit Threshold(const std::optional<config::Expression>& solid) {
    if (solid) evaluator_.emplace(*solid, 0);
  }

  bool is_solid(double value) {
    if (value == last_) return was_solid_;
    if (!std::isfinite(value))
      throw io::BadArray(fmt::format("holds {}, and all values must be finite", value));
    last_ = value;
    min = std::min(min, value);
    max = std::max(max, value);
    if (value != 0) least_nonzero = std::min(least_nonzero, value);
    const double answer = evaluator_ ? evaluator_->of_inputs({&value, 1}) : value != 0 ? 1 : 0;
    is_comparison = is_comparison && (answer == 0 || answer == 1);
    was_solid_ = answer != 0;
    (was_solid_ ? has_solid : has_fluid) = true;
    return was_solid_;
  }

  void add(const Threshold& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    least_nonzero = std::min(least_nonzero, other.least_nonzero);
    has_solid = has_solid || other.has_solid;
    has_fluid = has_fluid || other.has_fluid;
    is_comparison = is_comparison && other.is_comparison;
  }

  double min = endless;
  double max = -endless;
  double least_nonzero = endless;
  bool has_solid = false;
  bool has_fluid = false;
  bool is_comparison = true;

 private:
  std::optional<config::Evaluator> evaluator_;
  double last_ = std::nan("");
  bool was_solid_ = false;
};

void require_sound_threshold(const config::Value& solid, const Threshold& seen) {
  const std::string range = fmt::format("the values in the box range from {:g} to {:g}", seen.min, seen.max);
  const std::string example = fmt::format("\"value > {:g}\"", seen.min / 2 + seen.max / 2);
  if (!solid.exists() && (seen.min != 0 || seen.least_nonzero != seen.max))
    solid.fail(fmt::format("is missing, and {}; say which are solid, such as {}", range, example));
  if (!seen.is_comparison) solid.fail("must be a comparison, such as " + example);
  if (!seen.has_solid || !seen.has_fluid)
    solid.fail(fmt::format("holds for {} voxel, since {}", seen.has_solid ? "every" : "no", range));
}

/// Reads all slices into `image`, and returns their checksum.
std::uint32_t fill_image(const io::ImageStack& stack, const VoxelMap& map, const config::Value& key,
                         VoxelImage& image) {
  std::optional<config::Expression> solid;
  if (key.exists()) solid.emplace(key, config::Names{"value"}, false);
  if (solid && !solid->varies())
    key.fail(R"(must be a comparison of the voxel's value, such as "value > 0.5")");
  const int rows = map.cells.cells[1];
  const int tasks = std::min(gpu::cpu::thread_count(), rows);
  std::vector<Threshold> thresholds;
  thresholds.reserve(tasks);
  for (int task = 0; task < tasks; ++task) thresholds.emplace_back(solid);

  const int across = stack.slice_axis;
  const int along = 2 - across;
  std::vector<std::byte> slice(stack.row_bytes() * stack.size[1]);
  std::uint32_t sum = 0;
  for (int number = 0, layer = 0; number < stack.size[across]; ++number) {
    stack.read_slice(slice);
    sum = io::checksum(slice, sum);
    for (; layer < map.cells.cells[across] && map.taken[across][layer] == number; ++layer) {
      gpu::cpu::parallel_for(tasks, [&](int task) {
        Threshold& own = thresholds[task];
        const Box share = map.cells.box().with_range(across, layer, layer + 1).split(1, task, tasks);
        gpu::for_each_cell(share.with_range(along, 0, 1), [&](Index cell) {
          const std::byte* row = &slice[map.taken[1][cell[1]] * stack.row_bytes()];
          for (const std::int64_t voxel : map.taken[along]) {
            if (own.is_solid(stack.type.load(row + voxel * stack.type.bytes))) image.fill(cell);
            ++cell[along];
          }
        });
      });
    }
  }
  for (const Threshold& other : std::span(thresholds).subspan(1)) thresholds.front().add(other);
  require_sound_threshold(key, thresholds.front());
  return sum;
}

}  // namespace

bool names_image(const config::Value& table) {
  if (!table["file"].exists()) return false;
  const io::Path path = table["file"].path();
  return table["voxel"].exists() || io::is_npy(path) || path.extension() == ".raw" ||
         (io::is_tiff_stack(path) && !std::filesystem::is_directory(path));
}

std::shared_ptr<const VoxelImage> read_image(const config::Value& table, const Grid& grid,
                                             engine::Warnings& warnings) {
  if (!table["voxel"].exists()) table["voxel"].fail("is missing; add the side of a voxel, in metres");
  if (table["inside"].or_default("solid").choice({"solid", "fluid"}) == 1)
    table["inside"].fail(R"(is not for an image; say which voxels are solid, as in solid = "value == 0")");
  const double voxel = table["voxel"].positive();
  const Point origin = table["origin"].exists() ? engine::read_point(table["origin"], grid) : grid.origin;
  const io::Path path = table["file"].path();
  try {
    const io::ImageStack stack = open_stack(table, path);
    const std::string size = fmt::format(
        "{} voxels along {}",
        fmt::join(stack.size.begin(), stack.size.begin() + (stack.size[2] > 1 ? 3 : grid.dimensions), " x "),
        stack.size[2] > 1 || grid.dimensions == 3 ? "x, y and z" : "x and y");
    if (grid.dimensions == 2 && stack.size[2] > 1)
      throw io::BadArray("has " + size + ", and a 2D case takes one slice");
    if (stack.size[2] == 1 && grid.cells[2] * grid.spacing > 1.5 * voxel && grid.dimensions == 3)
      throw io::BadArray(
          "has only one slice, and the box is deeper; save a stack with one page for each slice, or make the "
          "case 2D");
    const VoxelMap map(grid, origin, voxel, stack.size);
    if (map.cells.box().empty())
      table.fail(
          fmt::format("covers no cell with its {}; check voxel, which is in metres, and origin", size));
    auto image = std::make_shared<VoxelImage>(map.cells);
    const std::uint32_t sum = fill_image(stack, map, table["solid"], *image);
    table["file"].note_reading(fmt::format("an image of {} with checksum {:08x}", size, sum));

    bool is_cropped = false;
    for (int axis = 0; axis < grid.dimensions; ++axis)
      is_cropped = is_cropped || stack.size[axis] * voxel > (map.cells.cells[axis] + 1) * grid.spacing;
    if (is_cropped && map.cells.cells != grid.cells) {
      warnings.push_back(table["file"].message(fmt::format(
          "has {}, so it reaches out of the box but does not fill it; an array's axes are z, y and x",
          size)));
    }
    if (grid.spacing > 1.01 * voxel) {
      warnings.push_back(
          table["voxel"].message("is smaller than the cells. Each cell takes only the voxel at its centre, "
                                 "so narrow pores may close"));
    }
    return image;
  } catch (const io::BadArray& error) {
    table["file"].fail(fmt::format("{} {}", path.string(), error.what()));
  }
}

}  // namespace slipstream::geometry
