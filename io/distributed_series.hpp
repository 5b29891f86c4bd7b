// One output stream of a team. Each rank passes in its own share of each frame, as a series of its own.
#pragma once

#include "io/comm/communicator.hpp"
#include "io/encoder.hpp"

namespace slipstream::io {

/// `files` are the leader's, and null on other ranks. All arguments must outlive the result.
std::unique_ptr<Encoder> make_joint_encoder(const Folder& folder, const Series& whole, Communicator& comm,
                                            int channel, SeriesFiles* files);

}  // namespace slipstream::io
