#include "io/hdf5/handle.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "io/threads/thread_pool.hpp"

namespace slipstream::io::hdf5 {
namespace {

std::atomic<bool> has_failed = false;

/// HDF5 1.10's clean-up at exit crashes on a file that could not be closed, as on a full disk, so it is
/// skipped after a failure. Otherwise it must run, as a program that links the library may have files open.
void clean_up() {
  if (!has_failed) H5close();
}
[[maybe_unused]] const bool cleans_up = H5dont_atexit() >= 0 && std::atexit(clean_up) == 0;

/// Throws the innermost entry of HDF5's error stack, or only the system's message if a system call failed.
[[noreturn]] void throw_recorded_cause() {
  std::string cause = "HDF5 failed";
  const auto take_first = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
    if (depth == 0 && entry->desc != nullptr) *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &cause);
  H5Eclear2(H5E_DEFAULT);
  constexpr std::string_view lead = "error message = '";
  if (const std::size_t at = cause.rfind(lead); at != std::string::npos) {
    cause.erase(0, at + lead.size());
    throw SystemError(cause.substr(0, cause.find('\'')));
  }
  throw Error(cause);
}

void write_attribute(const Handle& object, const char* name, hid_t type, const Shape& shape,
                     const void* data) {
  const Handle attribute(
      H5Acreate2(object.id(), name, type, make_space(shape).id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.id(), type, data));
}

}  // namespace

std::optional<std::string> on_writer_thread(const std::function<void()>& work) {
  static ThreadPool& writer = *new ThreadPool(1);  // A Writer may need it during `exit`.
  std::optional<std::string> cause;
  const auto job = [&] {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    try {
      work();
    } catch (const Error& error) {
      has_failed = true;
      cause = error.what();
    }
  };
  writer.submit(job).get();
  return cause;
}

void check(hid_t status) {
  if (status < 0) throw_recorded_cause();
}

Handle make_space(const Shape& shape) {
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

Handle select_block(const Shape& shape, const Shape& start, const Shape& size) {
  Handle space = make_space(shape);
  check(H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr));
  return space;
}

Handle make_group(const Handle& parent, const char* name) {
  return Handle(
      H5Gcreate2(parent.id(), name, H5P_DEFAULT, creation_properties(H5P_GROUP_CREATE).id(), H5P_DEFAULT));
}

Handle file_access() {
  Handle properties(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(properties.id(), false, true));
  return properties;
}

Handle open_to_read(const std::filesystem::path& path) {
  if (const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
    const bool is_held = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    if (is_held) throw SystemError("another program has it open for writing");
  }
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access().id()));
}

Handle creation_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  check(H5Pset_obj_track_times(properties.id(), false));
  return properties;
}

Shape extent(const Handle& dataset) {
  Shape shape(H5S_MAX_RANK);
  const int rank = H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset.id())).id(), shape.data(), nullptr);
  check(rank);
  shape.resize(rank);
  return shape;
}

std::vector<std::string> members(const Handle& parent, const char* group) {
  std::vector<std::string> names;
  const auto take = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(
      H5Literate_by_name(parent.id(), group, H5_INDEX_NAME, H5_ITER_INC, nullptr, take, &names, H5P_DEFAULT));
  return names;
}

std::int64_t read_integer(const Handle& object, const char* attribute) {
  const Handle opened(H5Aopen(object.id(), attribute, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(opened.id())).id()) != 1)
    throw Error(std::string(attribute) + " is not one number");
  std::int64_t value = 0;
  check(H5Aread(opened.id(), H5T_NATIVE_INT64, &value));
  return value;
}

void set_attribute(const Handle& object, const char* name, std::string_view text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id(), text.size()));
  check(H5Tset_strpad(type.id(), H5T_STR_NULLPAD));
  write_attribute(object, name, type.id(), {}, text.data());
}

void set_attribute(const Handle& object, const char* name, double value) {
  write_attribute(object, name, H5T_NATIVE_DOUBLE, {}, &value);
}

void set_attribute(const Handle& object, const char* name, std::int64_t value) {
  write_attribute(object, name, H5T_NATIVE_INT64, {}, &value);
}

void set_attribute(const Handle& object, const char* name, std::span<const double> values) {
  write_attribute(object, name, H5T_NATIVE_DOUBLE, {values.size()}, values.data());
}

void set_attribute(const Handle& object, const char* name, std::span<const std::int64_t> values) {
  write_attribute(object, name, H5T_NATIVE_INT64, {values.size()}, values.data());
}

}  // namespace slipstream::io::hdf5
