#include "sim/engine/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <numeric>

#include "config/error.hpp"
#include "gpu/cpu/device.hpp"
#include "gpu/cuda/device.hpp"

namespace slipstream::engine {
namespace {

std::vector<int> listed_gpus(const std::string& list) {
  const auto refuse = [&](std::string_view why) {
    return config::InputError(fmt::format("--devices {}: {}", list, why));
  };
  std::vector<std::string> words;
  boost::split(words, list, [](char c) { return c == ','; });
  std::vector<int> ordinals;
  for (std::string& word : words) {
    boost::trim(word);
    int ordinal = -1;
    const char* end = word.data() + word.size();
    if (std::from_chars(word.data(), end, ordinal).ptr != end || ordinal < 0) {
      throw refuse("use auto, cpu, or GPU numbers such as 0,1");
    }
    if (std::ranges::count(ordinals, ordinal) != 0)
      throw refuse("name each GPU once; --partitions shares them");
    ordinals.push_back(ordinal);
  }
  const gpu::cuda::Inventory inventory = gpu::cuda::find_gpus();
  if (inventory.gpus.empty())
    throw refuse(fmt::format("no GPU can be used ({}); use --devices cpu", inventory.why_none));
  if (std::ranges::max(ordinals) >= std::ssize(inventory.gpus)) {
    throw refuse(
        fmt::format("there is no GPU {}; `slipstream devices` lists them", std::ranges::max(ordinals)));
  }
  return ordinals;
}

/// The ranks of a node that name the same GPUs share them out. A queue may show each rank only its own.
std::vector<int> own_share(const std::vector<int>& ordinals, io::Team& team) {
  if (team.size() == 1) return ordinals;
  std::string cards;
  for (const int ordinal : ordinals) cards += gpu::cuda::open_device(ordinal)->pci_folder();
  const auto [index, count] = team.among(cards);
  return share_out(ordinals, index, count);
}

/// As many GPUs as the case can keep busy, but no more than `most`.
std::vector<int> automatic_devices(const Case& setup, int most) {
  constexpr std::int64_t cells_to_keep_busy = 2'000'000;
  std::vector<int> ordinals(gpu::cuda::find_gpus().gpus.size());
  if (setup.team->any(!ordinals.empty()) && ordinals.empty())
    throw config::InputError("this rank finds no GPU, though others do: " + gpu::cuda::find_gpus().why_none);
  if (ordinals.empty() || !setup.traits().runs_on_gpu) return {gpu::Device::host};
  std::iota(ordinals.begin(), ordinals.end(), 0);
  ordinals = own_share(ordinals, *setup.team);
  const std::int64_t useful = setup.grid.box().cells() / setup.team->size() / cells_to_keep_busy;
  ordinals.resize(std::clamp<std::int64_t>(useful, 1, std::min<std::int64_t>(std::ssize(ordinals), most)));
  return ordinals;
}

void require_kernels(const ModelTraits& traits, bool on_gpu) {
  if (on_gpu && !traits.runs_on_gpu)
    throw config::InputError(
        "this model has no kernels for a GPU; use --devices cpu, or compile it with nvcc");
  if (on_gpu || traits.runs_on_cpu) return;
  const std::string why = gpu::cuda::find_gpus().why_none;
  throw config::InputError("this model has kernels only for a GPU" +
                           (why.empty() ? "; leave --devices cpu out" : ", and " + why));
}

}  // namespace

std::vector<int> share_out(const std::vector<int>& ordinals, int index, int count) {
  const auto start = [&](int rank) { return ordinals.begin() + rank * std::ssize(ordinals) / count; };
  return {start(index), std::max(start(index) + 1, start(index + 1))};
}

gpu::Devices open_devices(const Case& setup, const Placement& placement) {
  io::Team& team = *setup.team;
  const int planes = setup.layout.size[2];
  const int halo = setup.traits().halo;
  const int most = planes / team.size() / halo;
  std::vector<int> ordinals{gpu::Device::host};
  if (boost::iequals(placement.devices, "auto")) {
    ordinals = automatic_devices(setup, placement.partitions.value_or(std::max(most, 1)));
  } else if (!boost::iequals(placement.devices, "cpu")) {
    ordinals = own_share(listed_gpus(placement.devices), team);
  }
  require_kernels(setup.traits(), ordinals.front() != gpu::Device::host);

  const int partitions = placement.partitions.value_or(static_cast<int>(ordinals.size()));
  if (partitions < std::ssize(ordinals)) {
    throw config::InputError(fmt::format("--partitions {} leaves some of --devices {} idle; use at least {}",
                                         partitions, placement.devices, ordinals.size()));
  }
  if (partitions > most) {
    resolution_key(setup.document.root()["grid"])
        .fail(fmt::format(
            "gives {} planes along {}, too few for {} partitions{}; use {}a finer grid", planes,
            axis_names[setup.layout.axes[2]], partitions * team.size(),
            halo > 1 ? fmt::format(", since none may be thinner than the halo of {}", halo) : "",
            planes < halo ? ""
                          : fmt::format("{} partitions{} at most, or ", most > 0 ? most : planes / halo,
                                        team.size() > 1 && most > 0 ? " a rank" : "")));
  }
  gpu::Devices devices;
  for (int index = 0; index < partitions; ++index) {
    const int ordinal = ordinals[index % ordinals.size()];
    devices.push_back(ordinal == gpu::Device::host ? gpu::cpu::open_device()
                                                   : gpu::cuda::open_device(ordinal));
  }
  return devices;
}

std::vector<Placement> each_device(const Placement& placement) {
  std::vector<int> ordinals;
  if (boost::iequals(placement.devices, "auto")) {
    ordinals.resize(gpu::cuda::find_gpus().gpus.size());
    std::iota(ordinals.begin(), ordinals.end(), 0);
  } else if (!boost::iequals(placement.devices, "cpu")) {
    ordinals = listed_gpus(placement.devices);
  }
  if (ordinals.empty()) return {{"cpu", placement.partitions}};
  std::vector<Placement> placements(ordinals.size(), placement);
  for (std::size_t index = 0; index < ordinals.size(); ++index)
    placements[index].devices = std::to_string(ordinals[index]);
  return placements;
}

std::vector<std::string> describe(const gpu::Devices& devices, io::Team& team) {
  std::vector<std::string> names;
  for (const auto& device : devices) {
    // Ranks may number their GPUs differently.
    const std::string label =
        team.size() == 1 ? device->label() : "GPU " + io::Path(device->pci_folder()).filename().string();
    const std::string name =
        device->is_gpu() ? fmt::format("{} ({})", label, device->name()) : device->name();
    names.push_back(team.size() == 1 ? name : fmt::format("{}: {}", team.place().node, name));
  }
  return team.unite(names);
}

}  // namespace slipstream::engine
