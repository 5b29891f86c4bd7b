// Frames as VTKHDF ImageData files. Only io's own sources include this.
#pragma once

#include "io/hdf5/array_file.hpp"

namespace slipstream::io {

/// Adds what makes a file of the series' fields a frame.
std::unique_ptr<AtomicFile> close_frame(ArrayFile& file, const Series& series, const Stamp& stamp);

}  // namespace slipstream::io
