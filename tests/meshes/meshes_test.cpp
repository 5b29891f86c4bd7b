// Mesh files, as `slipstream check` lays them on the grid: sound, flawed and unusable ones.
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "sim/geometry/shapes/loft.hpp"
#include "tests/meshes/fixture.hpp"

namespace slipstream::tests {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST_F(Meshes, EveryFormatGivesTheSameCells) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"a.stl", ascii_stl(cube())}, {"Größe 2.STL", binary_stl(cube())},
      {"c.obj", obj(cube())},       {"marked.stl", "\xEF\xBB\xBF" + ascii_stl(cube())},
      {"d.ply", ascii_ply(cube())}, {"e.ply", binary_ply(cube())}};
  for (const auto& [name, bytes] : files) {
    const json body = check(bytes, {}, name);
    EXPECT_EQ(body["solid_cells"], 40 * 40 * 40) << name;
    EXPECT_THAT(body["warnings"], IsEmpty());
  }
}

TEST_F(Meshes, AnObjMayMixQuadsNormalsAndWindowsLineEnds) {
  const std::string_view pyramid =
      "# Größe\r\nv -.5 -.5 0\r\nv .5 -.5 0\r\nv .5 .5 0\r\nv -.5 .5 0\r\nv 0 0 .9\r\nvn 0 0 1\r\n"
      "f 4//1 3//1 2//1 1//1\r\nf 1 2 5\r\nf 2 3 5\r\nf 3 4 5\r\nf 4 1 5\r\n";
  EXPECT_NEAR(check(pyramid, {"translate=[0, 0, 0.0125]"}, "pyramid.obj")["volume"], 0.3, 0.003);
}

TEST_F(Meshes, ACubeOnCellCentresKeepsItsVolumeWhenTurned) {
  for (const char* angles : {"[0, 0, 0]", "[0, 0, 30]", "[0, 0, 90]", "[90, 90, 0]", "[30, 30, 30]"}) {
    EXPECT_NEAR(check(binary_stl(cube()), {std::string("rotate=") + angles})["volume"], 1, 0.005) << angles;
  }
}

TEST_F(Meshes, ASphereHasItsVolume) {
  EXPECT_NEAR(check(binary_stl(geometry::sphere_mesh({}, 500, 100)), {"scale=0.001"})["volume"],
              std::numbers::pi / 6, 0.005);
}

TEST_F(Meshes, ShellsThatOverlapOrTouchUnite) {
  EXPECT_NEAR(check(ascii_stl(box_mesh({0, -0.25, -0.25}, {1, 0.75, 0.75}, cube())))["volume"],
              2 - 0.5 * 0.75 * 0.75, 1e-9);
  const json touching = check(ascii_stl(box_mesh({0.5, -0.5, -0.5}, {1, 0.5, 0.5}, cube())));
  EXPECT_NEAR(touching["volume"], 1.5, 1e-9);
  EXPECT_GT(touching["shared_edges"], 0);
  EXPECT_NEAR(check(ascii_stl(box_mesh({-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}, cube())))["volume"], 1, 1e-9);
}

TEST_F(Meshes, AnInnerShellThatFacesInwardsIsAHollow) {
  io::Mesh mesh = box_mesh({-0.25, -0.25, -0.25}, {0.25, 0.25, 0.25});
  std::ranges::for_each(mesh.triangles, flip);
  EXPECT_NEAR(check(ascii_stl(box_mesh({-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}, mesh)))["volume"], 0.875, 1e-9);
}

TEST_F(Meshes, AMirroredPartThatSticksOutIsNoHollow) {
  io::Mesh mesh = box_mesh({0.2, 0.2, -0.1}, {0.4, 0.4, 0.1});
  const io::Mesh ball = geometry::sphere_mesh({}, 0.5, 40);
  const auto with_ball = [&](io::Mesh all) {
    const auto first = static_cast<std::uint32_t>(all.points.size());
    all.points.insert(all.points.end(), ball.points.begin(), ball.points.end());
    for (const auto& [a, b, c] : ball.triangles) all.triangles.push_back({first + a, first + b, first + c});
    return check(binary_stl(all))["solid_cells"];
  };
  const json united = with_ball(mesh);
  std::ranges::for_each(mesh.triangles, flip);
  EXPECT_EQ(with_ball(mesh), united);
}

TEST_F(Meshes, ATwoSidedMeshIsSolid) {
  io::Mesh mesh = cube();
  for (const auto& [a, b, c] : cube().triangles) mesh.triangles.push_back({b, a, c});
  EXPECT_EQ(check(binary_stl(mesh))["solid_cells"], 40 * 40 * 40);
}

TEST_F(Meshes, OneFarFromItsOriginIsNamedInAWarning) {
  EXPECT_THAT(check(obj(box_mesh({5e5, 0, 0}, {5e5 + 0.5, 0.5, 0.5})), {"translate=[-5e5, 0, 0]"},
                    "site.obj")["warnings"],
              ElementsAre(HasSubstr("single precision")));
}

