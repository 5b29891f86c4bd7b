#include "io/hdf5/array_file.hpp"

#include <algorithm>
#include <cmath>

#include "io/files/rank_files.hpp"

namespace slipstream::io {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr std::size_t piece_bytes = 8 << 20;

hdf5::Shape file_order(const Field& field, const Triple& triple, int last) {
  hdf5::Shape shape(triple.rbegin(), triple.rend());
  if (field.components > 1) shape.push_back(last);
  return shape;
}

/// Returns a block shape of up to `points` that is contiguous in the file and never spans two frame parts.
Triple choose_block(const FramePart& first, std::size_t points) {
  Triple block{1, 1, 1};
  const Triple& whole = first.series->box(first.box).points;
  if (count_of(whole) == 0) return block;
  for (int axis = 0; axis < 3; ++axis) {
    const int extent = first.high[axis];
    block[axis] = static_cast<int>(std::clamp<std::size_t>(points, 1, extent));
    if (extent < whole[axis]) {
      while (extent % block[axis] != 0) --block[axis];
    } else {
      const int count = (extent + block[axis] - 1) / block[axis];
      block[axis] = (extent + count - 1) / count;
    }
    if (block[axis] < whole[axis]) break;
    points /= extent;
  }
  return block;
}

/// Lists all boxes under /boxes, where box 0 is a second name for /fields.
void make_box_groups(const Handle& file, const Series& series) {
  const Handle boxes = hdf5::make_group(file, "boxes");
  check(H5Lcreate_hard(file.id(), group_of(0).c_str(), boxes.id(), "0", H5P_DEFAULT, H5P_DEFAULT));
  for (int box = 0; box < series.boxes(); ++box) {
    const std::string path = group_of(box);
    const Handle group = box == 0 ? Handle(H5Gopen2(file.id(), path.c_str(), H5P_DEFAULT))
                                  : hdf5::make_group(file, path.c_str());
    hdf5::set_attribute(group, "level", std::int64_t{series.box(box).level});
    hdf5::set_attribute(group, "origin", series.box(box).origin);
    hdf5::set_attribute(group, "spacing", series.box(box).spacing);
  }
}

}  // namespace

std::string group_of(int box) {
  return box == 0 ? "fields" : "boxes/" + std::to_string(box);
}

std::string array_path(int box, const std::string& name) {
  return group_of(box) + '/' + name;
}

hid_t value_type(const Series& series, const Field& field) {
  return series.bytes_of(field) == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

hdf5::Shape shape_of(const Field& field, const Triple& points) {
  return file_order(field, points, field.components);
}

Handle block_of(const Field& field, const Triple& points, const Triple& low, const Triple& size) {
  return hdf5::select_block(shape_of(field, points), file_order(field, low, 0), shape_of(field, size));
}

ArrayFile::ArrayFile(const Path& path, const Series& series)
    : series_(series), pending_(std::make_unique<AtomicFile>(path)) {}

ArrayFile::~ArrayFile() {
  if (!file_) return;
  hdf5::on_writer_thread([&] {
    datasets_.clear();
    file_.reset();
  });
}

void ArrayFile::writing(const std::function<void()>& work) const {
  if (const std::optional<std::string> cause = hdf5::on_writer_thread(work))
    throw std::runtime_error("cannot write " + pending_->target().string() + ": " + *cause);
}

void ArrayFile::create(bool joins) {
  const Handle access = hdf5::file_access();
  // From the 1.8 file format on, HDF5 keeps checksums of its own structures.
  if (series_.format == Format::checkpoint)
    check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, joins ? H5F_LIBVER_V110 : H5F_LIBVER_V18));
  file_.emplace(H5Fcreate(pending_->path().c_str(), H5F_ACC_TRUNC,
                          hdf5::creation_properties(H5P_FILE_CREATE).id(), access.id()));
  hdf5::make_group(*file_, group_of(0).c_str());
  if (!series_.refined.empty()) make_box_groups(*file_, series_);
}

void ArrayFile::start_box(int box, bool joins) {
  for (Handle& dataset : datasets_) dataset.close();
  datasets_.clear();
  box_ = box;
  const Triple& points = series_.box(box).points;
  for (const Field& field : series_.fields) {
    const Handle storage = hdf5::creation_properties(H5P_DATASET_CREATE);
    if (joins) {
      view_parts(storage, field);
    } else if (series_.compress && count_of(points) > 0) {
      const hdf5::Shape chunk = file_order(field, chunk_shape_, 1);
      check(H5Pset_chunk(storage.id(), static_cast<int>(chunk.size()), chunk.data()));
      check(H5Pset_shuffle(storage.id()));
      check(H5Pset_deflate(storage.id(), 1));  // Readers do not need the level.
    }
    datasets_.emplace_back(
        H5Dcreate2(file_->id(), array_path(box, field.name).c_str(), value_type(series_, field),
                   hdf5::make_space(shape_of(field, points)).id(), H5P_DEFAULT, storage.id(), H5P_DEFAULT));
    if (!field.units.empty()) hdf5::set_attribute(datasets_.back(), "units", field.units);
    if (field.tolerance) hdf5::set_attribute(datasets_.back(), "tolerance", *field.tolerance);
  }
}

