// The units that expressions know, each as its size in SI units. A parameter of the same name hides a unit.
#pragma once

#include <map>
#include <numbers>
#include <string>

namespace slipstream::config {

inline const std::map<std::string, double> units{{"um", 1e-6},
                                                 {"mm", 1e-3},
                                                 {"cm", 1e-2},
                                                 {"km", 1e3},
                                                 {"inch", 0.0254},
                                                 {"foot", 0.3048},
                                                 {"ml", 1e-6},
                                                 {"litre", 1e-3},
                                                 {"liter", 1e-3},
                                                 {"ms", 1e-3},
                                                 {"second", 1},
                                                 {"minute", 60},
                                                 {"hour", 3600},
                                                 {"Pa", 1},
                                                 {"kPa", 1e3},
                                                 {"MPa", 1e6},
                                                 {"mbar", 100},
                                                 {"bar", 1e5},
                                                 {"atm", 101325},
                                                 {"psi", 6894.757293168},
                                                 {"degree", std::numbers::pi / 180}};

}  // namespace slipstream::config
