#include "sim/engine/case/stream_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/engine/contract/model.hpp"

namespace slipstream::engine {
namespace {

/// All the fields that an output stream can take.
class Catalogue {
 public:
  explicit Catalogue(const Model& model) {
    for (int number = 0; number < std::ssize(model.quantities); ++number) {
      const Quantity& quantity = model.quantities[number];
      add(quantity.description, {Source::model, number});
      if (quantity.is_default) defaults.push_back(quantity.description.name);
    }
    for (int number = 0; number < std::ssize(model.quantities); ++number) {
      const io::Field& field = model.quantities[number].description;
      const Averages averages = model.quantities[number].averages;
      if (averages == Averages::none) continue;
      add({"mean_" + field.name, field.components, field.units, false, field.usual}, {Source::mean, number});
      if (averages == Averages::mean_and_rms)
        add({"rms_" + field.name, field.components, field.units}, {Source::rms, number});
    }
    whole_names_ = names_;
    for (std::size_t index = 0; index < whole_names_.size(); ++index) {
      if (fields[index].components == 3) add_components(index);
    }
  }

  /// An error lists the components only if the entry looks like one.
  int find(const config::Value& entry) const {
    const auto value = entry.number_or_text();
    const std::string* text = std::get_if<std::string>(&value);
    return entry.choice(text != nullptr && text->size() > 2 && text->end()[-2] == '_' ? names_
                                                                                      : whole_names_);
  }

  config::Names defaults;
  std::vector<io::Field> fields;
  std::vector<Source> sources;

 private:
  void add(const io::Field& field, const Source& source) {
    names_.push_back(field.name);
    fields.push_back(field);
    fields.back().is_average = source.kind == Source::mean || source.kind == Source::rms;
    sources.push_back(source);
  }

  void add_components(std::size_t vector) {
    const io::Field whole = fields[vector];
    const auto either_way = [](const std::optional<io::Range>& range) {
      return range ? std::optional(io::Range{-range->high, range->high}) : std::nullopt;
    };
    for (int axis = 0; axis < 3; ++axis) {
      add({whole.name + '_' + axis_names[axis],
           1,
           whole.units,
           false,
           either_way(whole.usual),
           {},
           either_way(whole.from_rest)},
          {sources[vector].kind, sources[vector].number, static_cast<Pick>(axis)});
    }
  }

  config::Names names_;
  config::Names whole_names_;
};

double read_tolerance(const config::Value& value) {
  const double tolerance = value.positive();
  if (tolerance < min_tolerance || tolerance > max_tolerance)
    value.fail(fmt::format("must be from {:g} to {:g}", min_tolerance, max_tolerance));
  return tolerance;
}

void read_tolerances(const config::Value& table, io::Series& series) {
  std::vector<io::Field>& fields = series.fields;
  const std::string example = fmt::format("{{ {} = 0.01 }}", fields.front().name);
  if (!table.is_table()) {
    if (fields.size() > 1) table.fail("is in the units of a field, so name each field, as in " + example);
    fields.front().tolerance = read_tolerance(table);
    return;
  }
  config::Names names;
  for (const io::Field& field : fields) names.push_back(field.name);
  table.allow(names);
  if (table.names().empty()) table.fail("names no field; write it as " + example);
  for (io::Field& field : fields) {
    if (table[field.name].exists()) field.tolerance = read_tolerance(table[field.name]);
  }
}

}  // namespace

void read_fields(const config::Value& table, const Model& model, Output& output) {
  const Catalogue catalogue(model);
  const auto take = [&](const config::Value& entry) {
    const int number = catalogue.find(entry);
    if (std::ranges::count(output.sources, catalogue.sources[number]) != 0) return false;
    output.sources.push_back(catalogue.sources[number]);
    output.series.fields.push_back(catalogue.fields[number]);
    return true;
  };
  config::Names defaults = catalogue.defaults;
  const bool has_isosurface = output.series.format == io::Format::vtp || table["isosurface"].exists();
  if (has_isosurface) take(table["isosurface"]["field"]);
  if (output.series.format == io::Format::png) defaults.resize(1);
  // An isosurface would have one colour in its own field.
  for (const Quantity& quantity : model.quantities) {
    if (has_isosurface && defaults == config::Names{output.series.fields[0].name} &&
        quantity.description.name != "solid")
      defaults = {quantity.description.name};
  }
  if (output.series.format == io::Format::vtp) defaults = {output.series.fields[0].name};
  std::size_t repeats = has_isosurface ? 1 : 0;
  for (const config::Value& entry : table["fields"].or_default(defaults).entries()) {
    if (!take(entry) && repeats-- == 0) entry.fail("is on the list already; remove it");
  }
  if (output.sources.empty()) table["fields"].fail("is empty; name a field, or set io.mode = \"off\"");
}

void read_rounding(const config::Value& table, Output& output) {
  io::Series& series = output.series;
  const config::Value kept = table["keep_bits"];
  const config::Value tolerance = table["tolerance"];
  const bool is_rounded = kept.exists() || tolerance.exists();
  series.compress = table["compress"].exists() ? table["compress"].flag() : is_rounded;
  if (is_rounded && !series.compress) {
    table["compress"].fail(fmt::format("is false, so {} would save nothing; remove one of the two",
                                       kept.exists() ? "keep_bits" : "tolerance"));
  }
  const int mantissa = series.mantissa_bits();
  if (kept.exists()) output.dropped_bits = mantissa - static_cast<int>(kept.integer(0, mantissa));
  if (tolerance.exists()) read_tolerances(tolerance, series);
}

}  // namespace slipstream::engine
