#pragma once

// Hints to the compiler. None changes what the code means, and each is empty where it is unknown.
// HAMOPT_NO_HINTS leaves only standard C++, as another compiler would see it.

#if defined(__GNUC__) && !defined(HAMOPT_NO_HINTS)
#define HAMOPT_NOINLINE [[gnu::noinline]]
#define HAMOPT_FLATTEN [[gnu::flatten]]
#define HAMOPT_UNROLL _Pragma("GCC unroll 16")
// In a short loop, this stops a vectorisation whose set-up would cost more than the work.
#define HAMOPT_KEEP_LOOP_PLAIN __asm__ volatile("")
#define HAMOPT_HAS_CONVERT_VECTOR 1
#else
#define HAMOPT_NOINLINE
#define HAMOPT_FLATTEN
#define HAMOPT_UNROLL
#define HAMOPT_KEEP_LOOP_PLAIN
#define HAMOPT_HAS_CONVERT_VECTOR 0
#endif

// Kernels must be inlined whole. g++ does that under `flatten`, which `always_inline` would defeat;
// clang's `flatten` reaches only one call deep. Unoptimised, inlining would only slow the build.
#if defined(__clang__) && defined(__OPTIMIZE__) && !defined(HAMOPT_NO_HINTS)
#define HAMOPT_INLINE [[gnu::always_inline]]
#else
#define HAMOPT_INLINE
#endif
