#include "sim/engine/case/average.hpp"

#include <algorithm>

namespace slipstream::engine {

std::optional<Average> read_average(const config::Value& table, const ModelTraits& traits,
                                    const std::vector<Output>& outputs, Warnings& warnings) {
  std::vector<int> wanted;
  for (const Output& output : outputs) {
    for (const Source& source : output.sources) {
      if (source.kind != Source::model) wanted.push_back(source.number);
    }
  }
  if (!table.exists() && wanted.empty()) return std::nullopt;
  table.allow({"start", "every", "every_steps", "fields"});
  table["start"].or_default(0.0);
  if (!table["every"].exists()) table["every_steps"].or_default(std::int64_t{10});
  Average average{read_schedule(table, traits.clock, warnings, "nothing is averaged"), {}};

  config::Names names;
  for (const Averaged& averaged : traits.averaged) names.push_back(traits.fields[averaged.field].name);
  for (const config::Value& entry : table["fields"].or_default(names).entries())
    wanted.push_back(traits.averaged[entry.choice(names)].field);
  for (const Averaged& averaged : traits.averaged) {
    if (std::ranges::count(wanted, averaged.field) != 0) average.fields.push_back(averaged);
  }
  return average;
}

}  // namespace slipstream::engine
