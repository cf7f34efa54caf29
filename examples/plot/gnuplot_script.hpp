// Writes a Figure as a gnuplot script that holds its own data.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "plot/figure.hpp"

namespace examples::plot::detail {

/// A gnuplot string. Octal escapes are undone only after backquotes and macros have been expanded.
inline std::string literal(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char byte : text) {
    if (byte >= ' ' && std::string_view("\"'`@#\\").find(byte) == std::string_view::npos) {
      result += static_cast<char>(byte);
    } else {
      // After a leading zero, gnuplot reads three more digits.
      std::array<char, 8> escape{};
      std::snprintf(escape.data(), escape.size(), "\\0%03o", byte);
      result += escape.data();
    }
  }
  return result + '"';
}

/// Gnuplot takes a name that starts with '|' or '<' for a command, and with '-' for a flag.
inline std::string plain_name(const std::filesystem::path& file) { return ("." / file).string(); }

inline std::string style_of(const Series& series) {
  // Okabe and Ito's colours, which most colour-blind readers can tell apart.
  constexpr std::array palette{"0072B2", "D55E00", "009E73", "CC79A7",
                               "E69F00", "56B4E9", "000000"};
  constexpr std::array markers{7, 4, 9, 12, 2, 6};
  const std::string rgb = series.colour < 0 ? "707070" : palette[series.colour % palette.size()];
  if (series.stroke == Stroke::band) return "with lines lw 6 lc rgb '#B0" + rgb + "'";
  if (series.stroke == Stroke::line) return "with lines lw 1.5 lc rgb '#" + rgb + "'";
  const std::size_t count = series.points.size();
  return "with linespoints ps 0.6 lc rgb '#" + rgb + "' pt " +
         std::to_string(markers[std::max(series.colour, 0) % markers.size()]) + " pointinterval " +
         std::to_string(count <= 250 ? 1 : count / 50);
}

/// Fills $contours, at levels that share out the panel's area, closer together near the bottom.
inline void write_contours(std::ostream& out, const Panel& panel, Range x, Range y) {
  constexpr int cells = 100;
  constexpr int levels = 12;
  std::vector<double> heights;
  out << "$grid << END\n";
  for (int i = 0; i <= cells; ++i, out << '\n') {
    for (int j = 0; j <= cells; ++j) {
      const double u = std::lerp(x.low, x.high, double(i) / cells);
      const double v = std::lerp(y.low, y.high, double(j) / cells);
      const double height = panel.contours(u, v);
      if (std::isfinite(height)) heights.push_back(height);
      out << u << ' ' << v << ' ' << height << '\n';
    }
  }
  std::sort(heights.begin(), heights.end());
  out << "END\nset cntrparam levels discrete ";
  for (int level = 1; level <= levels; ++level) {
    const std::size_t rank = heights.size() * level * level / (levels * levels + levels);
    out << (level > 1 ? ", " : "") << (heights.empty() ? 0 : heights[rank]);
  }
  out << "\nset contour\nunset surface\nset table $contours\nsplot $grid with lines\nunset table\n";
}

inline void write_axis(std::ostream& out, char name, const Axis& axis) {
  out << "set " << name << "label " << literal(axis.label) << '\n'
      << (axis.logarithmic ? "set" : "unset") << " logscale " << name << "\nset format " << name
      << (axis.logarithmic ? " '%.0e'\n" : " '%g'\n");
  if (axis.range) {
    out << "set " << name << "range [" << axis.range->low << ':' << axis.range->high << "]\n";
  } else {
    out << "set " << name << "range [*:*]\n";
  }
}

inline void write_panel(std::ostream& out, const Panel& panel) {
  out << "\nset title " << literal(panel.title) << " offset 0, -0.6\n";
  write_axis(out, 'x', panel.x);
  write_axis(out, 'y', panel.y);
  std::string plots;
  if (panel.contours && panel.x.range && panel.y.range) {
    write_contours(out, panel, *panel.x.range, *panel.y.range);
    plots += "$contours with lines lc rgb '#C8C8C8', ";
  }
  for (int index = 0; const Series& series : panel.series) {
    const auto shown = [&](const auto& p) {
      return panel.x.can_show(p[0]) && panel.y.can_show(p[1]);
    };
    if (std::none_of(series.points.begin(), series.points.end(), shown)) continue;
    const std::string block = "$series" + std::to_string(index++);
    out << block << " << END\n";
    for (const auto& point : series.points) {
      if (shown(point)) out << point[0] << ' ' << point[1];
      out << '\n';
    }
    out << "END\n";
    plots += block + " using 1:2 " + style_of(series) + ", ";
  }
  out << "plot " << (plots.empty() ? "[1:10] [1:10] " : plots) << "keyentry\n";
}

inline std::vector<const Series*> legend_of(const Figure& figure) {
  std::vector<const Series*> legend;
  for (const Panel& panel : figure.panels) {
    for (const Series& series : panel.series) {
      const auto alike = [&](const Series* other) { return other->label == series.label; };
      if (series.label.empty() || std::any_of(legend.begin(), legend.end(), alike)) continue;
      legend.push_back(&series);
    }
  }
  return legend;
}

inline void write_script(std::ostream& out, const Figure& figure,
                         const std::filesystem::path& picture) {
  const auto legend = legend_of(figure);
  const int columns = figure.panels.size() > 1 ? 2 : 1;
  const int rows = (std::ssize(figure.panels) + columns - 1) / columns;
  const auto is_long = [](const Series* series) { return series->label.size() > 36; };
  const bool stacked = std::any_of(legend.begin(), legend.end(), is_long);
  const int legend_rows = stacked ? std::ssize(legend) : (std::ssize(legend) + 1) / 2;
  // In pixels.
  const double width = 880;
  const double gap = 100;
  const double below = 65 + 20 * legend_rows;
  const double height = below + rows * (270 + gap) - 40;

  out.precision(10);
  out << "set encoding utf8\nset terminal pngcairo noenhanced font 'sans,10' size " << width << ", "
      << height << "\nset output " << literal(plain_name(picture))
      << "\nunset key\nset tics nomirror\nunset mxtics\nunset mytics\nset clip two\n"
      << "set multiplot title " << literal(figure.title) << " font 'sans,12' layout " << rows
      << ", " << columns << " margins " << gap / width << ", 0.97, " << below / height << ", "
      << 1 - 60 / height << " spacing " << gap / width << ", " << gap / height << '\n';
  for (const Panel& panel : figure.panels) write_panel(out, panel);

  out << "\nunset title\nunset xlabel\nunset ylabel\nunset tics\nunset border\n"
      << "set key at screen 0.5, " << 8 / height << " center bottom Left reverse vertical maxrows "
      << std::max(legend_rows, 1) << " spacing 1.2\nplot [1:10] [1:10] ";
  for (const Series* series : legend) {
    out << "keyentry " << style_of(*series) << " title " << literal(series->label) << ", ";
  }
  out << "NaN notitle\nunset multiplot\n";
}

}  // namespace examples::plot::detail
