// Eigen lays these vectors out alike under any SIMD flags, so an optimizer must be too.
#include <hamopt/hamopt.hpp>

#include <array>
#include <cstddef>

template <class... Optimizers>
constexpr std::array<std::size_t, 2 * sizeof...(Optimizers)> layout_of = {sizeof(Optimizers)...,
                                                                          alignof(Optimizers)...};

extern const auto layout =
    layout_of<hamopt::QuasiNewton<Eigen::Vector3d>, hamopt::QuasiNewton<Eigen::Vector<float, 5>>,
              hamopt::QuasiNewton<Eigen::Vector<double, 257>>, hamopt::QuasiNewton<Eigen::VectorXd>,
              hamopt::HamiltonianDescent<Eigen::Vector3d>, hamopt::Adam<Eigen::VectorXf>>;
