// A checkpoint of version 0.1.0 holds a checksum of each mesh, as that version's readers gave it.
#include "tests/meshes/fixture.hpp"
#include "tests/support/folders.hpp"

namespace slipstream::tests {
namespace {

/// The stored checkpoint must never be made again.
class EarlierCheckpoint : public InEmptyFolder {
 protected:
  EarlierCheckpoint() {
    std::filesystem::copy(io::Path(TEST_DATA) / "version_1/meshes", "run",
                          std::filesystem::copy_options::recursive);
    for (const auto& entry : std::filesystem::directory_iterator("run")) {
      if (entry.is_regular_file()) std::filesystem::rename(entry, entry.path().filename());
    }
  }

  static Reply resume(const std::string& steps) {
    return slipstream(
        {"run", "case.toml", "--out", "run", "--resume", "--devices", "cpu", "--set", "time.steps=" + steps});
  }
};

TEST_F(EarlierCheckpoint, ResumesWithMeshesOfEveryFormat) {
  if (!std::string_view(ASSIMP_VERSION).starts_with("5."))
    GTEST_SKIP() << "the checkpoint was made with Assimp 5, and later versions round numbers differently";
  for (const auto& [from, to] : {std::pair{3, "6"}, {6, "9"}}) {
    const Reply reply = resume(to);
    ASSERT_EQ(reply.status, 0) << reply.log;
    EXPECT_EQ(read_json("run/summary.json")["resumed_from"], from);
  }
}

TEST_F(EarlierCheckpoint, NoticesAMeshThatHasChanged) {
  for (const std::string name : {"text.stl", "quads.obj", "quads.ply"}) {
    const std::string text = read_file(name);
    write_file(name, with_replaced(text, "1.9173", "1.9174"));
    const Reply reply = resume("6");
    EXPECT_EQ(reply.status, 2);
    EXPECT_THAT(reply.log, testing::HasSubstr(name.substr(name.size() - 3) + ".file was a mesh of"));
    write_file(name, text);
  }
}

}  // namespace
}  // namespace slipstream::tests
