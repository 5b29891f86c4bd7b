// The table of all links that meet a boundary, for the whole grid. Each partition uploads its own share.
#pragma once

#include "sim/models/flow/boundary/inlet_profile.hpp"
#include "sim/models/flow/boundary/link_rules.hpp"
#include "sim/models/flow/boundary/wall_momentum.hpp"
#include "sim/models/flow/walls/layers.hpp"
#include "sim/models/flow/zones/cells.hpp"

namespace slipstream::flow {

struct TableLink : Link<double> {
  int direction = 0;
  const geometry::Cut* cut = nullptr;  ///< For a body, it gives the instance, the triangle and the normal.
  double spin = 0;  ///< A spinning surface keeps its wall momentum here, apart from that of the faces.
  bool is_overhang = false;  ///< It brings in what an inlet sends past the cell. See NearWall::inflow.
};

struct TableCell : BoundaryCell {
  std::uint32_t end = 0;  ///< One past the cell's last link.
};

/// Finds the links of one cell at a time. Each thread needs its own copy.
class LinkFinder {
 public:
  LinkFinder(const Surroundings& around, const LatticeUnits& lattice, const std::vector<Opening>& openings);
  LinkFinder(const LinkFinder& other);

  /// Appends the links of a fluid cell, which is given on the storage axes. Throws InputError for a velocity
  /// that is too high for a stable step.
  TableCell add_cell(const Index& stored, std::vector<TableLink>& links);
  bool is_shaped(int inlet) const { return profiles_[inlet] && !profiles_[inlet]->is_flat(); }

 private:
  void add_link(const Index& cell, const geometry::WallCell* wall, int direction,
                std::vector<TableLink>& links);
  TableLink body_link(const Index& cell, int direction, const Index& step, const geometry::Cut& cut) const;
  void add_bounce(const Index& cell, int direction, const Crossed& crossed, std::vector<TableLink>& links);

  const Surroundings& around_;
  const Problem& problem_;
  const LatticeUnits& lattice_;
  WallMomentum momentum_;
  std::vector<std::shared_ptr<const InletProfile>> profiles_;
};

struct LinkTable {
  /// `parent` is null on level 0. Throws InputError.
  LinkTable(const Surroundings& around, const LatticeUnits& lattice, const std::vector<Opening>& openings,
            const LinkTable* parent);

  std::span<const TableLink> links_of(const TableCell& cell) const {
    return std::span(links).subspan(cell.first, cell.end - cell.first);
  }
  /// Returns the index of the first of the `stepped` cells that does not lie before a cell in storage order.
  std::size_t lower_bound(const Index& stored) const;
  /// Returns null unless the cell is among the `stepped` ones.
  const TableCell* find(const Index& stored) const;
  std::span<const TableCell> stepped_in(const Box& slab) const;
  /// Returns the index of a fluid cell. If no rule applies to it, it is added only to be measured.
  std::size_t find_or_add(const Index& stored);

  LinkFinder finder;
  std::vector<LayerCell> layers;
  std::vector<ZoneCell> zone_cells;
  std::vector<TableCell> cells;
  std::size_t stepped = 0;  ///< The link rules recompute this many cells, which come first, in storage order.
  std::vector<TableLink> links;
  std::vector<double>
      inflows;  ///< Each boundary's flow rate on level 0 in lattice units, before its signal scales it.
};

}  // namespace slipstream::flow
