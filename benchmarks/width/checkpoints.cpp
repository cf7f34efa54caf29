// Saving and loading, beside the same number of bytes written and read plainly.
#include "springs.hpp"
#include "tables.hpp"

#include <hamopt/checkpoint.hpp>

#include <cstdio>
#include <filesystem>
#include <fstream>

namespace width {

template <class Vector>
Timings time_checkpoints(Index size, const std::string& only) {
  namespace fs = std::filesystem;
  const fs::path file = fs::temp_directory_path() / ("hamopt-width-" + std::to_string(getpid()));
  const fs::path other = file.string() + ".plain";
  Timings timings;
  const auto rows = [&](const std::string& name, auto optimizer) {
    if ((name + ", save, load").find(only) == std::string::npos) return;
    Springs::Meter unused;
    hamopt::minimize(Springs{&unused}, optimizer, {.max_steps = 10});
    hamopt::save(optimizer, file);
    std::string bytes(fs::file_size(file), 'x');
    const auto write = [&] {
      std::FILE* out = std::fopen(other.c_str(), "wb");
      std::fwrite(bytes.data(), 1, bytes.size(), out);
      hamopt::detail::sync_file(out);
      std::fclose(out);
    };
    const auto read = [&] {
      std::ifstream(other, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    };
    const auto seconds = bench::time_in_turn(
        {bench::repeated([&] { hamopt::save(optimizer, file); }), bench::repeated(write),
         bench::repeated([&] { hamopt::load(optimizer, file); }), bench::repeated(read)},
        1, size > 100'000 ? 1 : 7);
    timings.push_back({.name = name + ", save",
                       .step = seconds[0],
                       .peer_name = "write, fsync",
                       .peer = seconds[1]});
    timings.push_back(
        {.name = name + ", load", .step = seconds[2], .peer_name = "read", .peer = seconds[3]});
    fs::remove(file);
    fs::remove(other);
  };
  const auto x = start_of<Vector>(size);
  rows("QuasiNewton", hamopt::QuasiNewton(x));
  rows("HeavyBall in a Box", hamopt::HeavyBall(x, {0.1, 0.1}, hamopt::Box{-9, 9}));
  return timings;
}

template Timings time_checkpoints<WIDTH_VECTOR>(Index, const std::string&);

}  // namespace width
