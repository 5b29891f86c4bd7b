// Reads an output stream of the fields on a body's surface.
#pragma once

#include "sim/engine/case/case.hpp"

namespace slipstream::engine {

/// The stream has no points until `attach_facets` is called. Throws InputError.
Output read_surface_output(const config::Value& table, const std::string& name, Case& input);

/// Gives each surface stream its points. The model must be prepared. Throws InputError.
void attach_facets(Case& input);

}  // namespace slipstream::engine