TEST_F(Meshes, FlippedTrianglesAreTurnedRound) {
  for (const int count : {1, 5, 12}) {
    io::Mesh mesh = cube();
    std::for_each_n(mesh.triangles.begin(), count, flip);
    const json body = check(binary_stl(mesh));
    EXPECT_EQ(body["solid_cells"], 40 * 40 * 40);
    EXPECT_EQ(body["flipped_triangles"], count);
  }
}

TEST_F(Meshes, AMissingTriangleIsClosedOverWithAWarning) {
  for (const int missing : {0, 5, 10}) {
    io::Mesh mesh = cube();
    mesh.triangles.erase(mesh.triangles.begin() + missing);
    const json body = check(binary_stl(mesh));
    EXPECT_EQ(body["solid_cells"], 40 * 40 * 40);
    EXPECT_THAT(body["warnings"], ElementsAre(HasSubstr("3 open edges")));
  }
}

TEST_F(Meshes, AreScaledThenRotatedThenMoved) {
  // It ends up between (0.9, 0, 0) and (1.3, 2, 0.2), and the box ends at y = 0.9875.
  const std::string bar = ascii_stl(box_mesh({0, 0, 0}, {2000, 400, 200}));
  const std::vector<std::string> moves{"scale=0.001", "rotate=[0, 0, 90]", "pivot=[0.1, 0, 0]",
                                       "translate=[1.2, 0.1, 0]"};
  EXPECT_EQ(check(bar, moves)["solid_cells"], 16 * 40 * 8);
}

TEST_F(Meshes, AThinPlateIsNamedInAWarning) {
  EXPECT_THAT(check(ascii_stl(box_mesh({0.01, -0.5, -0.5}, {0.012, 0.5, 0.5})))["warnings"],
              ElementsAre(HasSubstr("body.part is thinner than a cell")));
}

TEST_F(Meshes, AFileThatIsCutShortIsRefused) {
  const std::vector<std::pair<std::string, std::string>> files{{"a.stl", ascii_stl(cube())},
                                                               {"b.stl", binary_stl(cube())},
                                                               {"c.ply", ascii_ply(cube())},
                                                               {"d.ply", binary_ply(cube())}};
  for (const auto& [name, bytes] : files) {
    for (std::size_t size = 3; size + 6 < bytes.size(); size += 27) {
      EXPECT_THAT(refusal(bytes.substr(0, size), {}, name),
                  testing::AllOf(HasSubstr(name), HasSubstr("cut short")));
    }
  }
  const std::string text = obj(cube());
  EXPECT_THAT(refusal(text.substr(0, text.size() - 3), {}, "e.obj"), HasSubstr("cut short"));
}

TEST_F(Meshes, AnEmptyMissingOrForeignFileIsRefused) {
  EXPECT_THAT(refusal(""), HasSubstr("part.stl is empty"));
  EXPECT_THAT(refusal(binary_stl({})), HasSubstr("has no triangles"));
  EXPECT_THAT(refusal("", {"file=nowhere.stl"}), HasSubstr("nowhere.stl cannot be read: No such file"));
  EXPECT_THAT(refusal("ISO-10303-21;", {}, "part.step"), HasSubstr(".stl, .obj or .ply"));
  EXPECT_THAT(refusal("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", {}, "part.obj"), HasSubstr("damaged"));
  for (const std::string name : {"float z", "vertex_indices"}) {
    std::string text = ascii_ply(cube());
    EXPECT_THAT(refusal(text.insert(text.find(name) + name.size(), 1, '2'), {}, "part.ply"),
                HasSubstr("has no"));
  }
}

TEST_F(Meshes, AVertexThatIsNotANumberIsRefused) {
  io::Mesh mesh = cube();
  mesh.points[3][1] = std::nan("");
  EXPECT_THAT(refusal(binary_stl(mesh)), HasSubstr("not finite"));
  EXPECT_THAT(refusal(ascii_stl(mesh)), HasSubstr("not finite"));
  EXPECT_THAT(refusal(ascii_ply(mesh), {}, "part.ply"), HasSubstr("not finite"));
  EXPECT_THAT(refusal(obj(mesh), {}, "part.obj"), HasSubstr("not finite"));
}

TEST_F(Meshes, OneThatCoversNoCellOrEveryCellIsRefused) {
  const std::string bytes = binary_stl(cube());
  EXPECT_THAT(refusal(bytes, {"scale=1000"}),
              testing::ContainsRegex("covers every cell.*millimetres.*scale = 0.001"));
  EXPECT_THAT(refusal(bytes, {"scale=1000", "translate=[900, 0, 0]"}),
              testing::ContainsRegex("covers no cell.*millimetres"));
  EXPECT_THAT(refusal(bytes, {"scale=0.001", "translate=[0.01, 0.01, 0.01]"}), HasSubstr("covers no cell"));
}

}  // namespace
}  // namespace slipstream::tests
