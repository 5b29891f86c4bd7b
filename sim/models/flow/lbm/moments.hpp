// The physics of one cell: from moments to populations and back. Lattice units throughout.
//
// The state is the moments after collision. The code works with f - w for a population and with density - 1,
// because single precision would otherwise round slow flows away. So fluid at rest is all zeros.
#pragma once

#include <array>
#include <type_traits>

#include "sim/models/flow/lbm/lattice.hpp"

namespace slipstream::flow {

/// The components of the state: density - 1, which stands for the pressure, the momentum j, and the second
/// Hermite moments p. 2D has the first six.
enum Moment : int { mass, jx, jz, pxx, pzz, pxz, jy, pyy, pxy, pyz };

constexpr int moment_count(int dimensions) {
  return dimensions == 3 ? 10 : 6;
}

/// Sums start at -0, because the compiler may drop an addition of -0 but not of +0.
template <class Real>
inline constexpr Real empty_sum = Real(-0.0);

template <class Real>
struct Moments {
  std::array<Real, 10> values{empty_sum<Real>, empty_sum<Real>, empty_sum<Real>, empty_sum<Real>,
                              empty_sum<Real>, empty_sum<Real>, empty_sum<Real>, empty_sum<Real>,
                              empty_sum<Real>, empty_sum<Real>};

  SLIPSTREAM_PORTABLE Real& operator[](int moment) { return values[moment]; }
  SLIPSTREAM_PORTABLE const Real& operator[](int moment) const { return values[moment]; }
};

template <class Visit, int... Numbers>
SLIPSTREAM_PORTABLE void visit_moments(Visit& visit, std::integer_sequence<int, Numbers...> /*numbers*/) {
  (visit(Numbers), ...);
}

/// Calls `visit(int)` for each stored moment, unrolled, so that moments stay in registers.
template <int Dimensions, class Visit>
SLIPSTREAM_PORTABLE void for_each_moment(Visit visit) {
  visit_moments(visit, std::make_integer_sequence<int, moment_count(Dimensions)>{});
}

/// sum += Sign * value, for a sign of -1, 0 or 1.
template <int Sign, class Real>
SLIPSTREAM_PORTABLE void add(Real& sum, Real value) {
  if constexpr (Sign > 0) sum += value;
  if constexpr (Sign < 0) sum -= value;
}

/// Returns 3 w, rounded so that the directions' shares of a momentum add up to exactly 1. If each weight were
/// rounded separately, a flow would speed up by 3e-8 per step in single precision.
template <class Real>
constexpr auto momentum_weight(int dimensions, const Index& c) {
  if constexpr (std::is_floating_point_v<Real>) {
    const Real diagonal = dimensions == 3 ? Real(1) / 12 : (1 - Real(2) / 3) / 4;
    return length_squared(c) == 2 ? diagonal : (1 - Real(dimensions == 3 ? 8 : 4) * diagonal) / 2;
  } else {
    return momentum_weight<typename Real::Scalar>(dimensions, c);
  }
}

/// f = w (mass + 3 c.j + 9/2 (c c - I/3) : p). Opposite directions share all but the last operation.
template <class C, class Real>
SLIPSTREAM_PORTABLE Real population(const Moments<Real>& m) {
  constexpr int sign = C::number > C::Opposite::number ? 1 : -1;
  const Real trace = m[pxx] + m[pzz] + (C::dimensions == 3 ? m[pyy] : empty_sum<Real>);
  Real f = Real(C::weight) * (m[mass] - Real(1.5) * trace);
  if constexpr (C::number != C::Opposite::number) {
    Real even = empty_sum<Real>;
    add<C::x * C::x>(even, m[pxx]);
    add<C::y * C::y>(even, m[pyy]);
    add<C::z * C::z>(even, m[pzz]);
    add<C::x * C::y>(even, 2 * m[pxy]);
    add<C::x * C::z>(even, 2 * m[pxz]);
    add<C::y * C::z>(even, 2 * m[pyz]);
    Real odd = empty_sum<Real>;
    add<sign * C::x>(odd, m[jx]);
    add<sign * C::y>(odd, m[jy]);
    add<sign * C::z>(odd, m[jz]);
    f += Real(4.5 * C::weight) * even;
    constexpr auto odd_weight = momentum_weight<Real>(C::dimensions, neighbour(C::number));
    add<sign>(f, Real(odd_weight) * odd);
  }
  return f;
}

/// Returns Q_aab / 4, where Q_aab = 2 j_a (p_ab - j_a j_b) + p_aa j_b is the recursion of Malaspinas (2015).
template <Moment A, Moment B, Moment AA, Moment AB, class Real>
SLIPSTREAM_PORTABLE Real third_moment(const Moments<Real>& m) {
  return Real(0.5) * m[A] * (m[AB] - m[A < B ? A : B] * m[A < B ? B : A]) + Real(0.25) * m[AA] * m[B];
}

/// What the third moments add to a population. Without them, a uniform stream grows ripples once the cell
/// Reynolds number passes 75.
template <class C, class Real>
SLIPSTREAM_PORTABLE Real third_order(const Moments<Real>& m) {
  // Opposite directions again share all but the sign.
  constexpr int sign = C::number > C::Opposite::number ? 1 : -1;
  constexpr bool on_axis = C::x * C::x + C::y * C::y + C::z * C::z == 1;
  constexpr int x = on_axis ? -1 : C::x * C::x;
  constexpr int y = on_axis && C::dimensions == 3 ? -1 : C::y * C::y;
  constexpr int z = on_axis ? -1 : C::z * C::z;
  Real sum = empty_sum<Real>;
  add<sign * C::x * y>(sum, third_moment<jy, jx, pyy, pxy>(m));
  add<sign * C::x * z>(sum, third_moment<jz, jx, pzz, pxz>(m));
  add<sign * C::y * x>(sum, third_moment<jx, jy, pxx, pxy>(m));
  add<sign * C::y * z>(sum, third_moment<jz, jy, pzz, pyz>(m));
  add<sign * C::z * x>(sum, third_moment<jx, jz, pxx, pxz>(m));
  add<sign * C::z * y>(sum, third_moment<jy, jz, pyy, pyz>(m));
  if constexpr (on_axis) sum += sum;
  Real term = empty_sum<Real>;
  add<sign>(term, sum);
  return term;
}

template <class C, class Real>
SLIPSTREAM_PORTABLE Real population(const Moments<Real>& m, bool to_third_order) {
  return to_third_order ? population<C>(m) + third_order<C>(m) : population<C>(m);
}

/// Calls `take(Direction, Real)` with each of a cell's populations.
template <int Dimensions, class Real, class Take>
SLIPSTREAM_PORTABLE void for_each_population(const Moments<Real>& m, bool to_third_order, const Take& take) {
  if (to_third_order) {
    for_each_direction<Dimensions>([&](auto c) { take(c, population<decltype(c)>(m, true)); });
  } else {
    for_each_direction<Dimensions>([&](auto c) { take(c, population<decltype(c)>(m, false)); });
  }
}

/// The in-plane moments of the populations that reach a cell from one plane.
template <class Real>
struct Layer {
  Real mass = empty_sum<Real>;
  Real x = empty_sum<Real>;
  Real y = empty_sum<Real>;
  Real xx = empty_sum<Real>;
  Real yy = empty_sum<Real>;
  Real xy = empty_sum<Real>;

