#pragma once

// NIST's Statistical Reference Datasets for nonlinear regression: the models, and a reader.

#include <ceres/jet.h>
#include <Eigen/Core>

#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <numbers>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace nist {

using Number = ceres::Jet<double, 9>;
using Model = Number (*)(const Number* b, double x, double x2);

/// b[0] is NIST's b1.
inline const std::map<std::string, Model>& models() {
  using B = const Number*;
  using std::numbers::pi;
  constexpr Model rise = [](B b, double x, double) { return b[0] * (1.0 - exp(-b[1] * x)); };
  constexpr Model chwirut = [](B b, double x, double) {
    return exp(-b[0] * x) / (b[1] + b[2] * x);
  };
  constexpr Model lanczos = [](B b, double x, double) {
    return b[0] * exp(-b[1] * x) + b[2] * exp(-b[3] * x) + b[4] * exp(-b[5] * x);
  };
  constexpr Model gauss = [](B b, double x, double) {
    const auto peak = [=](B c) { return c[0] * exp(-(x - c[1]) * (x - c[1]) / (c[2] * c[2])); };
    return b[0] * exp(-b[1] * x) + peak(b + 2) + peak(b + 5);
  };
  constexpr Model cubics = [](B b, double x, double) {
    return (b[0] + x * (b[1] + x * (b[2] + x * b[3]))) / (1.0 + x * (b[4] + x * (b[5] + x * b[6])));
  };
  static const std::map<std::string, Model> all = {
      {"Bennett5", [](B b, double x, double) { return b[0] * pow(b[1] + x, -1.0 / b[2]); }},
      {"BoxBOD", rise},
      {"Chwirut1", chwirut},
      {"Chwirut2", chwirut},
      {"DanWood", [](B b, double x, double) { return b[0] * pow(x, b[1]); }},
      {"ENSO",
       [](B b, double x, double) {
         const auto wave = [=](const Number& period, B c) {
           return c[0] * cos(2 * pi * x / period) + c[1] * sin(2 * pi * x / period);
         };
         return b[0] + wave(Number(12), b + 1) + wave(b[3], b + 4) + wave(b[6], b + 7);
       }},
      {"Eckerle4",
       [](B b, double x, double) {
         return b[0] / b[1] * exp(-0.5 * (x - b[2]) * (x - b[2]) / (b[1] * b[1]));
       }},
      {"Gauss1", gauss},
      {"Gauss2", gauss},
      {"Gauss3", gauss},
      {"Hahn1", cubics},
      {"Kirby2",
       [](B b, double x, double) {
         return (b[0] + x * (b[1] + x * b[2])) / (1.0 + x * (b[3] + x * b[4]));
       }},
      {"Lanczos1", lanczos},
      {"Lanczos2", lanczos},
      {"Lanczos3", lanczos},
      {"MGH09",
       [](B b, double x, double) { return b[0] * x * (x + b[1]) / (x * (x + b[2]) + b[3]); }},
      {"MGH10", [](B b, double x, double) { return b[0] * exp(b[1] / (x + b[2])); }},
      {"MGH17",
       [](B b, double x, double) { return b[0] + b[1] * exp(-x * b[3]) + b[2] * exp(-x * b[4]); }},
      {"Misra1a", rise},
      {"Misra1b",
       [](B b, double x, double) { return b[0] * (1.0 - pow(1.0 + b[1] * x / 2.0, -2.0)); }},
      {"Misra1c",
       [](B b, double x, double) { return b[0] * (1.0 - 1.0 / sqrt(1.0 + 2.0 * b[1] * x)); }},
      {"Misra1d", [](B b, double x, double) { return b[0] * b[1] * x / (1.0 + b[1] * x); }},
      {"Nelson", [](B b, double x, double x2) { return b[0] - b[1] * x * exp(-b[2] * x2); }},
      {"Rat42", [](B b, double x, double) { return b[0] / (1.0 + exp(b[1] - b[2] * x)); }},
      {"Rat43",
       [](B b, double x, double) { return b[0] / pow(1.0 + exp(b[1] - b[2] * x), 1.0 / b[3]); }},
      {"Roszman1",
       [](B b, double x, double) { return b[0] - b[1] * x - atan(b[2] / (x - b[3])) / pi; }},
      {"Thurber", cubics},
  };
  return all;
}

struct Dataset {
  /// Reads FOLDER/NAME.dat.
  Dataset(const std::filesystem::path& folder, const std::string& name) : model(models().at(name)) {
    std::ifstream file(folder / (name + ".dat"));
    std::vector<std::array<double, 3>> parameters;
    constexpr int first_data_line = 61;
    int number = 0;
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      std::array<double, 3> row{};
      std::string first;
      std::string second;
      if (++number >= first_data_line) {
        if (words >> row[0] >> row[1]) words >> row[2], rows.push_back(row);
      } else if (line.starts_with("Residual Sum of Squares:")) {
        certified_sum = std::stod(line.substr(line.find(':') + 1));
      } else if (words >> first >> second >> row[0] >> row[1] >> row[2] && first[0] == 'b' &&
                 second == "=") {
        parameters.push_back(row);
      }
    }
    if (parameters.empty() || rows.empty()) {
      throw std::runtime_error("Cannot read " + (folder / (name + ".dat")).string());
    }
    if (name == "Nelson") {
      for (auto& row : rows) row[0] = std::log(row[0]);
    }
    const Eigen::Map<const Eigen::Matrix3Xd> table(parameters[0].data(), 3, std::ssize(parameters));
    starts = {table.row(0), table.row(1)};
    certified = table.row(2);
  }

  /// The sum of squared residuals, and its gradient.
  double operator()(const double* x, double* gradient) const {
    std::array<Number, 9> b;
    for (int i = 0; i < certified.size(); ++i) b[i] = Number(x[i], i);
    Number sum(0);
    for (const auto& [y, x1, x2] : rows) {
      const Number miss = model(b.data(), x1, x2) - y;
      sum += miss * miss;
    }
    std::copy_n(sum.v.data(), certified.size(), gradient);
    return sum.a;
  }

  /// The sum of squares to 6 digits, or every parameter to 4.
  [[nodiscard]] bool is_right(const Eigen::VectorXd& x) const {
    Eigen::VectorXd gradient(x.size());
    return std::abs((*this)(x.data(), gradient.data()) - certified_sum) <= 1e-6 * certified_sum ||
           ((x - certified).array().abs() <= 1e-4 * certified.array().abs()).all();
  }

  Model model;
  std::vector<std::array<double, 3>> rows;
  std::array<Eigen::VectorXd, 2> starts;
  Eigen::VectorXd certified;
  double certified_sum = 0;
};

}  // namespace nist
