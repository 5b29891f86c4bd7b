// The interface through which a run hands over its output: frames, monitor rows and checkpoints.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/render/ray_hit.hpp"

namespace slipstream::io {

using Triple = std::array<int, 3>;

inline std::size_t count_of(const Triple& size) {
  return std::size_t{1} * size[0] * size[1] * size[2];
}

struct Range {
  double low = 0;
  double high = 0;
};

struct Field {
  std::string name;
  int components = 1;
  std::string units;
  bool is_double = false;  ///< If true, the field is stored as double whatever the precision of its series.
  /// Pictures use these: the range that the field is likely to reach, and its only nonzero component, if any.
  std::optional<Range> usual{};
  std::optional<int> only_component{};
  std::optional<Range> from_rest{};   ///< It replaces `usual` if the field starts uniform.
  std::optional<double> tolerance{};  ///< No value has been changed by more than this.
  bool is_average = false;            ///< It is 0 before the first sample.
};

struct Block {
  Triple low{};
  Triple size{};
};

enum class Format { hdf, vtp, png, checkpoint };

struct Scene;
struct SurfaceMap;

/// What all frames of an output stream have in common. Axes are x, y, z.
struct Series {
  std::string name;
  Triple points{};
  std::array<double, 3> origin{};  ///< This is the position of the first point.
  double spacing = 0;
  double thickness = 0;  ///< An axis with one point is shown this thick, which is one cell.
  std::size_t value_bytes = sizeof(float);
  std::vector<Field> fields{};
  Format format = Format::hdf;
  bool compress = false;
  double iso_value = 0;          ///< An isosurface lies where the first field has this value.
  std::optional<Range> range{};  ///< This is the colour range of a png.
  std::vector<Block> shares{};   ///< With several ranks, each has one block, which may be empty.
  /// It is set if the points are facets of a body's surface. The encoder calls it once.
  std::function<SurfaceMap()> surface{};
  /// It is set for a picture in 3D, whose last field gives the colours.
  std::shared_ptr<const Scene> scene{};
  int level = 0;  ///< Each level halves the spacing.
  /// The points in each refined box, from the coarsest level on. These series have the same name, fields and
  /// format as this one, and no boxes of their own.
  std::vector<Series> refined{};

  /// Box 0 is this series itself, and the refined boxes follow.
  int boxes() const { return 1 + static_cast<int>(refined.size()); }
  const Series& box(int number) const { return number == 0 ? *this : refined[number - 1]; }
  int mantissa_bits() const { return value_bytes == sizeof(float) ? 23 : 52; }
  std::size_t bytes_of(const Field& field) const { return field.is_double ? sizeof(double) : value_bytes; }
  std::size_t point_bytes() const {
    std::size_t bytes = 0;
    for (const Field& field : fields) bytes += field.components * bytes_of(field);
    return bytes;
  }
  std::size_t frame_bytes() const { return point_bytes() * count_of(points); }
  /// `frame_bytes` counts only this box, and this adds the refined ones.
  std::size_t bytes_of_all_boxes() const {
    std::size_t count = count_of(points);
    for (const Series& finer : refined) count += count_of(finer.points);
    return point_bytes() * count;
  }
  /// Frames are split into parts along this axis, so that each part is contiguous in the file.
  int slowest_axis() const { return points[2] > 1 ? 2 : points[1] > 1 ? 1 : 0; }
  /// Returns the number of layers along the slowest axis. An empty frame counts as one layer.
  int layers() const { return std::max(points[slowest_axis()], 1); }
  std::size_t layer_bytes() const { return frame_bytes() / layers(); }
};

struct Stamp {
  std::int64_t step = 0;
  double time = 0;
};

/// One component of some points of a field, as HDF5's shuffle and deflate filters would store it.
struct Chunk {
  std::size_t field = 0;
  int component = 0;
  Triple low{};
  std::span<const std::byte> bytes;
};

/// A block of one box of a frame, usually the whole box. The boxes arrive in order, and so do each one's
/// parts, of which all but the last are equally thick.
struct FramePart {
  const Series* series = nullptr;
  Stamp stamp{};
  Triple low{};
  Triple high{};
  /// Each field's values are in the order [z][y][x][component]. They are valid only during the call.
  std::vector<std::span<const std::byte>> values{};
  bool is_extra = false;  ///< The frame exists only because the run ends, and must not affect a resumed run.
  int box = 0;            ///< `low` and `high` count the points of this box of the series.
  /// A compressed frame has chunks in place of the values. All chunks of a box have the same shape.
  std::vector<Chunk> chunks{};
  Triple chunk_shape{};
  /// A picture in 3D is a single part with only these, row by row from the bottom.
  std::span<const RayHit> hits{};

  bool starts_box() const { return low == Triple{}; }
  bool ends_box() const { return high == series->box(box).points; }
  bool starts_frame() const { return box == 0 && starts_box(); }
  bool ends_frame() const { return !hits.empty() || (box + 1 == series->boxes() && ends_box()); }
};

struct Row {
  Stamp stamp;
  std::vector<double> values;
};

/// A sink is called concurrently, by one thread for each series, one for rows and one for checkpoints.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(const FramePart& part) = 0;
  virtual void write(const Row& row) = 0;
  /// The run calls this after each group of rows.
  virtual void flush() {}
  /// Returns once all that has been written is on the disk. Any thread may call it.
  virtual void sync() {}
  /// The run calls this after the last frame and row, and before the last checkpoint.
  virtual void finish() { sync(); }

  /// Takes a part of a checkpoint. The checkpoint is not valid until it is committed.
  virtual void write_checkpoint(const FramePart& /*part*/) {}
  /// The run calls this after all frames and rows up to that step. `metadata` is stored with the arrays.
  virtual void commit_checkpoint(const std::string& /*metadata*/) {}
};

}  // namespace slipstream::io
