// Reads what `slipstream doctor --json` prints.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace slipstream::tests {

struct DoctorReport {
  int status = 0;
  std::string text;  ///< An MPI launcher may have added lines around the JSON.

  /// Returns the result of the named check as "STATUS: DETAIL".
  std::string check(const std::string& name) const {
    const std::size_t start = text.find("{\n");
    const auto json = nlohmann::json::parse(text.substr(start, text.find("\n}") + 2 - start));
    for (const nlohmann::json& entry : json.at("checks")) {
      if (entry.at("name") == name)
        return entry.at("status").get<std::string>() + ": " + entry.at("detail").get<std::string>();
    }
    return "missing";
  }
};

}  // namespace slipstream::tests
