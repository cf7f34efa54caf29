// Catch2 2 compiles its runner where this is defined; Catch2 3 links it from a library.
#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
