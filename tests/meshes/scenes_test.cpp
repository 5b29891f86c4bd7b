// 3MF and glTF files, whose scenes place several copies of a mesh.
#include <fmt/format.h>

#include "io/hdf5/compress.hpp"
#include "tests/meshes/fixture.hpp"

namespace slipstream::tests {
namespace {

using nlohmann::json;
using testing::HasSubstr;

using Scenes = Meshes;

/// Makes a ZIP archive with no compression.
std::string zip_of(const std::map<std::string, std::string>& files) {
  using Short = std::uint16_t;
  using Long = std::uint32_t;
  std::string entries;
  std::string directory;
  for (const auto& [name, contents] : files) {
    std::string common;
    append_bytes(common, std::array<Short, 5>{20, 0, 0, 0, 33});
    const auto size = static_cast<Long>(contents.size());
    append_bytes(common, std::array{io::checksum(std::as_bytes(std::span(contents))), size, size});
    append_bytes(common, std::array<Short, 2>{static_cast<Short>(name.size()), 0});
    directory.append("PK\1\2\24").append(1, '\0').append(common).append(10, '\0');
    append_bytes(directory, static_cast<Long>(entries.size()));
    directory += name;
    entries.append("PK\3\4").append(common).append(name).append(contents);
  }
  std::string end = "PK\5\6";
  const auto count = static_cast<Short>(files.size());
  append_bytes(end, std::array<Short, 4>{0, 0, count, count});
  append_bytes(end, std::array{static_cast<Long>(directory.size()), static_cast<Long>(entries.size())});
  return entries + directory + end + std::string(2, '\0');
}

/// Object 1 is the cube. Object 2 has two halves of its size side by side, of which one is mirrored.
std::string model_of_3mf() {
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">
<resources><object id="1" type="model"><mesh><vertices>)";
  const io::Mesh mesh = cube();
  for (const auto& [x, y, z] : mesh.points) text += fmt::format(R"(<vertex x="{}" y="{}" z="{}"/>)", x, y, z);
  text += "</vertices><triangles>";
  for (const auto& [a, b, c] : mesh.triangles)
    text += fmt::format(R"(<triangle v1="{}" v2="{}" v3="{}"/>)", a, b, c);
  return text + R"(</triangles></mesh></object>
<object id="2" type="model"><components>
<component objectid="1" transform="0.5 0 0 0 0.5 0 0 0 0.5 0.75 -0.5 0"/>
<component objectid="1" transform="-0.5 0 0 0 0.5 0 0 0 0.5 0.75 0.5 0"/>
</components></object></resources>
<build><item objectid="1"/><item objectid="2" transform="1 0 0 0 1 0 0 0 2 0.25 0 0"/></build></model>)";
}

std::string package_of_3mf(const std::string& model, std::map<std::string, std::string> files = {}) {
  files["3D/3dmodel.model"] = model;
  files["_rels/.rels"] = R"(<?xml version="1.0" encoding="UTF-8"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Target="/3D/3dmodel.model" Id="r" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>)";
  return zip_of(files);
}

std::string buffer_of_gltf(const io::Mesh& mesh = cube()) {
  std::string bytes;
  for (const auto& point : mesh.points) {
    for (const double coordinate : point) append_bytes(bytes, static_cast<float>(coordinate));
  }
  for (const io::Mesh::Triangle& triangle : mesh.triangles) append_bytes(bytes, triangle);
  return bytes;
}

/// The scene has the cube, a mirrored copy inside it, and a slab that two nodes stretch, turn and move.
json scene_of_gltf() {
  return json::parse(R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1, 2]}],
    "nodes": [{"mesh": 0}, {"mesh": 0, "scale": [-0.5, 0.5, 0.5]},
              {"children": [3], "translation": [1, 0, 0], "rotation": [0, 0, 0.70710678, 0.70710678]},
              {"mesh": 0, "scale": [1.5, 0.5, 0.5]}, {"mesh": 0, "translation": [-1, 0, 0]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
                  {"bufferView": 1, "componentType": 5125, "count": 36, "type": "SCALAR"}],
    "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 144}],
    "buffers": [{"byteLength": 240}]})");
}

std::string glb_of(const json& scene, const std::string& buffer = buffer_of_gltf()) {
  std::string text = scene.dump();
  text.resize((text.size() + 3) / 4 * 4, ' ');
  std::string bytes = "glTF";
  append_bytes(bytes,
               std::array<std::uint32_t, 3>{2, static_cast<std::uint32_t>(28 + text.size() + buffer.size()),
                                            static_cast<std::uint32_t>(text.size())});
  bytes += "JSON" + text;
  append_bytes(bytes, static_cast<std::uint32_t>(buffer.size()));
  return bytes + "BIN" + '\0' + buffer;
}

