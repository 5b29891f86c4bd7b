// Writes one output stream from several ranks. Each rank passes in its block of a frame as its own series.
#pragma once

#include "io/comm/communicator.hpp"
#include "io/encoder.hpp"

namespace slipstream::io {

/// `files` is null on all ranks but the root. All arguments must outlive the result.
std::unique_ptr<Encoder> make_joint_encoder(const Folder& folder, const Series& whole, Communicator& comm,
                                            int channel, SeriesFiles* files);

}  // namespace slipstream::io
