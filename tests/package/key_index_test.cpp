// Compares the manual's index of keys with the keys that the program accepts. The program names those when it
// refuses an unknown one, so this test asks it about each table that it can reach.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>
#include <regex>
#include <set>

#include "config/error.hpp"
#include "tests/support/arrays.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using Keys = std::set<std::string>;

constexpr std::string_view flow_with_everything = R"toml(model = "flow"
grid = { size = [32, 16, 16], spacing = 1 }
time.steps = 2
flow = { fluid = "air", speed = 1, smagorinsky = 0.1 }
heat = {}
initial.temperature = 20
scalar.dye.diffusivity = 0
table.wind.file = "wind.csv"
boundary.default.type = "wall"
boundary.x_min = { type = "inlet", velocity = [1, 0, 0] }
boundary.x_max.type = "outlet"
boundary.belt = { face = "z_min", type = "wall" }
body.ball = { shape = "sphere", center = [8, 8, 8], radius = 2 }
body.part.file = "part.stl"
body.rock = { file = "rock.npy", voxel = 1, origin = [20, 4, 4] }
zone.filter = { shape = "box", min = [26, 0, 0], max = [28, 16, 16], permeability = 1 }
zone.screen = { file = "part.stl", permeability = 1 }
section.cut.slice.x = 16
refine.near = { level = 0, min = [4, 4, 4], max = [12, 12, 12] }
guard.limit = { max = 100, action = "stop" }
output.film = { format = "png", isosurface = { field = "speed", value = 1 } }
)toml";

constexpr std::string_view heat_with_everything = R"toml(model = "heat"
grid = { size = [8, 8, 8], spacing = 1 }
time.steps = 2
boundary.default.type = "insulated"
body.ball = { shape = "sphere", center = [4, 4, 4], radius = 2, material = "copper" }
)toml";

class KeySearch {
 public:
  explicit KeySearch(std::string_view text) : text_(text) { EXPECT_EQ(refusal({}), ""); }

  /// Finds the keys below `path`. The index calls that table `name`. Both are empty, or end with a dot.
  void search(const std::string& path, const std::string& name, const Overrides& overrides = {}) {
    config::Names keys = name == "boundary." ? config::Names{} : keys_of(path, overrides);
    if (keys.empty() && std::ranges::count(path, '.') == 1) {
      const config::Value table = config::Document(text_, "").root()[path.substr(0, path.size() - 1)];
      for (const std::string& own : table.is_table() ? table.names() : config::Names{"unnamed"})
        search(path + own + '.', name + "NAME.");
    }
    for (const std::string& key : keys) found.insert(name + key);
    // The keys of `scalars` and `tolerance` are the names of fields.
    std::erase_if(keys, [&](const std::string& key) {
      return !visited_.insert(path + key).second || key == "model" || key == "scalars" || key == "tolerance";
    });
    for (const std::string& key : keys) search(path + key + '.', name + key + '.', overrides);
    // A word such as a shape or a type brings keys of its own.
    for (const std::string& key : keys) {
      for (const std::string& word :
           offers(with(overrides, {path + key + "='000000'"}), "cannot be \"000000\""))
        search(path, name, with(overrides, {fmt::format("{}{}='{}'", path, key, word)}));
    }
  }

  Keys found;

 private:
  std::string refusal(const Overrides& overrides) const {
    try {
      config::Document document(text_, "case.toml");
      for (const std::string& assignment : overrides) document.set(assignment);
      engine::read_case(document, built_in_models());
    } catch (const config::InputError& error) {
      return error.what();
    }
    return "";
  }

  config::Names offers(const Overrides& overrides, const std::string& complaint) const {
    const std::string lead = complaint + "; use one of: ";
    const std::string message = refusal(overrides);
    config::Names words;
    if (const std::size_t at = message.find(lead); at != std::string::npos)
      boost::split(words, message.substr(at + lead.size()), boost::is_any_of(", "), boost::token_compress_on);
    return words;
  }

  config::Names keys_of(const std::string& path, const Overrides& overrides) const {
    const std::string complaint = fmt::format("unknown key \"{}000000\"", path);
    const config::Names keys = offers(with(overrides, {path + "000000=1"}), complaint);
    return !keys.empty() || path.empty()
               ? keys
               : offers(with(overrides, {path.substr(0, path.size() - 1) + "={ 000000 = 1 }"}), complaint);
  }

  std::string_view text_;
  Keys visited_;
};

/// Each row of the index has some tables, and then keys that each of them takes.
Keys read_index() {
  const auto quoted_in = [](const std::string& cell) {
    const std::regex quoted("`([^`]+)`");
    return config::Names(std::sregex_token_iterator(cell.begin(), cell.end(), quoted, 1), {});
  };
  Keys keys;
  config::Names lines;
  boost::split(lines, read_file(SOURCES "/docs/reference/keys.md"), boost::is_any_of("\n"));
  for (const std::string& line : lines) {
    config::Names cells;
    if (boost::split(cells, line, boost::is_any_of("|")).size() < 4) continue;
    const config::Names tables = quoted_in(cells[1]);
    for (const std::string& key : quoted_in(cells[2])) {
      if (tables.empty()) keys.insert(key);
      for (const std::string& table : tables) {
        keys.insert(fmt::format("{}.{}", table, key));
        keys.insert(table.substr(0, table.find('.')));
      }
    }
  }
  return keys;
}

using KeyIndex = InEmptyFolder;

TEST_F(KeyIndex, HasEachKeyThatTheProgramAcceptsAndNoOther) {
  write_file("wind.csv", "z,u\n0,1\n1,2\n");
  write_file("part.stl", ascii_stl(box_mesh({14, 4, 4}, {16, 6, 6})));
  write_file("rock.npy", npy(
                             {4, 4, 4}, [](const ArrayIndex& at) { return at[0] < 2 ? 1 : 0; }, "|u1"));
  Keys accepted;
  for (const std::string_view text : {flow_with_everything, heat_with_everything}) {
    KeySearch search(text);
    search.search("", "");
    accepted.merge(search.found);
  }
  accepted.erase("body.NAME.surface.signal");  // The program knows it only to say why it cannot work.
  const Keys listed = read_index();
  config::Names missing;
  config::Names unknown;
  std::ranges::set_difference(accepted, listed, std::back_inserter(missing));
  std::ranges::set_difference(listed, accepted, std::back_inserter(unknown));
  EXPECT_EQ(fmt::to_string(fmt::join(missing, " ")), "") << "add these to docs/reference/keys.md";
  EXPECT_EQ(fmt::to_string(fmt::join(unknown, " ")), "") << "the cases of this test do not accept these";
}

}  // namespace
}  // namespace slipstream::tests
