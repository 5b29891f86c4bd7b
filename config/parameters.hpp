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
  std::vector<const Definition*> uses{};  ///< The parameters, in the order of Formula::variables.
  unsigned varies = 0;                    ///< A combination of Expression::Of.
  double constant = 0;                    ///< Its value, if it does not vary.
};

/// The parameters of a document that have been used so far. Each is parsed once, however often it is used.
class Parameters {
 public:
  /// The result points into this object. Throws InputError for bad syntax, an unknown name or a circle.
  Definition link(const Value& value);

 private:
  std::map<std::string, Definition> linked_;
};

/// Lists what `root` needs and then `root` itself, each once and after all that it uses.
std::vector<const Definition*> in_order_of_use(const Definition& root, bool with_constants);

}  // namespace slipstream::config
