// Tests what happens at program exit to a global Writer and to the program's own HDF5 files.
#include <gtest/gtest.h>
#include <hdf5.h>

#include "tests/support/folders.hpp"

namespace slipstream::tests {
namespace {

using GlobalWriter = InEmptyFolder;

TEST_F(GlobalWriter, LosesNoFrameAndSpoilsNoOtherFile) {
  const Reply reply = shell("'" GLOBAL_WRITER "'");
  ASSERT_EQ(reply.status, 0) << reply.out;
  EXPECT_EQ(read_json("out/fields.hdf.series")["files"].size(), 10);
  EXPECT_TRUE(std::filesystem::is_empty("elsewhere"));
  const hid_t file = H5Fopen("own.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
  EXPECT_GT(H5Lexists(file, "left_open", H5P_DEFAULT), 0);
  H5Fclose(file);
}

}  // namespace
}  // namespace slipstream::tests
