// Reads a 3MF file through Assimp, after refusing one that Assimp would silently misread.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <optional>
#include <set>

#include "io/mesh/contents.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/importer.hpp"

namespace slipstream::io {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

constexpr const char* damaged =
    "is damaged or cut short, or is not 3MF: it is not a whole ZIP archive with a model in it; export it "
    "again";

/// Unlike Assimp, this verifies the entry's checksum.
std::string read_entry(archive* reader) {
  std::string text;
  std::array<char, 1 << 16> block{};
  for (la_ssize_t got = 0; (got = archive_read_data(reader, block.data(), block.size())) != 0;) {
    if (got < 0) throw BadMesh(damaged);
    text.append(block.data(), got);
    require_few_bytes(text.size());
  }
  return text;
}

/// Slicers store these volumes as ordinary triangles, and mark them only in their own settings.
void require_no_modifiers(std::string_view settings) {
  for (const char* mark : {"ParameterModifier", "SupportBlocker", "SupportEnforcer", "NegativeVolume",
                           "modifier_part", "support_blocker", "support_enforcer", "negative_part"}) {
    if (settings.find(fmt::format("=\"{}\"", mark)) == std::string_view::npos) continue;
    throw BadMesh(
        fmt::format("is a slicer's project with a volume that is not part of the body ({}); delete that "
                    "volume, or export the part as STL",
                    mark));
  }
}

/// Returns the XML text of the one model in a ZIP archive.
std::string unzip_model(std::string_view zip) {
  const Archive reader(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(reader.get());
  if (archive_read_open_memory(reader.get(), zip.data(), zip.size()) != ARCHIVE_OK) throw BadMesh(damaged);
  std::string model;
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF && !model.empty()) return model;
    // A warning is about a name that the locale cannot show, and such a name is null.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw BadMesh(damaged);
    const char* name = archive_entry_pathname(entry);
    if (name != nullptr && boost::iends_with(name, ".config")) require_no_modifiers(read_entry(reader.get()));
    if (name == nullptr || !boost::iends_with(name, ".model")) continue;
    if (!model.empty()) {
      throw BadMesh(
          "keeps its parts in several model files, as the projects of some slicers do; export it as a "
          "generic 3MF file, or as STL");
    }
    model = read_entry(reader.get());
  }
}

/// Makes a package with nothing but the model, because Assimp 5.2 crashes on thumbnails and textures.
std::string zip_model(std::string_view model) {
  constexpr std::string_view relationships =
      R"(<Relationships><Relationship Target="/3D/3dmodel.model" Id="model" )"
      R"(Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)";
  std::string zip(model.size() + 4096, '\0');
  std::size_t used = 0;
  const Archive writer(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(writer.get());
  archive_write_zip_set_compression_store(writer.get());
  archive_write_set_bytes_per_block(writer.get(), 0);
  archive_write_open_memory(writer.get(), zip.data(), zip.size(), &used);
  for (const auto& [name, text] : {std::pair{"_rels/.rels", relationships}, {"3D/3dmodel.model", model}}) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), name);
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(text));
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), text.data(), text.size());
  }
  if (archive_write_close(writer.get()) != ARCHIVE_OK) throw BadMesh("is too large; export it as binary STL");
  zip.resize(used);
  return zip;
}

/// Returns the value of an attribute in the text of an XML tag.
std::optional<std::string_view> find_attribute(std::string_view tag, std::string_view name) {
  for (std::size_t open = 0; (open = tag.find_first_of("\"'")) != std::string_view::npos;) {
    const std::size_t close = std::min(tag.find(tag[open], open + 1), tag.size() - 1);
    std::string_view key;
    for (Words words(tag.substr(0, tag.rfind('=', open))); !words.rest().empty();) {
      if (const std::string_view word = words.next(); !word.empty()) key = word;
    }
    if (key == name) return tag.substr(open + 1, close - open - 1);
    tag.remove_prefix(close + 1);
  }
  return std::nullopt;
}

/// Whether `text` has exactly `count` words, and no characters in them but those `allowed`.
bool has_numbers(std::string_view text, int count, std::string_view allowed) {
  Words words(text);
  for (std::string_view word = words.next(); !word.empty(); word = words.next(), --count) {
    if (word.find_first_not_of(allowed) != std::string_view::npos) return false;
  }
  return count == 0;
}

/// Assimp skips a reference to a missing object, and takes whatever is not a number for 0, so this refuses
/// both. It also leaves out a printer's supports, by pointing their references at object 0, which no model
/// has.
void clean_model(std::string& text) {
  const std::string_view model = text;
  constexpr std::string_view whole = "0123456789";
  constexpr std::string_view real = "0123456789+-.eE";
  std::set<std::string_view> objects;
  std::set<std::string_view> references;
  std::set<std::string_view> supports;
  for (std::size_t at = model.find('<'); at != std::string_view::npos; at = model.find('<', at + 1)) {
    if (model.substr(at).starts_with("<!--")) at = std::min(model.find("-->", at), model.size() - 1);
    const std::string_view tag = model.substr(at + 1, model.find('<', at + 1) - at - 1);
    const std::string_view name = Words(tag).next();
    const auto require = [&](std::string_view key, int count, std::string_view allowed) {
      if (has_numbers(find_attribute(tag, key).value_or(""), count, allowed)) return;
      throw BadMesh(fmt::format("is damaged: each {} needs {} plain number{} for \"{}\"; export it again",
                                name, count, count == 1 ? "" : "s", key));
    };
    if (name == "vertex") {
      for (const char* key : {"x", "y", "z"}) require(key, 1, "0123456789+-.,eE");
    } else if (name == "triangle") {
      for (const char* key : {"v1", "v2", "v3"}) require(key, 1, whole);
    } else if (name == "object") {
      const std::string_view id = *objects.insert(find_attribute(tag, "id").value_or("")).first;
      if (find_attribute(tag, "type").value_or("").ends_with("support")) supports.insert(id);
    } else if (name == "item" || name == "component") {
      const std::string_view id = find_attribute(tag, "objectid").value_or("");
      if (find_attribute(tag, "transform")) require("transform", 12, real);
      if (supports.contains(id) && !id.empty()) {
        std::fill_n(text.begin() + (id.data() - text.data()), id.size(), '0');
      } else {
        references.insert(id);
      }
    } else if (name.ends_with(":beamlattice")) {
      throw BadMesh("has a beam lattice; export it again, as triangles");
    }
  }
  if (!std::ranges::includes(objects, references))
    throw BadMesh("is damaged: it places an object that is not in the file; export it again");
}

}  // namespace

Polygons read_3mf(const Path& path) {
  std::string model = unzip_model(read_contents(path));
  clean_model(model);
  return import_unchecked(zip_model(model), "3mf", path.parent_path(), model.size());
}

}  // namespace slipstream::io
