// Gives a mesh file to `slipstream check`, and returns what that says of it.
#pragma once

#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/meshes.hpp"
#include "tests/support/program.hpp"

namespace slipstream::tests {

/// Cells have their centres on multiples of 1/40, so the unit cube's faces go through them.
inline constexpr std::string_view mesh_tunnel = R"toml(model = "flow"
grid = { origin = [-1.0125, -1.0125, -1.0125], size = [2.5, 2, 2], spacing = 0.025 }
time.steps = 1
flow = { viscosity = 0.1, speed = 1 }
boundary.default.type = "wall"
[body.part]
file = "part.stl"
)toml";

inline io::Mesh cube() {
  return box_mesh({-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5});
}

inline void flip(io::Mesh::Triangle& triangle) {
  std::swap(triangle[0], triangle[1]);
}

inline io::Mesh inside_out(io::Mesh mesh) {
  std::ranges::for_each(mesh.triangles, flip);
  return mesh;
}

/// Fails the test unless `text` contains `from`.
inline std::string with_replaced(const std::string& text, const std::string& from, const std::string& to) {
  EXPECT_THAT(text, testing::HasSubstr(from));
  return boost::replace_all_copy(text, from, to);
}

class Meshes : public InEmptyFolder {
 protected:
  /// The files are not in the current folder, since paths are relative to the case.
  static Reply ask(std::string_view bytes, const std::vector<std::string>& settings,
                   const std::string& name) {
    write_file("case/tunnel.toml", mesh_tunnel);
    write_file("case/" + name, bytes);
    std::vector<std::string> arguments{"check", "case/tunnel.toml", "--json", "--set=body.part.file=" + name};
    for (const std::string& setting : settings) arguments.push_back("--set=body.part." + setting);
    return slipstream(arguments);
  }

  /// What check says of the body, with the warnings added.
  static nlohmann::json check(std::string_view bytes, const std::vector<std::string>& settings = {},
                              const std::string& name = "part.stl") {
    const Reply reply = ask(bytes, settings, name);
    EXPECT_EQ(reply.status, 0) << name << ": " << reply.log;
    const nlohmann::json all = nlohmann::json::parse(reply.out);
    nlohmann::json body = all.at("bodies").at("part");
    body["warnings"] = all.at("warnings");
    return body;
  }

  static std::string refusal(std::string_view bytes, const std::vector<std::string>& settings = {},
                             const std::string& name = "part.stl") {
    const Reply reply = ask(bytes, settings, name);
    EXPECT_EQ(reply.status, 2) << bytes.size() << " bytes of " << name;
    return reply.log;
  }

  /// Expects the cells of a sound mesh of this volume, with no warning.
  static void expect_volume(double volume, std::string_view bytes, const std::string& name = "part.stl") {
    const nlohmann::json body = check(bytes, {}, name);
    EXPECT_NEAR(body["volume"], volume, 1e-9) << name;
    EXPECT_THAT(body["warnings"], testing::IsEmpty()) << name;
  }
};

}  // namespace slipstream::tests