  template <class C>
  SLIPSTREAM_PORTABLE void take(Real f) {
    mass += f;
    add<C::x>(x, f);
    add<C::y>(y, f);
    add<C::x * C::x>(xx, f);
    add<C::y * C::y>(yy, f);
    add<C::x * C::y>(xy, f);
  }
};

/// Sums `arriving(Direction)` over the directions whose z component is `Z`.
template <int Dimensions, int Z, class Real, class Arriving>
SLIPSTREAM_PORTABLE Layer<Real> gather(const Arriving& arriving) {
  Layer<Real> layer;
  for_each_direction<Dimensions>([&](auto c) {
    using C = decltype(c);
    if constexpr (C::z == Z) layer.template take<C>(arriving(c));
  });
  return layer;
}

/// Adds a layer with c_z = `Z` to a cell's raw moments, whose p is still the sum of c c f, not (c c - I/3) f.
template <int Z, class Real>
SLIPSTREAM_PORTABLE void add_layer(Moments<Real>& sums, const Layer<Real>& layer) {
  sums[mass] += layer.mass;
  sums[jx] += layer.x;
  sums[jy] += layer.y;
  sums[pxx] += layer.xx;
  sums[pyy] += layer.yy;
  add<1 - Z * Z>(sums[pxy], layer.xy);
  add<Z>(sums[jz], layer.mass);
  add<Z * Z>(sums[pzz], layer.mass);
  add<Z>(sums[pxz], layer.x);
  add<Z>(sums[pyz], layer.y);
}

/// Adds a single population to a cell's raw moments.
template <class C, class Real>
SLIPSTREAM_PORTABLE void add_population(Moments<Real>& sums, Real f) {
  Layer<Real> layer;
  layer.template take<C>(f);
  add_layer<C::z>(sums, layer);
}

/// The equilibrium is the incompressible one (He and Luo, 1997): j is the velocity, and p = j j.
template <class Real>
SLIPSTREAM_PORTABLE Moments<Real> equilibrium(Real density, Real x, Real y, Real z) {
  return {{density, x, z, x * x, z * z, x * z, y, y * y, x * y, y * z}};
}

}  // namespace slipstream::flow
