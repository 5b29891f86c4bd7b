#include "tests/support/same_frame.hpp"

#include <map>

#include "io/hdf5/handle.hpp"
#include "tests/support/folders.hpp"

namespace slipstream::tests {
namespace {

using io::hdf5::Handle;

/// All that a reader can see in an HDF5 file, in the types in which it is stored.
class FrameContents {
 public:
  explicit FrameContents(const io::Path& path) {
    const std::optional<std::string> cause = io::hdf5::on_writer_thread(
        [&] { add_object(Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)), "/"); });
    if (cause) throw std::runtime_error(path.string() + ": " + *cause);
  }

  bool is_compressed() const { return is_compressed_; }
  bool operator==(const FrameContents&) const = default;

 private:
  void* make_room(const std::string& name, const Handle& type, const Handle& space) {
    std::vector<char>& bytes = bytes_[name];
    bytes.resize(H5Tget_size(type.id()) * H5Sget_simple_extent_npoints(space.id()));
    return bytes.data();
  }

  void add_attributes(const Handle& object, const std::string& path) {
    std::vector<std::string> names;
    const auto take = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* list) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return herr_t{0};
    };
    io::hdf5::check(H5Aiterate2(object.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, take, &names));
    for (const std::string& name : names) {
      const Handle attribute(H5Aopen(object.id(), name.c_str(), H5P_DEFAULT));
      const Handle type(H5Aget_type(attribute.id()));
      void* room = make_room((path + '@').append(name), type, Handle(H5Aget_space(attribute.id())));
      io::hdf5::check(H5Aread(attribute.id(), type.id(), room));
    }
  }

  void add_object(const Handle& file, const std::string& path) {
    const Handle object(H5Oopen(file.id(), path.c_str(), H5P_DEFAULT));
    add_attributes(object, path);
    if (H5Iget_type(object.id()) == H5I_GROUP) {
      for (const std::string& name : io::hdf5::members(object, "."))
        add_object(file, (path + '/').append(name));
      return;
    }
    const Handle type(H5Dget_type(object.id()));
    void* room = make_room(path, type, Handle(H5Dget_space(object.id())));
    io::hdf5::check(H5Dread(object.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, room));
    if (H5Pget_nfilters(Handle(H5Dget_create_plist(object.id())).id()) > 0) is_compressed_ = true;
  }

  std::map<std::string, std::vector<char>> bytes_;
  bool is_compressed_ = false;
};

}  // namespace

bool same_frame(const io::Path& first, const io::Path& second) {
  if (read_file(first) == read_file(second)) return true;
  if (first.extension() != ".hdf") return false;
  const FrameContents contents(first);
  return contents.is_compressed() && contents == FrameContents(second);
}

}  // namespace slipstream::tests
