// Usage: benchmark_width [TEXT]
// Times every feature, or those whose names hold TEXT, through each interface.
#include "support/timing.hpp"
#include "tables.hpp"

#include <array>
#include <cstdio>

namespace {

using width::Timing;
using width::Timings;
using Part = Timings (*)(Eigen::Index, const std::string&);

constexpr std::array<Eigen::Index, 4> sizes = {3, 100, 10'000, 4'000'000};
constexpr std::size_t first_large = 2;

/// The ratios at each size from `first` on, in one cell.
void print_ratios(const std::array<Timing, sizes.size()>& row, std::size_t first,
                  double Timing::*above, double Timing::*below, int digits) {
  const auto ratio = [&](std::size_t s) { return row[s].*above / row[s].*below; };
  for (std::size_t s = first; s < sizes.size() && !std::isnan(ratio(first)); ++s) {
    std::printf(s > first ? ", " : " ");
    std::isnan(ratio(s)) ? std::printf("-") : std::printf("%.*f", digits, ratio(s));
  }
  std::printf(" |");
}

void print_table(const std::string& title, Part fixed, Part dynamic, const std::string& only) {
  std::array<Timings, sizes.size()> columns;
  for (std::size_t s = 0; s < sizes.size(); ++s) {
    columns[s] = (s == 0 ? fixed : dynamic)(sizes[s], only);
  }
  if (columns[0].empty()) return;
  const bool has_floor = !std::isnan(columns[0][0].floor);
  const bool has_interfaces = !std::isnan(columns[0][0].minimize);
  std::printf("\n| %s | 3, fixed | 100 | 1e4 | 4e6 |%s%s Speed over the peer |\n|", title.c_str(),
              has_floor ? " Over the floor |" : "", has_interfaces ? " ask/tell | minimize |" : "");
  for (int i = 0; i < 6 + (has_floor ? 1 : 0) + (has_interfaces ? 2 : 0); ++i) std::printf("---|");
  for (std::size_t r = 0; r < columns[0].size(); ++r) {
    std::array<Timing, sizes.size()> row;
    std::printf("\n| %s |", columns[0][r].name.c_str());
    for (std::size_t s = 0; s < sizes.size(); ++s) {
      row[s] = columns[s][r];
      const double time = row[s].step * 1e9 / static_cast<double>(sizes[s]);
      std::isnan(time) ? std::printf(" - |")
                       : std::printf(" %.*f |", time < 10 ? 2 : (time < 100 ? 1 : 0), time);
    }
    if (has_floor) print_ratios(row, first_large, &Timing::step, &Timing::floor, 1);
    if (has_interfaces) {
      print_ratios(row, first_large, &Timing::ask_tell, &Timing::step, 2);
      print_ratios(row, first_large, &Timing::minimize, &Timing::step, 2);
    }
    if (!std::isnan(row[0].peer)) std::printf(" %s:", row[0].peer_name.c_str());
    print_ratios(row, 0, &Timing::peer, &Timing::step, 1);
  }
  std::puts("");
  std::fflush(stdout);
}

template <class T>
void print_tables(const std::string& type, const std::string& only) {
  using Fixed = Eigen::Vector3<T>;
  using Dynamic = Eigen::VectorX<T>;
  using namespace width;
  print_table("Updates, " + type, time_updates<Fixed>, time_updates<Dynamic>, only);
  print_table("Gradients, " + type, time_gradients<Fixed>, time_gradients<Dynamic>, only);
  print_table("Flows, " + type, time_flows<Fixed>, time_flows<Dynamic>, only);
  print_table("Checkpoints, " + type, time_checkpoints<Fixed>, time_checkpoints<Dynamic>, only);
}

}  // namespace

int main(int count, char** arguments) {
  const std::string only = count > 1 ? arguments[1] : "";
  std::puts(
      "Nanoseconds a variable. Two ratios in a cell are for 1e4 and 4e6; four are for all sizes.");
  print_tables<double>("double", only);
  print_tables<float>("float", only);
}
