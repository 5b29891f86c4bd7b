// Meshes that need repair: seams left by rounding, pores, and surfaces with two sides.
#include "sim/geometry/shapes/loft.hpp"
#include "tests/meshes/fixture.hpp"

namespace slipstream::tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Repair = Meshes;

/// Gives one corner of one triangle a vertex of its own, a little way off.
io::Mesh with_seam(io::Mesh mesh, std::size_t triangle, double gap) {
  std::uint32_t& corner = mesh.triangles[triangle][0];
  const auto [x, y, z] = mesh.points[corner];
  corner = mesh.points.size();
  mesh.points.push_back({x + gap, y, z});
  return mesh;
}

/// Makes the other side of a box's quadrilaterals, cut along their other diagonals.
io::Mesh back_of(const io::Mesh& box) {
  io::Mesh back{box.points, {}};
  for (std::size_t first = 0; first < box.triangles.size(); first += 2) {
    const auto [a, b, c] = box.triangles[first];
    const std::uint32_t d = box.triangles[first + 1][2];
    back.triangles.insert(back.triangles.end(), {{b, a, d}, {b, d, c}});
  }
  return back;
}

TEST_F(Repair, WeldsVerticesThatDifferByRounding) {
  expect_volume(0.125, ascii_stl(with_seam(box_mesh({0, 0, 0}, {0.5, 0.5, 0.5}), 0, 6e-17)));
  io::Mesh soup = cube();
  for (std::size_t triangle = 0; triangle < 12; ++triangle)
    soup = with_seam(soup, triangle, 1e-7 * static_cast<double>(triangle));
  expect_volume(1, binary_stl(soup));
}

TEST_F(Repair, LeavesRealGapsOpen) {
  EXPECT_THAT(check(binary_stl(with_seam(cube(), 0, 1e-3)))["warnings"],
              ElementsAre(HasSubstr("open edges")));
  io::Mesh far = box_mesh({1e4, 0, 0}, {1e4 + 0.0625, 0.0625, 0.0625});
  far.triangles.pop_back();
  const nlohmann::json body = check(binary_stl(far), {"scale=8", "translate=[-8e4, 0, 0]"});
  EXPECT_EQ(body["triangles"], 11);
  EXPECT_EQ(body["open_edges"], 3);
}

// Labels: slow
TEST_F(Repair, KeepsAPoreThatTouchesTheSkin) {
  // The skin has a dent in one corner, whose tip is a vertex of the pore too.
  io::Mesh dented = cube();
  dented.points[7] = {0.25, 0.25, 0.25};
  const io::Mesh pore = inside_out(box_mesh({-0.25, -0.25, -0.25}, {0.25, 0.25, 0.25}));
  for (const io::Mesh& skin : {dented, box_mesh({-0.5, -0.5, -0.5}, {0.25, 0.5, 0.5})}) {
    const double whole = check(binary_stl(skin))["volume"];
    for (const io::Mesh& mesh : {joined(skin, pore), inside_out(joined(pore, skin))})
      EXPECT_NEAR(check(binary_stl(mesh))["volume"], whole - 0.125, 1e-9);
  }
}

TEST_F(Repair, KeepsAPoreWhateverSurroundsIt) {
  const io::Mesh porous = joined(cube(), inside_out(box_mesh({-0.25, -0.25, -0.25}, {0.25, 0.25, 0.25})));
  expect_volume(1.375, binary_stl(box_mesh({0.5, -0.5, -0.5}, {1, 0.5, 0.5}, porous)), "touching.stl");

  io::Mesh holed = porous;
  holed.triangles.erase(holed.triangles.begin());
  EXPECT_NEAR(check(binary_stl(holed))["volume"], 0.875, 1e-9);

  // The small body lies within the ball's bounds, but outside the ball.
  const io::Mesh ball = geometry::sphere_mesh({}, 0.9, 40);
  const io::Mesh small = joined(box_mesh({0.6, 0.6, 0.6}, {0.85, 0.85, 0.85}),
                                inside_out(box_mesh({0.65, 0.65, 0.65}, {0.8, 0.8, 0.8})));
  EXPECT_EQ(check(binary_stl(joined(ball, small)))["solid_cells"],
            check(binary_stl(ball))["solid_cells"].get<int>() + 10 * 10 * 10 - 6 * 6 * 6);
}

