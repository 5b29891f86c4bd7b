// Checks the driver, the GPUs, and the copies within and between them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/error.hpp"
#include "gpu/bandwidth.hpp"
#include "gpu/cuda/device.hpp"
#include "gpu/peer.hpp"
#include "sim/doctor/checks.hpp"
#include "sim/engine/devices/gpu_choice.hpp"
#include "sim/engine/devices/memory_plan.hpp"

namespace slipstream::doctor {
namespace {

constexpr const char* leave_gpu_out = "leave that GPU out with --devices, and tell the administrator";

void check_driver(const gpu::cuda::Inventory& inventory, Findings& findings) {
  const Status status = inventory.driver_is_unusable ? Status::failed
                        : inventory.gpus.empty()     ? Status::skipped
                                                     : Status::ok;
  findings.push_back({"driver", status, inventory.gpus.empty() ? inventory.why_none : inventory.versions});
}

void check_architectures(const gpu::cuda::Inventory& inventory, Findings& findings) {
  const bool has_any =
      std::ranges::any_of(inventory.gpus, [](const auto& gpu) { return gpu.missing_code.empty(); });
  if (inventory.gpus.empty()) findings.push_back({"architectures", Status::skipped, "there is no GPU"});
  for (const gpu::cuda::GpuInfo& gpu : inventory.gpus) {
    if (gpu.missing_code.empty()) {
      findings.push_back({"architectures", Status::ok,
                          fmt::format("this build has kernels for sm_{}", gpu.compute_capability)});
    } else {
      findings.push_back({"architectures", has_any ? Status::warning : Status::failed,
                          engine::lead_of(gpu) + gpu.missing_code});
    }
  }
}

/// The seconds of a halo's copy, or nothing if it arrives wrong.
std::optional<double> best_seconds(gpu::PatternCopy& halo, const std::function<void()>& before_each) {
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0; round < 3; ++round) {
    before_each();
    best = std::min(best, halo.send());
    if (!halo.verify()) return std::nullopt;
  }
  return best;
}

/// Copies a frame from a device to the host in the background, as a run does.
class FrameCopy {
 public:
  static constexpr std::size_t bytes = std::size_t{256} << 20;

  explicit FrameCopy(gpu::Device& device)
      : frame_(device, gpu::Memory::device, bytes),
        host_(device, gpu::Memory::pinned, bytes),
        stream_(device) {
    stream_.zero(frame_.span());
  }

  void start() {
    stream_.synchronize();
    stream_.copy(host_.span(), frame_.span());
  }

 private:
  gpu::Buffer frame_;
  gpu::Buffer host_;
  gpu::Stream stream_;
};

struct LinkRates {
  double min = std::numeric_limits<double>::infinity();
  double max = 0;
  int count = 0;
};

void check_link(gpu::Device& from, gpu::Device& to, FrameCopy& frame, LinkRates& rates, Findings& findings) {
  constexpr std::size_t halo_bytes = std::size_t{8} << 20;
  const auto report = [&](Status status, const std::string& text) {
    findings.push_back({"links", status, fmt::format("{} to {}: {}", from.label(), to.label(), text)});
  };
  if (!from.enable_peer(to))
    return report(Status::warning,
                  "there is no peer access, so halos go through the host, which is slower; prefer GPUs "
                  "that `nvidia-smi topo -m` shows as linked");
  gpu::PatternCopy halo(from, to, halo_bytes);
  const std::optional<double> alone = best_seconds(halo, [] {});
  const std::optional<double> beside_frame =
      alone ? best_seconds(halo, [&] { frame.start(); }) : std::nullopt;
  from.disable_peer(to);
  if (!alone || !beside_frame) {
    return report(
        Status::failed,
        fmt::format(
            "peer copies deliver wrong data{}; set run.halo_path = \"host\", and ask the administrator "
            "to check the IOMMU and PCIe ACS settings",
            alone ? " while a frame is being copied" : ""));
  }
  if (*beside_frame > 3 * *alone + 2e-3) {
    report(Status::warning,
           fmt::format("a halo waits behind a frame ({:.2g} ms in place of {:.2g} ms); with large frames, "
                       "try run.halo_path = \"host\"",
                       1e3 * *beside_frame, 1e3 * *alone));
  }
  rates = {std::min(rates.min, halo_bytes / *alone), std::max(rates.max, halo_bytes / *alone),
           rates.count + 1};
}

void check_one_bandwidth(gpu::Device& device, double peak, Findings& findings) {
  const std::size_t bytes =
      std::min(std::size_t{device.is_gpu() ? 1024U : 128U} << 20, device.free_bytes() / 4);
  const double memory = 2 * gpu::copy_rate(device, device, bytes);
  const std::string lead = fmt::format("{}: {:.0f} GB/s in its memory", device.label(), memory / 1e9);
  if (!device.is_gpu()) return findings.push_back({"bandwidth", Status::ok, lead});

  const double host = gpu::copy_rate(device, device, bytes / 8, gpu::Memory::pinned);
  const std::string rates = fmt::format("{} ({:.0f}% of its nominal rate) and {:.0f} GB/s to the host", lead,
                                        100 * memory / peak, host / 1e9);
  gpu::PatternCopy pattern(device, device, std::size_t{8} << 20);
  if (!best_seconds(pattern, [] {})) {
    findings.push_back({"bandwidth", Status::failed,
                        fmt::format("{}: copies deliver wrong data; {}", device.label(), leave_gpu_out)});
  } else if (memory < 0.6 * peak) {
    findings.push_back(
        {"bandwidth", Status::warning,
         rates + ", which is low; look in nvidia-smi for other processes on it, or for throttling"});
  } else if (host < 5e9) {
    findings.push_back(
        {"bandwidth", Status::warning,
         rates + ", which is slow for frames; check its PCIe link's width with `nvidia-smi -q`"});
  } else {
    findings.push_back({"bandwidth", Status::ok, rates});
  }
}

}  // namespace

