// This test program keeps its Writer in a global variable, changes its working directory, and leaves an HDF5
// file of its own open at exit.
#include <hdf5.h>

#include "slipstream/writer.hpp"

namespace {
std::unique_ptr<slipstream::Writer> writer;
}

int main() {
  const std::vector<float> values(64 * 64 * 64, 1);
  slipstream::Writer::Options options{{64, 64, 64}, {{"level"}}};
  options.slabs = {{64, slipstream::Writer::host}};
  options.buffers = 10;
  options.keep_bits = 10;
  writer = std::make_unique<slipstream::Writer>("out", options);
  writer->write(0, 0, {values.data()});
  writer->flush();

  const hsize_t size = 4;
  const hid_t file = H5Fcreate("own.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(1, &size, nullptr);
  H5Dcreate2(file, "left_open", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Fclose(file);

  std::filesystem::create_directory("elsewhere");
  std::filesystem::current_path("elsewhere");
  for (int step = 1; step < 10; ++step) writer->write(step, step, {values.data()});
}
