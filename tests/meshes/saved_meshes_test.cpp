// STL, OBJ and PLY files as programs and editors really save them. Each gives the clean file's cells, or a
// message that names the cause.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "tests/meshes/fixture.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

using SavedMeshes = Meshes;

std::string as_utf16(std::string_view text, bool is_big_endian) {
  std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : text)
    bytes += is_big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

std::string gzipped(std::string_view bytes) {
  write_file("plain", bytes);
  EXPECT_EQ(shell("gzip -f plain").status, 0);
  return read_file("plain.gz");
}

/// The pieces of the cube's PLY file in text.
struct PlyPieces {
  std::string whole = ascii_ply(cube());
  std::string start = "ply\nformat ascii 1.0\n";
  std::string vertex_header = between("element vertex", "element face");
  std::string face_header = between("element face", "end_header");
  std::string end = "end_header\n";
  std::string vertices = between("-0.5", "3 0");
  std::string faces = whole.substr(whole.find("3 0"));

  std::string between(const char* from, const char* to) const {
    return whole.substr(whole.find(from), whole.find(to) - whole.find(from));
  }
};

// Labels: slow
TEST_F(SavedMeshes, TextMayHaveAnyLineEndsEncodingAndDecimalSign) {
  for (const auto& [ending, text] :
       {std::pair{".stl", ascii_stl(cube())}, {".obj", obj(cube())}, {".ply", ascii_ply(cube())}}) {
    const std::map<std::string, std::string> variants{{"crlf", with_replaced(text, "\n", "\r\n")},
                                                      {"cr", with_replaced(text, "\n", "\r")},
                                                      {"no_last_newline", text.substr(0, text.size() - 1)},
                                                      {"ctrl_z", text + "\x1A"},
                                                      {"tabs", with_replaced(text, "5 ", "5\t ")},
                                                      {"blank_lines", with_replaced(text, "5\n", "5 \n\n")},
                                                      {"bom", "\xEF\xBB\xBF" + text},
                                                      {"utf16", as_utf16(text, false)},
                                                      {"utf16_big", as_utf16(text, true)},
                                                      {"comma", with_replaced(text, "0.5", "0,5")},
                                                      {"no_zero", with_replaced(text, "0.5", ".5")},
                                                      {"signs", with_replaced(text, " 0.5", " +5.0E-001")}};
    for (const auto& [name, bytes] : variants) expect_volume(1, bytes, name + ending);
  }
}

TEST_F(SavedMeshes, AWordThatIsOnlyPartlyANumberIsNamed) {
  for (const auto& [name, text] :
       {std::pair{"a.stl", ascii_stl(cube())}, {"b.obj", obj(cube())}, {"c.ply", ascii_ply(cube())}}) {
    for (const std::string word : {"0.5mm", "0.5,", "1,000.5", "1e39"}) {
      EXPECT_THAT(refusal(with_replaced(text, " 0.5 ", ' ' + word + ' '), {}, name),
                  testing::ContainsRegex("not a number, in line [0-9]+, at \"" + word));
    }
  }
}

TEST_F(SavedMeshes, AnyFormatMayBeGzipped) {
  expect_volume(1, gzipped(ascii_stl(cube())), "a.stl.gz");
  expect_volume(1, gzipped(binary_stl(cube())), "b.STL.GZ");
  expect_volume(1, gzipped(obj(cube())), "c.obj.gz");
  expect_volume(1, gzipped(binary_ply(cube())), "d.ply.gz");
  expect_volume(1, gzipped(ascii_stl(cube())), "unmarked.stl");
  expect_volume(1, ascii_stl(cube()), "unpacked.stl.gz");

  std::string bytes = gzipped(obj(cube()));
  EXPECT_THAT(refusal(bytes.substr(0, bytes.size() - 12), {}, "e.obj.gz"), HasSubstr("is gzipped, and is"));
  bytes[bytes.size() - 6] ^= 1;  // This is in the checksum.
  EXPECT_THAT(refusal(bytes, {}, "f.obj.gz"), HasSubstr("is gzipped, and is damaged"));
}

TEST_F(SavedMeshes, ATextStlMayVaryInItsKeywordsAndSolids) {
  const std::string text = ascii_stl(cube());
  expect_volume(1, boost::to_upper_copy(text), "capitals.stl");
  expect_volume(1, "\n  " + text, "indented.stl");
  expect_volume(1, with_replaced(text, "part", "vertex of a facet"), "name.stl");
  expect_volume(1, with_replaced(text, "normal 0 0 0", "normal -1.#IND nan 0"), "normals.stl");
  const std::string two = text + ascii_stl(box_mesh({0.75, -0.5, -0.5}, {1.25, 0.5, 0.5}));
  expect_volume(1.5, two, "two.stl");
  EXPECT_THAT(refusal(two.substr(0, two.find("facet", text.size() + 100))), HasSubstr("cut short"));
  EXPECT_THAT(refusal(with_replaced(text, "  vertex 0.5 0.5 0.5\n", "")), HasSubstr("needs three vertices"));
}

