#include "config/document.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "config/error.hpp"
#include "config/key_depth.hpp"
#include "config/syntax_hint.hpp"
#include "config/tree.hpp"

namespace slipstream::config {

std::string Document::read(const std::filesystem::path& path) {
  constexpr std::streamsize max_bytes = 1 << 20;
  std::string text(max_bytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), max_bytes + 1);
  if (file.gcount() > max_bytes) {
    throw InputError(
        fmt::format("{}: a case file holds 1 MiB at most; is this the right file?", path.string()));
  }
  if (!file.eof()) {
    throw InputError(fmt::format("cannot read the case file {}: {}", path.string(),
                                 std::generic_category().message(errno)));
  }
  text.resize(file.gcount());
  return text;
}

Document::Document(std::string_view text, const std::string& file_name) : tree_(std::make_shared<Tree>()) {
  tree_->file_name = file_name;
  if (const std::optional<std::size_t> line = find_deep_key(text)) {
    throw InputError(
        fmt::format("{}:{}: a key has more than {} parts; look for stray dots, or a missing quote", file_name,
                    *line, max_key_depth));
  }
  try {
    tree_->root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: this is not valid TOML, at column {}: {}{}", file_name,
                                 error.source().begin.line, error.source().begin.column, error.description(),
                                 syntax_hint(text, error.source().begin.line, error.description())));
  }
}

void Document::set(std::string_view assignment) {
  tree_->parameters.reset();
  tree_->fields.clear();
  tree_->tables.clear();
  apply_override(*tree_, assignment);
}

void Document::refuse_unused_parameters() const {
  if (tree_->unused_parameters.empty()) return;
  const std::string& name = tree_->unused_parameters.front();
  Names others = root()["parameters"].names();
  std::erase(others, name);
  root()["parameters"][name].fail("is not used by the case; " +
                                  (others.empty() ? "it has no parameters" : suggest(name, others)));
}

void Document::set_field_reader(FieldReader reader) const {
  tree_->read_field = std::move(reader);
}

std::vector<std::string> Document::warnings_of_tables() const {
  std::vector<std::string> warnings;
  for (const auto& [name, table] : tree_->tables) {
    if (!table->doubt().empty()) warnings.push_back(root()["table"][name]["file"].message(table->doubt()));
    if (const std::optional<std::string> remark = table->describe_overreach())
      warnings.push_back(root()["table"][name].message(*remark));
  }
  return warnings;
}

void Document::set_earlier(Settings settings) {
  tree_->earlier = std::move(settings);
}

Settings Document::settings(const Names& names) const {
  Settings result;
  for (const auto& [key, reading] : tree_->readings) {
    for (const std::string& name : names) {
      if (key == name || key.starts_with(name + '.')) result[key] = reading;
    }
  }
  return result;
}

std::string Document::text() const {
  std::ostringstream stream;
  stream << toml::toml_formatter(tree_->root, toml::format_flags::allow_unicode_strings) << '\n';
  return stream.str();
}

}  // namespace slipstream::config
