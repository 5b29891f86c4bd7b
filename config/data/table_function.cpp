#include "config/data/table_function.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cmath>

namespace slipstream::config {

TableFunction::TableFunction(const Value& table) {
  Names keys = csv_table_keys();
  keys.emplace_back("outside");
  table.allow(keys);
  rows_ = read_csv_table(table);
  if (table["outside"].exists()) outside_ = static_cast<Outside>(table["outside"].choice({"hold", "repeat"}));
  lowest_ = rows_.arguments.front();
  highest_ = rows_.arguments.back();
  boost::crc_32_type sum;
  for (const std::vector<double>* column : {&rows_.arguments, &rows_.values})
    sum.process_bytes(column->data(), column->size() * sizeof(double));
  fingerprint_ = fmt::format("a {}table of {} rows with checksum {:08x}",
                             outside_ == repeat ? "repeated " : "", rows_.values.size(), sum.checksum());
}

double TableFunction::operator()(double argument) {
  const std::vector<double>& arguments = rows_.arguments;
  const std::vector<double>& values = rows_.values;
  if (!std::isfinite(argument)) return argument;
  if (outside_ == repeat) {
    const double period = arguments.back() - arguments.front();
    argument -= period * std::floor((argument - arguments.front()) / period);
  }
  if (Trial::depth == 0) {
    for (double seen = lowest_; argument < seen && !lowest_.compare_exchange_weak(seen, argument);) {
    }
    for (double seen = highest_; argument > seen && !highest_.compare_exchange_weak(seen, argument);) {
    }
  }
  const auto next = std::ranges::upper_bound(arguments, argument) - arguments.begin();
  if (next == 0) return values.front();
  if (next == std::ssize(arguments)) return values.back();
  return std::lerp(values[next - 1], values[next],
                   (argument - arguments[next - 1]) / (arguments[next] - arguments[next - 1]));
}

std::optional<std::string> TableFunction::describe_overreach() const {
  const double first = rows_.arguments.front();
  const double last = rows_.arguments.back();
  if (outside_ != unsaid || std::max(first - lowest_, highest_ - last) <= 0.005 * (last - first))
    return std::nullopt;
  return fmt::format(
      "has rows from {:g} to {:g}, but is used at {:g}, where it keeps the nearest row's value; check its "
      R"(units and add rows, or set outside = "hold" or "repeat")",
      first, last, first - lowest_ > highest_ - last ? lowest_.load() : highest_.load());
}

}  // namespace slipstream::config
