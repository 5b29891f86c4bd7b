// Decides from the build's list of CUDA architectures whether it has kernels for a GPU.
#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <charconv>

#include "gpu/cuda/inventory.hpp"

namespace slipstream::gpu::cuda {
namespace {

bool runs_on(const std::string& architecture, int capability) {
  int number = 0;
  const char* end = architecture.data() + architecture.size();
  const auto [rest, error] = std::from_chars(architecture.data(), end, number);
  if (error != std::errc()) return true;  // With a word such as "all", only a launch can tell.
  const std::string_view suffix(rest, end);
  if (suffix.starts_with('a')) return capability == number;
  // Machine code runs within its generation. The driver compiles PTX for any later GPU.
  const bool stays_in_generation = suffix.starts_with('f') || suffix.ends_with("-real");
  return capability >= number && (!stays_in_generation || capability / 10 == number / 10);
}

}  // namespace

std::string compiled_architectures() {
  return SLIPSTREAM_CUDA_ARCHITECTURES;
}

bool has_code_for(const std::string& architectures, int compute_capability) {
  std::vector<std::string> list;
  boost::split(list, architectures, [](char letter) { return letter == ','; });
  return std::ranges::any_of(list,
                             [&](const std::string& entry) { return runs_on(entry, compute_capability); });
}

}  // namespace slipstream::gpu::cuda
