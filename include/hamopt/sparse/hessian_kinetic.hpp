#pragma once

#include "../kinetic/forms.hpp"
#include "hessian.hpp"

#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace hamopt {
namespace detail {

/// Stands in for a function that gives the Hessian.
struct ByColouring {};

}  // namespace detail

/// k(p) = p' inverse(H) p / 2, where H is the sparse Hessian of the loss. The optimizer measures
/// and factors H when that is worth its cost, and again as it goes stale.
template <SparseSolver Solver = detail::DefaultSolver, class Function = detail::ByColouring,
          class Matrix = detail::SymmetricMatrix>
class HessianKinetic {
 public:
  static constexpr bool measures_hessian = true;
  static constexpr bool has_function = !std::is_same_v<Function, detail::ByColouring>;

  /// Only the places of the entries count, and one triangle will do.
  template <detail::Sparse Pattern>
  explicit HessianKinetic(const Pattern& pattern,
                          FactorWith<Solver> /*solver*/ = {}) requires(!has_function)
      : factored_(detail::SymmetricMatrix(pattern.template cast<double>())) {}

  /// `hessian(x, H)` fills H, which arrives with the pattern and zeros in it.
  template <detail::Sparse Pattern>
  HessianKinetic(const Pattern& pattern, Function hessian,
                 FactorWith<Solver> /*solver*/ = {}) requires(has_function)
      : factored_(detail::SymmetricMatrix(pattern.template cast<double>())),
        function_(std::move(hessian)),
        given_(std::make_shared<Matrix>(pattern)) {}

  template <Parameters Vector>
  auto operator()(const Vector& p, Vector& velocity) {
    return factored_.solve(p, velocity);
  }

  template <Dense Model>
  [[nodiscard]] std::string_view fault(const Model& model) const {
    if (factored_.given().rows() == model.size() && factored_.given().cols() == model.size())
      return fault_;
    return "The pattern of the Hessian must be square, with one row for each variable.";
  }

  // The rest serves HessianRule.
  [[nodiscard]] bool is_ready() const { return factored_.is_ready(); }
  HessianKinetic& hessian() { return *this; }
  detail::FactoredHessian<Solver>& factored() { return factored_; }

  /// Fills the matrix from the function, and returns whether that gave a Hessian.
  template <Parameters Vector>
  bool call_function(const Vector& x) {
    Matrix filled = *given_;
    filled.makeCompressed();
    filled.coeffs().setZero();
    function_(x, filled);
    if (filled.rows() != x.size() || filled.cols() != x.size()) {
      fault_ = "The function for the Hessian has changed the size of its matrix.";
      return false;
    }
    detail::copy_into_pattern(filled, factored_.matrix());
    if (!factored_.matrix().coeffs().allFinite())
      fault_ = "The function for the Hessian gave a NaN or an infinity.";
    return fault_.empty();
  }

  void serialize(auto& archive, const auto& /*model*/) {
    const detail::SymmetricMatrix& matrix = factored_.matrix();
    archive.setting("Hessian from a function", has_function);
    archive.setting("columns of the Hessian", std::span(matrix.outerIndexPtr(), matrix.cols() + 1));
    archive.setting("rows of the Hessian", std::span(matrix.innerIndexPtr(), matrix.nonZeros()));
    factored_.serialize(archive);
  }

 private:
  detail::FactoredHessian<Solver> factored_;
  [[no_unique_address]] Function function_;
  std::shared_ptr<const Matrix> given_;  // For the function, in the type that it takes.
  std::string_view fault_;
};

template <detail::Sparse Pattern, SparseSolver Solver>
HessianKinetic(const Pattern&, FactorWith<Solver>) -> HessianKinetic<Solver>;
template <detail::Sparse Pattern, class Function, SparseSolver Solver = detail::DefaultSolver>
HessianKinetic(const Pattern&, Function, FactorWith<Solver> = {})
    -> HessianKinetic<Solver, Function, typename Pattern::PlainObject>;

}  // namespace hamopt
