// Compares two files of results.
#pragma once

#include "io/files/atomic_file.hpp"

namespace slipstream::tests {

/// Compressed frames must hold the same values and attributes, because ISA-L does not always encode those in
/// the same bytes. All other files must have the same bytes.
bool same_frame(const io::Path& first, const io::Path& second);

}  // namespace slipstream::tests
