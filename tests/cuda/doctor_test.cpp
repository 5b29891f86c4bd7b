// `slipstream doctor` names the faults of a machine's GPUs.
#include "tests/support/doctor.hpp"
#include "tests/cuda/fixture.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

class DoctorOnGpus : public OnStandIn {
 protected:
  static DoctorReport examine(const std::string& machine) {
    const Reply reply = on(machine, {"doctor", "--json"});
    return {reply.status, reply.out};
  }
};

// Labels: slow
TEST_F(DoctorOnGpus, PassesOnEightSoundGpus) {
  const DoctorReport report = examine("{}");
  EXPECT_EQ(report.status, 0) << report.text;
  EXPECT_THAT(report.check("driver"), HasSubstr("ok: the driver supports CUDA"));
  EXPECT_THAT(report.check("split"), HasSubstr("ok: a flow in 8 partitions"));
  EXPECT_THAT(cuda::gpus_with_launches(), testing::SizeIs(8));
}

// Labels: slow
TEST_F(DoctorOnGpus, NamesEachFault) {
  const std::vector<std::array<const char*, 3>> faults{
      {R"({"init_error": 35, "driver_version": 11040})", "driver", "too old"},
      {R"({"gpus": [{"capability": 61}]})", "architectures", "no kernels for sm_61"},
      {R"({"gpus": [{}, {"busy": true}]})", "devices", "GPU 1 (Test GPU): it cannot be opened"},
      {R"({"gpus": [{"busy": true}]})", "devices", "nvidia-smi"},
      {R"({"gpus": [{}, {"free": 1}]})", "devices", "other programs hold"},
      {R"({"gpus": 2, "corrupt_bytes": [0, 1e9]})", "links",
       "GPU 1 to GPU 0: peer copies deliver wrong data"},
      {R"({"gpus": 2, "corrupt_beside_frames": true})", "links", "while a frame is being copied"}};
  for (const auto& [machine, check, words] : faults) {
    const DoctorReport report = examine(machine);
    EXPECT_EQ(report.status, 1) << machine;
    EXPECT_THAT(report.check(check), testing::AllOf(testing::StartsWith("failed"), HasSubstr(words)));
  }
  EXPECT_THAT(examine(R"({"gpus": 2, "peers": false})").check("links"),
              HasSubstr("warning: GPU 0 to GPU 1: there is no peer access"));
}

}  // namespace
}  // namespace slipstream::tests
