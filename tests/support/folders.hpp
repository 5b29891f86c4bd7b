// Reads and compares output folders.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "io/sink.hpp"
#include "tests/support/program.hpp"

namespace slipstream::tests {

using Files = std::map<std::string, std::string>;

/// Returns the contents of every file under a folder, keyed by relative path.
Files read_folder(const io::Path& folder);

nlohmann::json read_json(const io::Path& path);

/// Returns the entries of one column of a CSV text, without the header.
std::vector<std::string> csv_column(const std::string& text, const std::string& name);

/// Reads one field from a frame file, in single precision.
std::vector<float> read_field(const io::Path& frame, const io::Triple& points, const io::Field& field);

/// Checks that two runs wrote byte-identical frames, indexes and monitors, and have the same means. The
/// resumed run must also have frames and rows at the `extra` steps, which are left out of the comparison
/// unless the uninterrupted run has them too.
testing::AssertionResult same_results(const io::Path& unbroken, const io::Path& resumed,
                                      const std::vector<std::int64_t>& extra = {});

}  // namespace slipstream::tests
