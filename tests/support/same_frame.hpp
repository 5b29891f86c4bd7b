// Compares two files of results.
#pragma once

#include <algorithm>
#include <bit>

#include "io/hdf5/handle.hpp"
#include "io/hdf5/stored_frame.hpp"
#include "tests/support/folders.hpp"

namespace slipstream::tests {

inline bool is_compressed(const io::StoredFrame& frame) {
  int filters = 0;
  const std::string name = (frame.series.boxes() == 1 ? "fields/" : "boxes/0/") + frame.series.fields[0].name;
  const std::optional<std::string> cause = io::hdf5::on_writer_thread([&] {
    const io::hdf5::Handle file(H5Fopen(frame.path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    const io::hdf5::Handle dataset(H5Dopen2(file.id(), name.c_str(), H5P_DEFAULT));
    filters = H5Pget_nfilters(io::hdf5::Handle(H5Dget_create_plist(dataset.id())).id());
  });
  return !cause && filters > 0;
}

/// Compressed frames must hold the same values, because ISA-L does not always encode those in the same bytes.
/// All other files must have the same bytes.
inline bool same_frame(const io::Path& first, const io::Path& second) {
  if (read_file(first) == read_file(second)) return true;
  if (first.extension() != ".hdf") return false;
  const io::StoredFrame one(first);
  const io::StoredFrame other(second);
  if (!is_compressed(one) || one.step != other.step) return false;
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  for (int box = 0; box < one.series.boxes(); ++box) {
    for (const io::Field& field : one.series.fields) {
      if (!std::ranges::equal(one.read(field, box), other.read(field, box), {}, bits, bits)) return false;
    }
  }
  return true;
}

}  // namespace slipstream::tests
