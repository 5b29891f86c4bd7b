#include "io/files/rank_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace slipstream::io {
namespace {

void remove_parts_ending_in(const Path& folder, std::string_view ending) {
  std::error_code no_such_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder, no_such_folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("rank_") && name.ends_with(ending)) std::filesystem::remove(entry);
  }
}

}  // namespace

Path part_file(const Path& whole, int rank, int ranks) {
  // The name includes the rank count, so a run with another count cannot replace a part that is in use.
  return Path(whole).concat(parts_suffix) / fmt::format("rank_{}_of_{}.h5", rank, ranks);
}

Path place_for_part(const Path& whole, const Communicator& comm) {
  Path part = part_file(whole, comm.rank(), comm.size());
  make_subfolder(part.parent_path());
  return part;
}

void remove_unfinished_parts(const Path& folder) {
  remove_parts_ending_in(folder, ".h5.part");
}

void remove_parts(const Path& folder) {
  remove_unfinished_parts(folder);
  remove_parts_ending_in(folder, ".h5");
  rmdir(folder.c_str());
}

void publish_part(Communicator& comm, int channel, AtomicFile* part) {
  if (part != nullptr) {
    part->publish();
    sync_to_disk(part->target().parent_path().parent_path());
  }
  std::vector<std::byte> signs(comm.size());
  if (!comm.is_root()) return comm.send(0, channel, {signs.data(), 1}).get();
  std::vector<std::future<void>> heard;
  for (int rank = 1; rank < comm.size(); ++rank)
    heard.push_back(comm.receive(rank, channel, {&signs[rank], 1}));
  wait_for_all(heard);
}

}  // namespace slipstream::io
