# A stand-in for a costly simulation:  awk -f spring.awk STIFFNESS FRICTION
# Integrates x'' = -stiffness x - friction x' by the midpoint rule, and prints the squared misfit
# to the exact motion for stiffness 4 and friction 0.5.
BEGIN {
  stiffness = ARGV[1]; friction = ARGV[2]
  x = 1; v = 0; dt = 0.005; w = sqrt(4 - 0.25 ^ 2)
  for (i = 1; i <= 600; i++) {
    mid_x = x + dt / 2 * v
    mid_v = v - dt / 2 * (stiffness * x + friction * v)
    x += dt * mid_v
    v -= dt * (stiffness * mid_x + friction * mid_v)
    t = i * dt
    misfit += dt * (x - exp(-0.25 * t) * (cos(w * t) + 0.25 / w * sin(w * t))) ^ 2
  }
  printf "%.17g\n", misfit
}