void attempt(const std::string& check, const std::string& remedy, Findings& findings,
             const std::function<void()>& work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    findings.push_back({check, Status::failed, fmt::format("{}; {}", error.what(), remedy)});
  }
}

std::vector<engine::Placement> check_devices(const std::string& wanted, io::Communicator& comm,
                                             Findings& findings) {
  const gpu::cuda::Inventory inventory = gpu::cuda::find_gpus();
  check_driver(inventory, findings);
  check_architectures(inventory, findings);
  const bool has_gpus =
      std::ranges::any_of(inventory.gpus, [](const auto& gpu) { return gpu.missing_code.empty(); });
  const std::vector<engine::Placement> cpu{{"cpu", {}}};
  if (const std::uint64_t ranks = comm.sum(has_gpus ? 1 : 0);
      ranks < static_cast<std::uint64_t>(comm.size())) {
    const bool is_odd_one = ranks > 0 && !has_gpus;
    findings.push_back({"devices", is_odd_one ? Status::failed : Status::ok,
                        is_odd_one
                            ? "this rank finds no usable GPU, though others do; ask for GPUs on every node"
                            : "runs use the CPU"});
    std::vector<engine::Placement> chosen = cpu;
    if (ranks == 0 && wanted != "auto")
      attempt("devices", "the other checks use the CPU", findings, [&] {
        chosen = engine::each_device({wanted, {}});
      });
    return chosen;
  }
  std::vector<engine::Placement> usable;
  try {
    engine::Warnings left_out;
    for (const engine::Placement& one : engine::each_device({wanted, {}}, &left_out, comm)) {
      const std::unique_ptr<gpu::Device> device = engine::open_device(one);
      const std::string state = fmt::format("{} ({}) has {} free", device->label(), device->name(),
                                            engine::in_units(device->free_bytes()));
      const bool is_taken = device->free_bytes() < device->total_bytes() / 2;
      findings.push_back(
          {"devices", is_taken ? Status::failed : Status::ok,
           state + (is_taken ? "; other programs hold most of its memory, so wait for them, or leave it "
                               "out with --devices"
                             : "")});
      if (!is_taken) usable.push_back(one);
    }
    for (const std::string& problem : left_out)
      findings.push_back(
          {"devices", Status::failed, problem + "; wait for it, or name the others with --devices"});
  } catch (const gpu::DeviceFailure& error) {
    findings.push_back(
        {"devices", Status::failed, fmt::format("{}; nvidia-smi shows what holds it", error.what())});
  }
  return comm.any(usable.empty()) ? cpu : usable;
}

void check_bandwidth(const gpu::Devices& devices, Findings& findings) {
  const gpu::cuda::Inventory inventory = gpu::cuda::find_gpus();
  for (const auto& device : devices) {
    const double peak = device->is_gpu() ? inventory.gpus[device->ordinal()].peak_bandwidth : 0;
    attempt("bandwidth", leave_gpu_out, findings, [&] { check_one_bandwidth(*device, peak, findings); });
  }
}

void check_links(const gpu::Devices& devices, Findings& findings) {
  if (devices.size() < 2) return findings.push_back({"links", Status::skipped, "a rank has only one device"});
  LinkRates rates;
  for (const auto& from : devices) {
    attempt("links", leave_gpu_out, findings, [&] {
      FrameCopy frame(*from);
      for (const auto& to : devices) {
        if (from != to) check_link(*from, *to, frame, rates, findings);
      }
    });
  }
  if (rates.count == 0) return;
  findings.push_back(
      {"links", Status::ok,
       fmt::format(
           "{} peer links carry {:.0f} to {:.0f} GB/s, and keep their data while a frame is being copied",
           rates.count, rates.min / 1e9, rates.max / 1e9)});
}

}  // namespace slipstream::doctor
