// Reduces an OBJ file to plain vertices and faces for Assimp. Left to itself, Assimp skips a vertex such as
// "v .5 0 0", reads "0.8x1" as 0.8, and refuses a file whose normals or textures are at fault.
#include <fmt/format.h>
#include <vtkCellArray.h>
#include <vtkNew.h>
#include <vtkOBJReader.h>
#include <vtkPolyData.h>

#include <cmath>
#include <iterator>

#include "io/mesh/contents.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/importer.hpp"

namespace slipstream::io {
namespace {

/// Returns the next statement without its comment. A backslash at the end of a line continues it.
std::string next_obj_statement(Words& lines) {
  std::string statement;
  for (;;) {
    std::string_view line = lines.rest_of_line();
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // Files may have been joined.
    line = line.substr(0, line.find('#'));
    statement += line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!statement.ends_with('\\')) return statement;
    statement.back() = ' ';
  }
}

void copy_obj_vertex(Words& words, std::string& plain) {
  plain += 'v';
  for (int axis = 0; axis < 3; ++axis)
    fmt::format_to(std::back_inserter(plain), " {}", words.coordinate(words.next()));
  plain += '\n';
}

void copy_obj_face(Words& words, std::string& plain) {
  plain += 'f';
  int corners = 0;
  for (std::string_view word = words.next(); !word.empty(); word = words.next(), ++corners) {
    const double index = words.number(word.substr(0, word.find('/')));
    if (index == 0 || std::abs(index) > 2e9 || index != std::round(index))
      words.refuse("is damaged: vertices are numbered 1, 2, 3 and so on", word);
    fmt::format_to(std::back_inserter(plain), " {}", static_cast<int>(index));
  }
  if (corners < 3) words.refuse("is damaged or cut short: a face needs three vertices", "");
  plain += '\n';
}

std::string plain_obj(const Path& path) {
  const std::string text = to_utf8(read_contents(path));
  std::string plain = "# Assimp refuses a file that is shorter than this line.\n";
  bool has_faces = false;
  for (Words lines(text); !lines.rest().empty();) {
    const std::int64_t line = lines.line();
    const std::string statement = next_obj_statement(lines);
    Words words(statement, line);
    const std::string_view keyword = words.next();
    if (keyword == "v") copy_obj_vertex(words, plain);
    if (keyword == "f") copy_obj_face(words, plain);
    if (keyword == "surf") throw BadMesh("has free-form surfaces; export it again, as polygons");
    has_faces = has_faces || keyword == "f";
  }
  if (!has_faces) throw BadMesh("has no triangles or other faces; export it again, as a surface");
  return plain;
}

}  // namespace

Polygons read_obj(const Path& path) {
  Polygons polygons;
  import_checked(plain_obj(path), "obj", polygons);
  return polygons;
}

Polygons read_obj_with_vtk(const Path& path) {
  const TemporaryFolder folder;
  const Path copy = folder.path() / "plain.obj";
  publish_text(copy, plain_obj(path));
  const vtkNew<vtkOBJReader> reader;
  reader->SetFileName(copy.c_str());
  reader->Update();

  vtkPolyData* data = reader->GetOutput();
  Polygons polygons;
  for (vtkIdType index = 0; index < data->GetNumberOfPoints(); ++index)
    data->GetPoint(index, polygons.points.emplace_back().data());
  vtkCellArray* faces = data->GetPolys();
  vtkIdType size = 0;
  const vtkIdType* corners = nullptr;
  for (faces->InitTraversal(); faces->GetNextCell(size, corners) != 0;) {
    polygons.corners.insert(polygons.corners.end(), corners, corners + size);
    polygons.sizes.push_back(size);
  }
  return polygons;
}

}  // namespace slipstream::io
