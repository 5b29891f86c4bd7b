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

/// A system call has failed, so the file itself may be intact.
struct SystemError : Error {
  using Error::Error;
};

/// Runs `work` on the process's one writer thread, first come first served, and waits. Returns the message of
/// any Error that it threw. All HDF5 calls go through here, since HDF5 may not be built thread-safe.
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
/// Returns a dataspace of `shape` in which the block of `size` at `start` is selected.
Handle select_block(const Shape& shape, const Shape& start, const Shape& size);
Handle make_group(const Handle& parent, const char* name);
/// Returns access properties that turn off HDF5's file locking, which fails on some clusters' file systems.
/// Files are written under a temporary name in a locked folder, so they need no lock.
Handle file_access();
/// Throws SystemError if another program is writing to the file.
Handle open_to_read(const std::filesystem::path& path);
/// Returns the properties of a new file, group or dataset. They omit timestamps, so that equal results give
/// identical files.
Handle creation_properties(hid_t kind);

Shape extent(const Handle& dataset);
/// Returns the names of a group's members.
std::vector<std::string> members(const Handle& parent, const char* group);
std::int64_t read_integer(const Handle& object, const char* attribute);

/// Stores the text as ASCII of exactly its length, which is what VTK's reader expects.
void set_attribute(const Handle& object, const char* name, std::string_view text);
void set_attribute(const Handle& object, const char* name, double value);
void set_attribute(const Handle& object, const char* name, std::int64_t value);
void set_attribute(const Handle& object, const char* name, std::span<const double> values);
void set_attribute(const Handle& object, const char* name, std::span<const std::int64_t> values);

}  // namespace slipstream::io::hdf5
