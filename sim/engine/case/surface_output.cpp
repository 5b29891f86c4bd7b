#include "sim/engine/case/surface_output.hpp"

#include <algorithm>
#include <utility>

namespace slipstream::engine {

Output read_surface_output(const config::Value& table, const std::string& name, Case& input) {
  for (const char* key :
       {"region", "slice", "stride", "keep_bits", "tolerance", "isosurface", "range", "camera"}) {
    if (table[key].exists()) table[key].fail("does not apply to a surface stream; remove it");
  }
  table["format"].or_default("vtp").choice({"vtp"});
  config::Names bodies;
  for (const Surface& surface : input.model->surfaces) bodies.push_back(surface.name);
  if (bodies.empty())
    table["surface"].fail("needs a body in a flow, and this case has none; remove the stream");
  const int number = table["surface"].choice(bodies);
  const Surface& surface = input.model->surfaces[number];

  Output output{.series = {.name = name, .value_bytes = sizeof(double), .format = io::Format::vtp}};
  output.series.compress = table["compress"].exists() && table["compress"].flag();
  output.schedule = read_schedule(table, input.model->clock, input.warnings, "no frame is written");
  const bool is_double = read_precision(table["precision"].or_default("single")) == Element::float64;

  config::Names names;
  for (const char* prefix : {"", "mean_"}) {
    for (const io::Field& field : surface.fields) names.push_back(prefix + field.name);
  }
  const std::size_t count = surface.fields.size();
  std::vector<std::pair<std::size_t, std::size_t>> chosen;  // Each has an index into `names`, and its source.
  for (const config::Value& entry :
       table["fields"].or_default(config::Names(names.begin(), names.begin() + count)).entries()) {
    const std::size_t field = entry.choice(names);
    if (std::ranges::count(chosen, field, [](const auto& pair) { return pair.first; }) != 0)
      entry.fail("is on the list already; remove it");
    if (field >= count && surface.moves)
      entry.fail("is a time average, which the surface of a moving body does not have; remove it");
    const Source source{field < count ? Source::facets : Source::mean_facets, number};
    const std::size_t index = std::ranges::find(output.sources, source) - output.sources.begin();
    chosen.emplace_back(field, index);
    if (index < output.sources.size()) continue;
    output.sources.push_back(source);
    output.series.fields.push_back({(field < count ? "" : "mean_") + surface.name, surface.components, ""});
  }
  if (chosen.empty()) table["fields"].fail("is empty; name a field, or remove the stream");

  const auto choose = [names, chosen, is_double](io::SurfaceMap map) {
    const std::vector<io::SurfaceMap::Output> all = std::exchange(map.outputs, {});
    for (const auto& [field, source] : chosen) {
      io::SurfaceMap::Output& shown = map.outputs.emplace_back(all[field % all.size()]);
      shown.field.name = names[field];
      shown.field.is_double = is_double;
      shown.source = source;
    }
    return map;
  };
  output.series.surface = [model = input.model, number, choose] {
    io::SurfaceMap map = choose(model->surfaces[number].make_map());
    if (map.at) map.at = [choose, at = map.at](std::int64_t step) { return choose(at(step)); };
    return map;
  };
  return output;
}

void attach_facets(Case& input) {
  const Subgrids& subgrids = input.model->subgrids;
  for (Output& output : input.outputs) {
    if (!output.series.surface) continue;
    const auto attach = [&](Output& box) {
      box.facets = {&input.model->surfaces[box.sources.front().number].plane_starts(box.subgrid),
                    input.layout.axes[2]};
      box.series.points = box.points_in(subgrids[box.subgrid].grid.box()).size();
    };
    attach(output);
    for (int subgrid = 1; subgrid < std::ssize(subgrids); ++subgrid) {
      Output box = output.moved_to(subgrids, subgrid, {});
      attach(box);
      if (!box.points().empty()) output.add_box(std::move(box));
    }
  }
  // A checkpoint keeps the averages of a plane's facets in that plane's cells.
  const Average average = input.average.value_or(Average{});
  for (const int number : average.surfaces) {
    const Surface& surface = input.model->surfaces[number];
    for (int subgrid = 0; subgrid < std::ssize(subgrids); ++subgrid) {
      const std::vector<int>& starts = surface.plane_starts(subgrid);
      const Index& size = subgrids[subgrid].layout.size;
      const auto is_crowded = [&](int first, int end) { return end - first > size[0] * size[1]; };
      if (std::ranges::adjacent_find(starts, is_crowded) != starts.end())
        input.document.root()["body"][surface.name].fail(
            "has more surface than the grid can average; use smaller cells, or leave out its mean_ fields");
    }
  }
}

}  // namespace slipstream::engine
