#include "io/hdf5/overlapping_amr.hpp"

#include "io/box_cells.hpp"

namespace slipstream::io {
namespace {

using hdf5::check;
using hdf5::Handle;

/// VTK wants a level's values as one list, with a row for each cell of each box.
hdf5::Shape list_shape(const Field& field, hsize_t rows) {
  return field.components == 1 ? hdf5::Shape{rows}
                               : hdf5::Shape{rows, static_cast<hsize_t>(field.components)};
}

/// Selects the rows that one copy of a box's `points` takes among its `cells`, starting with the row `first`.
void select_copy(const Handle& list, const Field& field, const Triple& points, const Triple& cells,
                 hsize_t first) {
  // The rows are contiguous up to the first axis that is repeated, and the next axis that is not steps on.
  int axis = 0;
  hsize_t run = 1;
  for (; axis < 3 && points[axis] == cells[axis]; ++axis) run *= cells[axis];
  hsize_t step = run;
  for (; axis < 3 && points[axis] != cells[axis]; ++axis) step *= cells[axis];
  const std::array<hsize_t, 2> start{first, 0};
  const std::array<hsize_t, 2> stride{step, 1};
  const std::array<hsize_t, 2> count{count_of(points) / run, 1};
  const std::array<hsize_t, 2> block{run, static_cast<hsize_t>(field.components)};
  check(H5Sselect_hyperslab(list.id(), H5S_SELECT_SET, start.data(), stride.data(), count.data(),
                            block.data()));
}

/// Makes a level's list as a virtual dataset. A plane is repeated until it is as thick as a cell of level 0,
/// since ParaView 5.11 refuses flat boxes, and does not hide the coarse cells under a box of one layer.
void show_list(const Handle& cell_data, const Series& series, const std::vector<int>& boxes,
               const Field& field) {
  hsize_t rows = 0;
  for (const int box : boxes) rows += count_of(cells_of_box(series, box).size);
  const Handle list = hdf5::make_space(list_shape(field, rows));
  const Handle mapping = hdf5::creation_properties(H5P_DATASET_CREATE);
  hsize_t first = 0;
  for (const int box : boxes) {
    const Triple& points = series.box(box).points;
    const Triple cells = cells_of_box(series, box).size;
    const std::string source = '/' + array_path(box, field.name);
    const Handle stored = hdf5::make_space(shape_of(field, points));
    for (int z = 0; z < cells[2]; z += points[2]) {
      for (int y = 0; y < cells[1]; y += points[1]) {
        for (int x = 0; x < cells[0]; x += points[0]) {
          select_copy(list, field, points, cells, first + index_in(cells, {x, y, z}));
          check(H5Pset_virtual(mapping.id(), list.id(), ".", source.c_str(), stored.id()));
        }
      }
    }
    first += count_of(cells);
  }
  Handle(H5Dcreate2(cell_data.id(), field.name.c_str(), value_type(series, field),
                    hdf5::make_space(list_shape(field, rows)).id(), H5P_DEFAULT, mapping.id(), H5P_DEFAULT))
      .close();
}

/// Stores each box's first and last cell along each axis.
void write_outlines(const Handle& level, const Series& series, const std::vector<int>& boxes) {
  std::vector<int> outlines;
  for (const int box : boxes) {
    const auto [low, size] = cells_of_box(series, box);
    for (int axis = 0; axis < 3; ++axis)
      outlines.insert(outlines.end(), {low[axis], low[axis] + size[axis] - 1});
  }
  Handle dataset(H5Dcreate2(level.id(), "AMRBox", H5T_NATIVE_INT, hdf5::make_space({boxes.size(), 6}).id(),
                            H5P_DEFAULT, hdf5::creation_properties(H5P_DATASET_CREATE).id(), H5P_DEFAULT));
  check(H5Dwrite(dataset.id(), H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, outlines.data()));
  dataset.close();
}

}  // namespace

void describe_levels(const Handle& file, const Series& series) {
  const Handle top = hdf5::make_group(file, "VTKHDF");
  std::array<double, 3> corner = series.origin;
  for (double& coordinate : corner) coordinate -= series.spacing / 2;
  hdf5::set_attribute(top, "Type", "OverlappingAMR");
  hdf5::set_attribute(top, "Version", std::vector<std::int64_t>{1, 0});
  hdf5::set_attribute(top, "Origin", corner);

  std::vector<std::vector<int>> levels(series.refined.back().level + 1);
  for (int box = 0; box < series.boxes(); ++box) levels.at(series.box(box).level).push_back(box);
  std::vector<Handle> cell_data;
  for (int number = 0; number < std::ssize(levels); ++number) {
    const Handle level = hdf5::make_group(top, ("Level" + std::to_string(number)).c_str());
    hdf5::set_attribute(level, "Spacing", std::vector(3, std::ldexp(series.spacing, -number)));
    write_outlines(level, series, levels[number]);
    // ParaView 5.11 prints errors if the empty groups are missing.
    for (const char* name : {"PointData", "FieldData"}) hdf5::make_group(level, name);
    cell_data.push_back(hdf5::make_group(level, "CellData"));
  }
  // Older formats store a selection run by run, which takes more room than the values of a slice across x.
  // The groups are made before this, because the newer format would give them timestamps.
  check(H5Fset_libver_bounds(file.id(), H5F_LIBVER_V110, H5F_LIBVER_V110));
  for (std::size_t number = 0; number < levels.size(); ++number) {
    for (const Field& field : series.fields) show_list(cell_data[number], series, levels[number], field);
  }
}

}  // namespace slipstream::io
