// The headers must survive the macros of <windows.h>. Other libraries' headers are their own
// affair, and are read first.
#include <bits/stdc++.h>
#include <ceres/jet.h>
#include <mpi.h>
#include <Eigen/Dense>
#include <boost/crc.hpp>
#include <boost/numeric/odeint.hpp>
#include <cereal/archives/portable_binary.hpp>

// NOLINTBEGIN
#define near
#define far
#define small char
#define interface struct
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
// NOLINTEND

#include <hamopt/autodiff.hpp>
#include <hamopt/checkpoint.hpp>
#include <hamopt/flow.hpp>
#include <hamopt/mpi.hpp>
#include <hamopt/observers.hpp>

bool converges() {
  const auto loss = [](const Eigen::VectorXd& x, Eigen::VectorXd& g) { return (g = x).dot(x) / 2; };
  return hamopt::minimize(loss, Eigen::VectorXd::Ones(300)).converged();
}
