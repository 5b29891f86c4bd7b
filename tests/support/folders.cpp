// Reads output folders and compares the results of two runs.
#include "tests/support/folders.hpp"

#include <fmt/format.h>

#include <boost/tokenizer.hpp>
#include <sstream>

#include "io/hdf5/checkpoint_file.hpp"
#include "tests/support/same_frame.hpp"

namespace slipstream::tests {
namespace {

/// Removes the line that contains `mark`, and returns whether there was one. `mark` may begin with the
/// newline that ends the previous line.
bool erase_line(std::string& text, const std::string& mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string::npos) return false;
  const std::size_t start = text.rfind('\n', at);
  text.erase(start, text.find('\n', at + 1) - start);
  return true;
}

Files results_in(const io::Path& folder) {
  Files files = read_folder(folder);
  std::erase_if(files, [](const auto& file) {
    return file.first.starts_with("checkpoints/") || file.first == "case.toml" ||
           file.first == ".slipstream" || file.first == "report.html";
  });
  const nlohmann::json summary = nlohmann::json::parse(files.at("summary.json"));
  files["summary.json"] =
      nlohmann::json{summary["status"], summary["steps"], summary.value("means", nlohmann::json())}.dump();
  return files;
}

}  // namespace

Files read_folder(const io::Path& folder) {
  Files files;
  for (const std::string& name : list_files(folder)) files[name] = read_file(folder / name);
  return files;
}

nlohmann::json read_json(const io::Path& path) {
  return nlohmann::json::parse(read_file(path));
}

std::vector<std::string> csv_column(const std::string& text, const std::string& name) {
  std::istringstream lines(text);
  std::vector<std::string> column;
  std::ptrdiff_t place = -1;
  for (std::string line; std::getline(lines, line);) {
    const boost::tokenizer<boost::escaped_list_separator<char>> tokens(line);
    const std::vector<std::string> cells(tokens.begin(), tokens.end());
    if (place >= 0) column.push_back(cells.at(place));
    if (place < 0) place = std::ranges::find(cells, name) - cells.begin();
  }
  return column;
}

std::vector<float> read_field(const io::Path& frame, const io::Triple& points, const io::Field& field) {
  std::vector<float> values(io::count_of(points) * field.components);
  io::read_block(frame, {.name = {}, .points = points}, field, {}, points,
                 std::as_writable_bytes(std::span(values)).data());
  return values;
}

testing::AssertionResult same_results(const io::Path& unbroken, const io::Path& resumed,
                                      const std::vector<std::int64_t>& extra) {
  const Files expected = results_in(unbroken);
  Files found = results_in(resumed);
  for (const std::int64_t step : extra) {
    const std::string number = fmt::format("_{:09}.", step);
    std::erase_if(found, [&](const auto& file) {
      return file.first.find(number) != std::string::npos && !expected.contains(file.first);
    });
    for (auto& [name, bytes] : found) {
      const std::string mark = name == "monitor.csv" ? fmt::format("\n{},", step) : number;
      if (name != "monitor.csv" && !name.ends_with(".series")) continue;
      if (expected.at(name).find(mark) == std::string::npos && !erase_line(bytes, mark))
        return testing::AssertionFailure() << name << " lacks step " << step;
    }
  }
  for (const auto& [name, bytes] : expected) {
    if (!found.contains(name)) return testing::AssertionFailure() << name << " is missing";
    if (found[name] != bytes && !same_frame(unbroken / name, resumed / name))
      return testing::AssertionFailure() << name << " differs";
    found.erase(name);
  }
  if (!found.empty()) return testing::AssertionFailure() << found.begin()->first << " is one too many";
  return testing::AssertionSuccess();
}

}  // namespace slipstream::tests
