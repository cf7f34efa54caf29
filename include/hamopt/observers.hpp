// Ways to watch a run. Needs Eigen alone.
#pragma once

#include "observers/csv_trace.hpp"
#include "observers/early_stopping.hpp"
#include "observers/observe_all.hpp"
#include "observers/progress_bar.hpp"