// Labels: slow
TEST_F(SavedMeshes, ABinaryStlMayHaveAnyTitleAndTail) {
  const std::string bytes = binary_stl(cube());
  expect_volume(1, "\xEF\xBB\xBF" + bytes.substr(3), "bom.stl");
  expect_volume(1, "\xFF\xFE" + bytes.substr(2), "utf16_mark.stl");
  for (const int length : {1, 100, 130}) {
    expect_volume(1, bytes + std::string(length, '\0'), "padding.stl");
    expect_volume(1, bytes + std::string(length, 'A'), "note.stl");
  }
  for (const char count : {'\0', '\5'})
    expect_volume(1, std::string(bytes).replace(80, 1, 1, count), "count.stl");
}

TEST_F(SavedMeshes, AnObjMayHaveConcaveFacesAndRelativeIndices) {
  // An L-shaped prism. A fan from the first corner of either lid would cover the notch.
  std::string text = "mtllib missing.mtl\no prism\nusemtl steel\n";
  for (const char* z : {"-0.5", "0.5"}) {
    for (const char* corner : {".5 0", "0 0", "0 .5", "-.5 .5", "-.5 -.5", ".5 -.5"})
      text += fmt::format("v {} {} 1 0.5 0\n", corner, z);
  }
  text += "f 1 6 5 \\\n 4 3 2\nl 1 2\nf -6/1 -5/2 -4/3 -3/4 -2/5 -1/6 # The textures are missing.\n";
  for (int side = 1; side <= 6; ++side)
    text += fmt::format("f {} {} {} {}\n", side, side % 6 + 1, side % 6 + 7, side + 6);
  expect_volume(0.75, text, "prism.obj");
  for (const char* face : {"f 0 1 2", "f 1 2 -13", "f 1 2 3x", "f 1 2 4294967299"})
    EXPECT_THAT(refusal(text + face, {}, "bad.obj"), HasSubstr("damaged")) << face;
}

TEST_F(SavedMeshes, APlyMayHaveAnyElementsInAnyOrderAndLayout) {
  const PlyPieces ply;
  const std::string header = ply.start + ply.vertex_header + ply.face_header;
  expect_volume(1, ply.start + ply.face_header + ply.vertex_header + ply.end + ply.faces + ply.vertices,
                "faces_first.ply");
  expect_volume(1,
                ply.start + "element camera 1\nproperty float x\nproperty list uchar int y\n" +
                    ply.vertex_header + ply.face_header + ply.end + "0.9 2 7 7\n" + ply.vertices + ply.faces,
                "camera_first.ply");
  expect_volume(1, header + ply.end + with_replaced(ply.vertices + ply.faces, " ", "\n"), "wrapped.ply");
  expect_volume(1,
                header + "property list uchar float texcoord\n" + ply.end + ply.vertices +
                    with_replaced(ply.faces, "\n", " 6 0 0 0.5 1 1 0\n"),
                "textured.ply");
  expect_volume(1, header + ply.end + with_replaced(ply.vertices, "\n", " 255 0 0\n") + ply.faces,
                "undeclared_colours.ply");
}

TEST_F(SavedMeshes, APlyThatContradictsItsHeaderIsRefused) {
  const std::string text = ascii_ply(cube());
  const auto refusal_with = [&](const char* from, const char* to) {
    return refusal(with_replaced(text, from, to), {}, "part.ply");
  };
  EXPECT_THAT(refusal_with("face 12", "face 10"), HasSubstr("more values than its header counts"));
  EXPECT_THAT(refusal_with("vertex 8", "vertex 7"), HasSubstr("0.5 for a count or an index"));
  EXPECT_THAT(refusal_with("vertex 8", "vertex 4000000000"), HasSubstr("cut short at vertex"));
  EXPECT_THAT(refusal_with("\n3 0 ", " 3 0 "), HasSubstr("more values than its header declares"));
  EXPECT_THAT(refusal_with("3 0 4", "3 8 4"), HasSubstr("a vertex that is not in the file"));
  EXPECT_THAT(refusal_with("float y", "real y"), HasSubstr("unknown type, in line 5, at \"real\""));
}

TEST_F(SavedMeshes, ABinaryPlyMayHaveAnyTypesAndByteOrder) {
  for (const bool is_big_endian : {false, true}) {
    std::string bytes = fmt::format(
        "ply\nformat binary_{}_endian 1.0\nelement vertex 8\nproperty uchar red\nproperty double z\n"
        "property float y\nproperty float x\nelement face 12\nproperty list ushort int64 vertex_index\n"
        "end_header\n",
        is_big_endian ? "big" : "little");
    const auto add = [&](auto value) {
      append_bytes(bytes, value);
      if (is_big_endian) std::reverse(bytes.end() - sizeof value, bytes.end());
    };
    // The box reaches x = 1.25, and would be cut off if the axes were mixed up.
    const io::Mesh mesh = box_mesh({-0.25, -0.5, -0.5}, {1.25, 0.5, 0.5});
    for (const auto& [x, y, z] : mesh.points) {
      add('\n');
      add(z);
      add(static_cast<float>(y));
      add(static_cast<float>(x));
    }
    for (const io::Mesh::Triangle& triangle : mesh.triangles) {
      add(std::uint16_t{3});
      for (const std::int64_t corner : triangle) add(corner);
    }
    expect_volume(1.5, bytes, "part.ply");
  }
}

}  // namespace
}  // namespace slipstream::tests
