// What a picture shows, apart from how it is drawn.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace examples::plot {

struct Range {
  double low;
  double high;
};

struct Axis {
  std::string label;
  bool logarithmic = false;
  std::optional<Range> range = {};  ///< Left out, it spans the points.

  [[nodiscard]] bool can_show(double value) const {
    return std::isfinite(value) && (value > 0 || !logarithmic);
  }
};

enum class Stroke { line, marked_line, band };

struct Series {
  std::string label;  ///< In the legend, which lists each label once; may be empty.
  int colour = -1;    ///< A place in the palette; negative for grey.
  Stroke stroke = Stroke::line;
  std::vector<std::array<double, 2>> points = {};  ///< One that an axis cannot show leaves a gap.
};

struct Panel {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series = {};
  /// A function of (x, y) whose contours lie behind the series. It needs both ranges.
  std::function<double(double, double)> contours = {};
};

/// Panels, two to a row, above one legend. All text is shown as it is written.
struct Figure {
  std::string title;
  std::vector<Panel> panels = {};
};

}  // namespace examples::plot