TEST_F(Scenes, A3mfPlacesItsItemsAndComponents) {
  expect_volume(1.5, package_of_3mf(model_of_3mf()), "part.3mf");
  std::string spaced = with_replaced(model_of_3mf(), " y=\"0.5\"", "\r\n\ty = '0.5'");
  spaced = with_replaced(spaced, "<build>", "<build><!-- <item objectid='9'/> -->");
  expect_volume(1.5, package_of_3mf(spaced), "spaced.3mf");
}

TEST_F(Scenes, A3mfMayHaveAThumbnailAndSupports) {
  expect_volume(1.5,
                package_of_3mf(model_of_3mf(), {{"Metadata/thumbnail.png", std::string(5000, 'p')},
                                                {"3D/Textures/a.png", "p"}}),
                "part.3mf");
  expect_volume(1,
                package_of_3mf(with_replaced(model_of_3mf(), "\"2\" type=\"model", "\"2\" type=\"support")),
                "supported.3mf");
  const auto project = [](const std::string& type) {
    return package_of_3mf(model_of_3mf(), {{"Metadata/Slic3r_PE_model.config",
                                            R"(<metadata key="volume_type" value=")" + type + "\"/>"}});
  };
  expect_volume(1.5, project("ModelPart"), "project.3mf");
  EXPECT_THAT(refusal(project("SupportBlocker"), {}, "project.3mf"), HasSubstr("not part of the body"));
}

TEST_F(Scenes, AGltfPlacesTheNodesOfItsScene) {
  expect_volume(1.375, glb_of(scene_of_gltf()), "part.glb");

  json scene = scene_of_gltf();
  scene["buffers"][0]["uri"] = "my%20part.bin";
  EXPECT_THAT(refusal(scene.dump(), {}, "part.gltf"), testing::ContainsRegex("needs another file.*part.bin"));
  write_file("case/my part.bin", buffer_of_gltf());
  expect_volume(1.375, scene.dump(), "part.gltf");
  expect_volume(1.375, "\xEF\xBB\xBF" + scene.dump(2), "marked.gltf");
}

TEST_F(Scenes, OneThatIsCutShortIsRefused) {
  for (const auto& [name, bytes] : {std::pair{"a.3mf", package_of_3mf(model_of_3mf())},
                                    {"b.glb", glb_of(scene_of_gltf())},
                                    {"c.gltf", scene_of_gltf().dump()}}) {
    for (std::size_t size = 3; size < bytes.size(); size += 97)
      EXPECT_THAT(refusal(bytes.substr(0, size), {}, name), HasSubstr("cut short")) << size;
  }
}

TEST_F(Scenes, OneThatIsDamagedIsRefusedWithoutACrash) {
  const auto refusal_of_3mf = [](const char* from, const char* to) {
    return refusal(package_of_3mf(with_replaced(model_of_3mf(), from, to)), {}, "part.3mf");
  };
  EXPECT_THAT(refusal_of_3mf("v1=\"0\"", "v1=\"8\""), HasSubstr("a vertex that is not in the file"));
  EXPECT_THAT(refusal_of_3mf("component objectid=\"1\"", "component objectid=\"2\""), HasSubstr("damaged"));
  EXPECT_THAT(refusal_of_3mf("item objectid=\"2\"", "item objectid=\"3\""),
              HasSubstr("object that is not in"));
  EXPECT_THAT(refusal_of_3mf("v2=\"4\"", "v2=\"four\""), HasSubstr("plain number for \"v2\""));
  for (const char* shift : {"0,25 0 0", "0.25 0"})
    EXPECT_THAT(refusal_of_3mf("0.25 0 0", shift), HasSubstr("12 plain numbers"));
  // This changes the model behind the archive's checksum.
  EXPECT_THAT(refusal(with_replaced(package_of_3mf(model_of_3mf()), "0.25", "0.35"), {}, "part.3mf"),
              HasSubstr("damaged"));

  io::Mesh mesh = cube();
  mesh.triangles[5][1] = 8;
  EXPECT_THAT(refusal(glb_of(scene_of_gltf(), buffer_of_gltf(mesh)), {}, "part.glb"),
              HasSubstr("a vertex that is not in the file"));
  json circular = scene_of_gltf();
  circular["nodes"][3]["children"] = {2};
  EXPECT_THAT(refusal(glb_of(circular), {}, "part.glb"), HasSubstr("damaged"));
}

TEST_F(Scenes, OneWhoseGeometryWouldBeMissedIsRefused) {
  EXPECT_THAT(
      refusal(package_of_3mf(model_of_3mf(), {{"3D/Objects/more.model", model_of_3mf()}}), {}, "a.3mf"),
      HasSubstr("several model files"));
  json scene = scene_of_gltf();
  scene["extensionsUsed"] = {"EXT_mesh_gpu_instancing"};
  EXPECT_THAT(refusal(glb_of(scene), {}, "b.glb"), HasSubstr("EXT_mesh_gpu_instancing"));
  scene = scene_of_gltf();
  scene["accessors"][0]["componentType"] = 5122;
  EXPECT_THAT(refusal(glb_of(scene), {}, "c.glb"), HasSubstr("quantization"));
}

}  // namespace
}  // namespace slipstream::tests
