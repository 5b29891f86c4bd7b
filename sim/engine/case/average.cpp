#include "sim/engine/case/average.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace slipstream::engine {

std::optional<Average> read_average(const config::Value& table, const Model& model,
                                    const std::vector<Output>& outputs, Warnings& warnings) {
  std::vector<int> wanted;
  std::set<int> surfaces;
  for (const Output& output : outputs) {
    for (const Source& source : output.sources) {
      if (source.kind == Source::mean || source.kind == Source::rms) wanted.push_back(source.number);
      if (source.kind == Source::mean_facets) surfaces.insert(source.number);
    }
  }
  if (!table.exists() && wanted.empty() && surfaces.empty()) return std::nullopt;
  table.allow({"start", "every", "every_steps", "fields"});
  table["start"].or_default(0.0);
  if (!table["every"].exists()) table["every_steps"].or_default(std::int64_t{10});
  Average average{read_schedule(table, model.clock, warnings, "nothing is averaged"), {}, surfaces};

  config::Names names;
  std::vector<int> possible;
  for (int number = 0; number < std::ssize(model.quantities); ++number) {
    if (model.quantities[number].averages == Averages::none) continue;
    names.push_back(model.quantities[number].description.name);
    possible.push_back(number);
  }
  // A case that asks only for a surface's means is spared the memory for those of the whole grid.
  for (const config::Value& entry :
       table["fields"].or_default(wanted.empty() && !surfaces.empty() ? config::Names{} : names).entries())
    wanted.push_back(possible[entry.choice(names)]);
  for (const int number : possible) {
    if (std::ranges::count(wanted, number) != 0) average.quantities.push_back(number);
  }
  return average;
}

void warn_of_empty_average(const Average& average, const Clock& clock, std::int64_t reached,
                           Warnings& warnings) {
  if (average.schedule.first > clock.steps) return;  // Reading the case has warned of this.
  warnings.push_back(fmt::format(
      "the run ended at t = {:g} s, before the first sample of its average, so the mean_ and rms_ fields are "
      "0{}; lower average.start",
      clock.stamp(reached).time,
      reached < average.schedule.first ? ", and the results are last values instead of means" : ""));
}

}  // namespace slipstream::engine