void ArrayFile::view_parts(const Handle& storage, const Field& field) const {
  const double missing = std::nan("");  // HDF5 silently returns the fill value for a missing part.
  check(H5Pset_fill_value(storage.id(), H5T_NATIVE_DOUBLE, &missing));
  const Series& box = series_.box(box_);
  const auto ranks = static_cast<int>(box.shares.size());
  for (int rank = 0; rank < ranks; ++rank) {
    const Block& share = box.shares[rank];
    if (count_of(share.size) == 0) continue;
    const Path part = part_file(pending_->target().filename(), rank, ranks);
    if (!is_visible(pending_->target().parent_path() / part))
      throw hdf5::Error(part.string() + " is not there; all ranks must share the output folder");
    check(H5Pset_virtual(storage.id(), block_of(field, box.points, share.low, share.size).id(), part.c_str(),
                         ('/' + array_path(box_, field.name)).c_str(),
                         hdf5::make_space(shape_of(field, share.size)).id()));
  }
}

void ArrayFile::join() {
  writing([&] {
    create(true);
    for (int box = 0; box < series_.boxes(); ++box) start_box(box, true);
  });
}

std::vector<ArrayFile::Piece> ArrayFile::cut(const FramePart& part) const {
  std::vector<Piece> pieces;
  for (std::size_t index = 0; index < series_.fields.size(); ++index) {
    const Field& field = series_.fields[index];
    const Triple& block = blocks_[index];
    std::span<const std::byte> rest = part.values[index];
    for (int z = part.low[2]; z < part.high[2]; z += block[2]) {
      for (int y = part.low[1]; y < part.high[1]; y += block[1]) {
        for (int x = part.low[0]; x < part.high[0]; x += block[0]) {
          const Triple size{std::min(block[0], part.high[0] - x), std::min(block[1], part.high[1] - y),
                            std::min(block[2], part.high[2] - z)};
          const std::size_t bytes = count_of(size) * field.components * series_.bytes_of(field);
          pieces.push_back({index, {x, y, z}, size, rest.first(bytes)});
          rest = rest.subspan(bytes);
        }
      }
    }
  }
  return pieces;
}

void ArrayFile::write(const FramePart& part) {
  if (part.starts_box()) {
    chunk_shape_ = part.chunk_shape;
    blocks_.clear();
    for (const Field& field : series_.fields) {
      blocks_.push_back(choose_block(part, piece_bytes / (field.components * series_.bytes_of(field))));
    }
    writing([&] {
      if (part.starts_frame()) create(false);
      start_box(part.box, false);
    });
  }
  if (count_of(series_.box(box_).points) == 0) return;
  series_.compress ? write_chunks(part.chunks) : write_plain(cut(part));
}

void ArrayFile::write_plain(const std::vector<Piece>& pieces) {
  for (const Piece& piece : pieces) {
    const Field& field = series_.fields[piece.field];
    writing([&] {
      check(H5Dwrite(datasets_[piece.field].id(), value_type(series_, field),
                     hdf5::make_space(shape_of(field, piece.size)).id(),
                     block_of(field, series_.box(box_).points, piece.low, piece.size).id(), H5P_DEFAULT,
                     piece.values.data()));
    });
    note_written(piece.values.size());
  }
}

void ArrayFile::write_chunks(std::span<const Chunk> chunks) {
  while (!chunks.empty()) {
    std::size_t written = 0;
    writing([&] {
      for (; !chunks.empty() && written < piece_bytes; chunks = chunks.subspan(1)) {
        const auto& [field, component, low, bytes] = chunks.front();
        check(H5Dwrite_chunk(datasets_[field].id(), H5P_DEFAULT, 0,
                             file_order(series_.fields[field], low, component).data(), bytes.size(),
                             bytes.data()));
        written += bytes.size();
      }
    });
    note_written(written);
  }
}

void ArrayFile::note_written(std::size_t bytes) {
  unsent_bytes_ += bytes;
  if (unsent_bytes_ < piece_bytes) return;
  pending_->start_sending();
  unsent_bytes_ = 0;
}

std::unique_ptr<AtomicFile> ArrayFile::close(const std::function<void(const Handle&)>& finish) {
  writing([&] {
    finish(*file_);
    for (Handle& dataset : datasets_) dataset.close();
    file_->close();
    datasets_.clear();
    file_.reset();
  });
  return std::move(pending_);
}

}  // namespace slipstream::io
