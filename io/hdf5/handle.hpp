// Ownership and errors for HDF5's C API. Only io's own sources include this.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace slipstream::io::hdf5 {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A system call has failed, so the file itself may be whole.
struct SystemError : Error {
  using Error::Error;
};

/// All use of HDF5 goes through here to the process's one writer thread, since HDF5 need not be built for
/// several. Callers take turns in order. It waits for `work`, and returns the message of an Error from it.
std::optional<std::string> on_writer_thread(const std::function<void()>& work);

/// Throws the cause that HDF5 has recorded, if `status` is negative.
void check(hid_t status);

/// Owns an identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) { check(id); }
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (id_ != H5I_INVALID_HID && H5Idec_ref(id_) < 0) H5Eclear2(H5E_DEFAULT);
  }

  hid_t id() const { return id_; }
  /// Closing flushes, so it can fail. The destructor cannot report that.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

using Shape = std::vector<hsize_t>;

/// An empty shape is a scalar.
Handle make_space(const Shape& shape);
/// A space of `shape` in which the block of `size` at `start` is selected.
Handle select_block(const Shape& shape, const Shape& start, const Shape& size);
Handle make_group(const Handle& parent, const char* name);
/// File access without HDF5's own lock, which fails on some centres' file systems. A file is written under a
/// temporary name in a locked folder, so it needs none.
Handle file_access();
/// Throws SystemError if another program is writing to the file.
Handle open_to_read(const std::filesystem::path& path);
/// For a new dataset that holds no time of day, so that equal results are equal files.
Handle dataset_properties();

Shape extent(const Handle& dataset);
/// The names in a group.
std::vector<std::string> members(const Handle& parent, const char* group);
std::int64_t read_integer(const Handle& object, const char* attribute);

/// As ASCII of exactly the text's length, which is what VTK's reader expects.
void set_attribute(const Handle& object, const char* name, std::string_view text);
void set_attribute(const Handle& object, const char* name, double value);
void set_attribute(const Handle& object, const char* name, std::int64_t value);
void set_attribute(const Handle& object, const char* name, std::span<const double> values);
void set_attribute(const Handle& object, const char* name, std::span<const std::int64_t> values);

}  // namespace slipstream::io::hdf5
