#pragma once

// Ill-conditioned problems with sparse Hessians.

#include "chains.hpp"
#include "fields.hpp"
#include "pose_graph.hpp"
#include "solids.hpp"

#include <string_view>

namespace support::stiff {

struct Family {
  std::string_view name;
  Problem (*make)(Index about_size, unsigned seed);  ///< From about 20 variables up.
  Index race_size;
  bool set_aside;  ///< Not to be looked at while tuning.
};

template <auto Make>
Problem make_shuffled(Index size, unsigned seed) {
  return shuffled(Make(size, seed), seed);
}

inline constexpr auto families = std::to_array<Family>({
    {"Rubber cantilever", cantilever, 10'000, false},
    {"St Venant plate, shuffled", make_shuffled<plate>, 20'000, false},
    {"3D rubber beam", beam, 8'000, true},
    {"3D St Venant block", block, 5'000, false},
    {"Hanging cloth", cloth, 7'500, false},
    {"Rubber bridge, shuffled", make_shuffled<bridge>, 15'000, true},
    {"3D reaction", reaction, 15'000, false},
    {"Minimal surface", minimal_surface, 150'000, false},
    {"Thin-plate fit", thin_plate, 10'000, true},
    {"Mesh flattening, shuffled", make_shuffled<flattening>, 13'000, false},
    {"Elastica", elastica, 1'000, false},
    {"p-Laplacian, shuffled", make_shuffled<p_laplacian>, 20'000, true},
    {"Robust spline", robust_spline, 500'000, false},
    {"Robot path", robot_path, 500, false},
    {"Poisson spline", poisson_spline, 5'000, true},
    {"Radar track, shuffled", make_shuffled<tracking>, 20'000, false},
    {"Pose graph", pose_graph, 6'000, false},
    {"Large pose graph", pose_graph, 30'000, true},
});

}  // namespace support::stiff
