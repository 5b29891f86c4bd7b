// Links formulas to the parameters that they use. Only config's own sources include this.
#pragma once

#include <array>
#include <map>

#include "config/formula.hpp"

namespace slipstream::config {

inline constexpr std::array<const char*, 4> coordinates{"x", "y", "z", "t"};

bool is_coordinate(const std::string& name);

/// A parameter, or the value of another key. It does not change once it is linked, so threads may share it.
struct Definition {
  std::string name;  ///< It is empty unless this is a parameter.
  Formula formula;
  std::vector<const Definition*> uses{};  ///< They are in the order of Formula::variables.
  unsigned varies = 0;                    ///< This is a bit mask of Expression::Of.
  double constant = 0;                    ///< It holds the value if `varies` is 0.
};

/// The parameters of a document that have been used so far. Each is parsed once, however often it is used.
class Parameters {
 public:
  /// The result points into this object. Throws InputError for bad syntax, an unknown name or a cycle.
  Definition link(const Value& value, const Names& inputs);

 private:
  std::map<std::string, Definition> linked_;
};

/// Returns the dependencies of `root` in topological order, each once, followed by `root` itself.
std::vector<const Definition*> in_order_of_use(const Definition& root, bool with_constants);

}  // namespace slipstream::config
