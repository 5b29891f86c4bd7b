// `slipstream devices`: lists the GPUs, the links between them, and the CPU.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "gpu/cpu/device.hpp"
#include "gpu/cpu/parallel.hpp"
#include "gpu/cuda/device.hpp"
#include "gpu/peer.hpp"
#include "sim/cli/commands.hpp"

namespace slipstream::cli {
namespace {

using Json = nlohmann::ordered_json;

/// Disables peer access again after the test, because a GPU may have only eight peers at a time.
Json describe_link(gpu::Device& from, gpu::Device& to) {
  Json link{{"from", from.ordinal()}, {"to", to.ordinal()}, {"path", "host"}, {"problem", ""}};
  try {
    const gpu::PeerCopies copies = gpu::test_peer_copies(from, to);
    if (copies == gpu::PeerCopies::work) link["path"] = "peer";
    if (copies == gpu::PeerCopies::corrupt) link["problem"] = "peer copies deliver wrong data";
    from.disable_peer(to);
  } catch (const gpu::DeviceFailure& error) {
    link["problem"] = error.what();
  }
  return link;
}

Json describe_devices() {
  const gpu::cuda::Inventory inventory = gpu::cuda::find_gpus();
  Json json{{"gpus", Json::array()}, {"links", Json::array()}, {"why_no_gpu", inventory.why_none}};
  gpu::Devices usable;
  for (const gpu::cuda::GpuInfo& info : inventory.gpus) {
    const gpu::cuda::GpuProbe probe(info.ordinal);
    const std::string problem = info.missing_code.empty() ? probe.problem() : info.missing_code;
    json["gpus"].push_back({{"number", info.ordinal},
                            {"name", info.name},
                            {"uuid", info.uuid},
                            {"compute_capability", info.compute_capability},
                            {"total_bytes", info.total_bytes},
                            {"free_bytes", probe.free_bytes()},
                            {"usable", problem.empty()},
                            {"problem", problem}});
    if (problem.empty()) usable.push_back(gpu::cuda::open_device(info.ordinal));
  }
  for (const auto& from : usable) {
    for (const auto& to : usable) {
      if (from != to) json["links"].push_back(describe_link(*from, *to));
    }
  }
  const auto cpu = gpu::cpu::open_device();
  json["cpu"] = {
      {"name", cpu->name()}, {"threads", gpu::cpu::thread_count()}, {"free_bytes", cpu->free_bytes()}};
  return json;
}

void print_devices(const Json& json, std::ostream& out) {
  const auto gibibytes = [](const Json& bytes) { return bytes.get<double>() / (1 << 30); };
  const auto remark = [](const char* lead, const Json& entry) {
    const std::string problem = entry["problem"];
    return problem.empty() ? "" : lead + problem;
  };
  for (const Json& gpu : json["gpus"]) {
    out << fmt::format("GPU {}: {}, sm_{}, {:.1f} of {:.1f} GiB free{}\n", gpu["number"].get<int>(),
                       gpu["name"].get<std::string>(), gpu["compute_capability"].get<int>(),
                       gibibytes(gpu["free_bytes"]), gibibytes(gpu["total_bytes"]),
                       remark("; not usable: ", gpu));
  }
  for (const Json& link : json["links"]) {
    out << fmt::format("GPU {} to GPU {}: {}{}\n", link["from"].get<int>(), link["to"].get<int>(),
                       link["path"] == "peer" ? "peer copies" : "through the host", remark("; ", link));
  }
  if (json["gpus"].empty()) out << fmt::format("No GPU: {}\n", json["why_no_gpu"].get<std::string>());
  out << fmt::format("{}, {:.1f} GiB free\n", json["cpu"]["name"].get<std::string>(),
                     gibibytes(json["cpu"]["free_bytes"]));
}

}  // namespace

int devices(bool json, const Console& console) {
  json ? void(console.out << describe_devices().dump(2) << '\n')
       : print_devices(describe_devices(), console.out);
  return done;
}

}  // namespace slipstream::cli
