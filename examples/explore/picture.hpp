// Lays runs out as panels: iterates as marks, over their flows as pale bands.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "explore/axis_range.hpp"
#include "explore/catalogue.hpp"
#include "explore/run.hpp"
#include "plot/figure.hpp"

namespace examples::explore {

struct PictureOptions {
  std::string title;
  std::vector<std::string> panels = {"path", "phase", "energy", "gradient"};
  double floor = 1e-24;
  bool against_steps = false;
  bool log_time = false;
  bool relative = false;
};

struct Scene {
  const std::vector<Run>& runs;
  const PictureOptions& options;
};

/// The unit in which f is reported.
inline double unit_of_value(const Run& run, bool relative) {
  const double first = std::abs(run.iterates.states.front().value);
  return relative && first > 0 ? first : 1;
}

inline plot::Panel panel_of(const Scene& scene, plot::Panel panel, const Reading& x,
                            const Reading& y) {
  for (const bool flows : {true, false}) {
    for (int colour = 0; const Run& run : scene.runs) {
      plot::Series series{"", colour++, flows ? plot::Stroke::band : plot::Stroke::marked_line};
      const Trace& trace = flows ? run.flow : run.iterates;
      if (!flows) {
        series.label = run.setup.label + (trace.failure.empty() ? "" : ": " + trace.failure);
      }
      for (const State& state : trace.states)
        series.points.push_back({x(run, state), y(run, state)});
      panel.series.push_back(std::move(series));
    }
  }
  if (scene.runs.front().setup.with_flow)
    panel.series.push_back({"exact flow", -1, plot::Stroke::band});
  if (!panel.x.range) panel.x.range = linear_range(scene.runs, x);
  if (!panel.y.range) panel.y.range = linear_range(scene.runs, y);
  return panel;
}

inline plot::Panel over_time(const Scene& scene, const std::string& title, const plot::Axis& axis,
                             const Reading& y) {
  const bool steps = scene.options.against_steps;
  const Reading clock = [=](const Run&, const State& s) { return steps ? s.step : s.time; };
  plot::Range span{INFINITY, 0};
  for (const Run& run : scene.runs) {
    const double tick = steps ? 1 : run.setup.step;
    span.low = std::min(span.low, tick);
    span.high = std::max(span.high, tick * std::max(double(run.setup.steps), 2.0));
  }
  // A run that explodes at once must not hide behind the axis.
  if (!scene.options.log_time) span.low = -span.high / 40;
  return panel_of(scene, {title, {steps ? "step" : "time t", scene.options.log_time, span}, axis},
                  clock, y);
}

/// On a logarithmic axis, where the values allow one.
inline plot::Panel decay(const Scene& scene, const std::string& title, const std::string& label,
                         const Reading& y) {
  const auto range = logarithmic_range(scene.runs, y, scene.options.floor);
  return over_time(scene, title, {label, range.has_value(), range}, y);
}

inline double first_position(const Run&, const State& s) { return s.position[0]; }

inline plot::Panel path_on_graph(const Scene& scene) {
  auto panel = panel_of(scene, {"Path on the graph of f", {"x₁"}, {"f"}}, first_position,
                        [](const Run&, const State& s) { return s.value; });
  const plot::Range span = linear_range(scene.runs, first_position);
  plot::Series graph{"graph of f"};
  Vector slope(1);
  for (int i = 0; i <= 200; ++i) {
    const double x = std::lerp(span.low, span.high, i / 200.0);
    graph.points.push_back({x, scene.runs.front().setup.loss(Vector::Constant(1, x), slope)});
  }
  panel.series.insert(panel.series.begin(), graph);
  return panel;
}

inline plot::Panel path(const Scene& scene) {
  const auto has_one_variable = [](const Run& run) { return run.setup.start.size() == 1; };
  if (std::all_of(scene.runs.begin(), scene.runs.end(), has_one_variable))
    return path_on_graph(scene);
  auto panel = panel_of(
      scene, {"Path over the contours of f", {"x₁"}, {"x₂"}}, first_position,
      [=](const Run& run, const State& s) { return has_one_variable(run) ? 0 : s.position[1]; });
  // Any further variables are left out of f.
  panel.contours = [loss = scene.runs.front().setup.loss](double u, double v) {
    Vector slope(2);
    return loss(Vector{{u, v}}, slope);
  };
  return panel;
}

struct View {
  std::string name;
  std::string summary;
  plot::Panel (*make)(const Scene&);
};

inline const std::vector<View> views{
    {"path", "x₁ and x₂ over the contours of f; with one variable, on its graph", path},
    {"phase", "p₁ against x₁; p is 0 for a method without momentum",
     [](const Scene& scene) {
       return panel_of(scene, {"Phase portrait", {"position x₁"}, {"momentum p₁"}}, first_position,
                       [](const Run&, const State& s) { return s.momentum[0]; });
     }},
    {"energy", "H = f + k against time",
     [](const Scene& scene) {
       return decay(scene, "Energy", "H = f + k",
                    [](const Run&, const State& s) { return s.energy; });
     }},
    {"gradient", "|∇f| against time",
     [](const Scene& scene) {
       return decay(scene, "Gradient norm", "|∇f|",
                    [](const Run&, const State& s) { return s.gradient_norm; });
     }},
    {"value", "f against time",
     [](const Scene& scene) {
       const bool relative = scene.options.relative;
       return decay(
           scene, "Value", relative ? "f / |f(start)|" : "f",
           [=](const Run& run, const State& s) { return s.value / unit_of_value(run, relative); });
     }},
    {"position", "x₁ against time",
     [](const Scene& scene) { return over_time(scene, "Position", {"x₁"}, first_position); }},
};

inline plot::Figure make_figure(const std::vector<Run>& runs, const PictureOptions& options) {
  plot::Figure figure{options.title};
  for (const std::string& name : options.panels) {
    figure.panels.push_back(find_named(views, name, "--panels").make({runs, options}));
  }
  return figure;
}

}  // namespace examples::explore
