// The [probes] table, and the fluid cells from which each probe is interpolated.
#pragma once

#include "sim/geometry/voxels/voxels.hpp"

namespace slipstream::geometry {

struct Probe {
  std::string name;
  config::Value source;
  Point position{};
};

/// These two throw InputError for a point outside the box.
Point read_point_in_box(const config::Value& value, const Grid& grid);
std::vector<Probe> read_probes(const config::Value& table, const Grid& grid);

struct Stencil {
  struct Term {
    Index cell{};  ///< At most one cell from `home`, so perhaps beyond a periodic face.
    double weight = 0;
  };

  Index home{};
  std::vector<Term> terms;  ///< Eight at most. Their weights add up to 1.
};

/// Throws InputError for a probe that has no fluid cell near it.
Stencil find_stencil(const Probe& probe, const Voxels& voxels);

}  // namespace slipstream::geometry
