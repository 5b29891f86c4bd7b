// Looks at output folders.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "io/sink.hpp"
#include "tests/support/program.hpp"

namespace slipstream::tests {

using Files = std::map<std::string, std::string>;

/// Every file under a folder, with its bytes.
Files read_folder(const io::Path& folder);

nlohmann::json read_json(const io::Path& path);

/// The cells of one column of a CSV text, without its header.
std::vector<std::string> csv_column(const std::string& text, const std::string& name);

/// A field of a frame on the disk, in single precision.
std::vector<float> read_field(const io::Path& frame, const io::Triple& points, const io::Field& field);

/// Whether two runs have left the same bytes in their frames, indexes and monitors, and the same means.
/// Frames and rows at the `extra` steps are left out of the second, and must be there.
testing::AssertionResult same_results(const io::Path& unbroken, const io::Path& resumed,
                                      const std::vector<std::int64_t>& extra = {});

}  // namespace slipstream::tests
