# Installs the libraries that the benchmarks compare with. Source it after common.sh.
# shellcheck shell=bash disable=SC2154

peers=$builds/peers

install_peers() {
  install_missing "${example_packages[@]}" libboost-dev gnuplot-nox liblbfgspp-dev liblbfgs-dev \
    libceres-dev libsuitesparse-dev libnlopt-dev libcereal-dev libadolc-dev \
    "${parallel_packages[@]}"
  [[ -e $peers/include/ensmallen.hpp ]] ||
    install_from_conda "$peers" ensmallen armadillo 'libblas=*=*openblas'
}
