# shellcheck shell=bash
# Repeats the OpenCL tests on further drivers. It is sourced after setup.sh, and its runs come after build.
# Each run is a subshell, so no other program sees its driver. The tags are described in Scope.java.

INTEL_CPU=$TOOLBOX/intel-cpu
RUSTICL=$TOOLBOX/rusticl

# opencl_tests RUN MAVEN_ARGUMENT... runs goals on the OpenCL suite.
opencl_tests() {
  local run=$1
  shift
  maven --projects java/testing/opencl-tests --also-make --activate-profiles already-built "-Dtest.run=$run" \
    "-Dsurefire.reportNameSuffix=$run" "$@"
}

# skip_driver NAME REASON says so, except that CI on x86-64 Linux, where every driver is to be had, fails.
skip_driver() {
  if [[ -n ${CI:-} ]] && is_linux_x86_64; then
    fail "the tests on $1 may not be skipped in CI: $2"
  fi
  say "Skipping the tests on $1: $2"
}

is_linux_x86_64() { [[ $(uname -sm) == "Linux x86_64" ]]; }

# show_only FOLDER leaves the loader no drivers but those whose .icd files are there.
show_only() {
  export OCL_ICD_VENDORS=$1/
  unset OCL_ICD_FILENAMES TORNADO_NATIVE_OPENCL_LIBRARY
}

test_on_lazy_spy() (
  if [[ $(uname -s) != Linux ]]; then
    skip_driver "the lazy spy" "it is set up on Linux only"
    return
  fi
  say "OpenCL tests on a driver that is as lazy as the specification allows"
  export TORNADO_NATIVE_OPENCL_LIBRARY=$ROOT/target/release/libopencl_spy.so OPENCL_SPY_LAZY=on
  opencl_tests lazy test "$@" -Dtests.lazy=true -Dgroups=every-driver
)

test_on_intel_cpu() (
  local name="Intel's CPU runtime"
  if ! is_linux_x86_64; then
    skip_driver "$name" "it is set up on x86-64 Linux only"
    return
  elif ! conda_env intel-cpu 'intel-opencl-rt=2026.2'; then
    skip_driver "$name" "it could not be installed from conda-forge, which needs micromamba or conda"
    return
  fi
  say "OpenCL tests on $name"
  show_only "$INTEL_CPU/etc/OpenCL/vendors"
  # The JVM loads the system's C++ library first, and if that is too old the runtime vanishes without a word.
  # conda's other libraries stay off the search path, where they would shadow the system's.
  mkdir -p "$INTEL_CPU/loader"
  ln -sf ../lib/{libOpenCL.so.1,libstdc++.so.6,libgcc_s.so.1} "$INTEL_CPU/loader"
  export LD_LIBRARY_PATH=$INTEL_CPU/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  # The tests fail unless the device has this driver. Its platform name will not do, since the spy may change that.
  set -- "$@" "-Dtests.device=driver 2026.2"
  opencl_tests intel-cpu test-compile surefire:test "$@" -DexcludedGroups=usual-driver &&
    opencl_tests intel-cpu test-compile surefire:test@as-on-a-gpu "$@" -Dgroups=every-driver
)

# Installing Mesa's package would show its drivers to every program. So it is only unpacked, and just what it
# depends on is installed.
install_rusticl() (
  has apt-get || return
  if [[ ! -e $RUSTICL/.complete ]]; then
    say "Unpacking mesa-opencl-icd from the distribution into $RUSTICL"
    rm -rf "$RUSTICL" && mkdir -p "$RUSTICL/vendors" && cd "$RUSTICL" || return
    # The second try comes after apt_install has brought the lists of packages up to date.
    apt-get download -qq mesa-opencl-icd 2>/dev/null ||
      { apt_install apt && apt-get download -qq mesa-opencl-icd; } || return
    dpkg-deb --extract ./*.deb . && touch .complete || return
  fi
  compgen -G "$RUSTICL/usr/lib/*/libRusticlOpenCL.so.1" >"$RUSTICL/vendors/rusticl.icd" || return
  local package missing=()
  # Of each dependency, this keeps the first alternative's name.
  for package in $(dpkg-deb --field "$RUSTICL"/*.deb Depends | tr , '\n' | awk '{ print $1 }'); do
    dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep --quiet 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
)

test_on_rusticl() (
  local name="Mesa's rusticl"
  if ! is_linux_x86_64 || ! install_rusticl; then
    skip_driver "$name" "it comes from apt on x86-64 Linux, and could not be installed"
    return
  fi
  say "OpenCL tests on $name"
  show_only "$RUSTICL/vendors"
  # Mesa shows its CPU device only on request: LP_CL up to 22.3, and RUSTICL_ENABLE since.
  export LP_CL=1 RUSTICL_ENABLE=llvmpipe
  # Mesa 22.3 has no queues that run out of order, which PlatformTest also asks for, and its times are constants.
  opencl_tests rusticl test-compile surefire:test "$@" "-Dtests.device=(rusticl," \
    '-Dgroups=every-driver & !out-of-order & !usual-driver' \
    '-Dsurefire.excludes=**/PlatformTest.java,**/ProfilerTest.java'
)