// Labels: slow
TEST_F(Repair, SortsThousandsOfShellsIntoSolidsAndPores) {
  constexpr int side = 16;
  io::Mesh mesh;
  for (int number = 0; number < side * side * side; ++number) {
    const std::array cell{number % side, number / side % side, number / side / side};
    const auto at = [&](double offset) {
      return std::array{0.1 * cell[0] + offset, 0.1 * cell[1] + offset, 0.1 * cell[2] + offset};
    };
    const io::Mesh hollow =
        box_mesh(at(-0.8125), at(-0.7375), inside_out(box_mesh(at(-0.7875), at(-0.7625))));
    mesh = joined(std::move(mesh), number % 2 == 0 ? hollow : inside_out(hollow));
  }
  EXPECT_EQ(check(binary_stl(mesh))["solid_cells"], side * side * side * (27 - 1));
}

// Labels: slow
TEST_F(Repair, ReadsATwoSidedSurfaceAsASolidWhateverItsTriangles) {
  const io::Mesh two_sided = joined(cube(), back_of(cube()));
  expect_volume(1, binary_stl(two_sided), "diagonals.stl");
  expect_volume(1, binary_stl(joined(back_of(cube()), cube())), "back_first.stl");
  expect_volume(1.5, binary_stl(box_mesh({0.75, -0.5, -0.5}, {1.25, 0.5, 0.5}, two_sided)), "mixed.stl");

  std::string quads = obj({cube().points, {}});
  for (const char* corners : {"1 5 7 3", "2 4 8 6", "1 2 6 5", "3 7 8 4", "1 3 4 2", "5 6 8 7"}) {
    const std::string front = corners;
    quads += "f " + front + "\nf " + std::string(front.rbegin(), front.rend()) + '\n';
  }
  expect_volume(1, quads, "quads.obj");

  io::Mesh warped = cube();
  warped.points[7] = {0.6, 0.7, 0.8};
  EXPECT_EQ(check(binary_stl(joined(warped, back_of(warped)))), check(binary_stl(warped)));
  io::Mesh open = cube();
  open.triangles.resize(10);
  EXPECT_EQ(check(binary_stl(joined(open, back_of(open)))), check(binary_stl(open)));
}

TEST_F(Repair, WeldsTheSeamsOfATwoSidedSurface) {
  io::Mesh soup = cube();
  for (std::size_t triangle = 0; triangle < 12; ++triangle) {
    for (int corner = 0; corner < 3; ++corner) {
      std::rotate(soup.triangles[triangle].begin(), soup.triangles[triangle].begin() + 1,
                  soup.triangles[triangle].end());
      soup = with_seam(soup, triangle, 1e-7 * static_cast<double>(triangle));
    }
  }
  expect_volume(1, binary_stl(joined(soup, inside_out(soup))));
}

TEST_F(Repair, KeepsAPartThatFillsACavityExactly) {
  const io::Mesh insert = box_mesh({-0.25, -0.25, -0.25}, {0.25, 0.25, 0.25});
  for (const io::Mesh& both : {joined(insert, inside_out(insert)), joined(inside_out(insert), insert)}) {
    expect_volume(1, binary_stl(joined(cube(), both)));
    expect_volume(1, binary_stl(joined(both, inside_out(cube()))));
  }
}

TEST_F(Repair, KeepsAPoreInTheJointOfTwoPartsButNotABarBetweenThem) {
  const auto halves = [](double gap) {
    return box_mesh({-0.5, -0.5, -0.5}, {-gap, 0.5, 0.5}, box_mesh({gap, -0.5, -0.5}, {0.5, 0.5, 0.5}));
  };
  const io::Mesh inner = inside_out(box_mesh({-0.25, -0.25, -0.25}, {0.25, 0.25, 0.25}));
  expect_volume(0.875, binary_stl(joined(halves(0), inner)));
  expect_volume(0.8 + 0.05, binary_stl(joined(halves(0.1), inner)));
}

TEST_F(Repair, KeepsBothCopiesOfAFaceBetweenBodies) {
  io::Mesh stack;
  for (const double x : {-0.5, 0.0, 0.5}) stack = box_mesh({x, -0.5, -0.5}, {x + 0.5, 0.5, 0.5}, stack);
  expect_volume(1.5, binary_stl(stack));
  EXPECT_EQ(check(binary_stl(stack))["triangles"], 36);
}

}  // namespace
}  // namespace slipstream::tests
