// Formats CSV lines that may contain text from users.
#pragma once

#include <string>
#include <vector>

namespace slipstream::io {

/// Quotes as RFC 4180 says. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace slipstream::io
