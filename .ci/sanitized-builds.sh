# Sourced by .ci/fuzz and .ci/sanitize: builds under Clang's sanitizers, without CUDA, which they cannot follow.

source "$(dirname "${BASH_SOURCE[0]}")/../scripts/toolchain.sh"

# sanitized_build FOLDER FLAGS OPTION TARGET...
# Unoptimised, since compiling takes far longer than the tests do. -Wno-cpp: HDF5 asks for _FORTIFY_SOURCE, which
# warns of that in every file.
sanitized_build() (
  install_environment default
  install_environment lint
  local libraries=$root/.pixi/envs/default clang=$root/.pixi/envs/lint/bin
  local toolchain="--no-default-config --target=x86_64-conda-linux-gnu --gcc-toolchain=$libraries"
  toolchain+=" --sysroot=$libraries/x86_64-conda-linux-gnu/sysroot"

  export PATH=$libraries/bin:$PATH
  env -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING "$3" \
    -DORRERY_CUDA=OFF -DCMAKE_CUDA_COMPILER=NOTFOUND -DCMAKE_BUILD_TYPE=None -DCMAKE_PREFIX_PATH="$libraries" \
    -DCMAKE_C_COMPILER="$clang/clang-22" -DCMAKE_C_FLAGS="$toolchain" \
    -DCMAKE_CXX_COMPILER="$clang/clang++-22" -DCMAKE_CXX_FLAGS="$toolchain $2 -gline-tables-only -Wno-cpp" \
    -DCMAKE_EXE_LINKER_FLAGS="-L$libraries/lib -Wl,-rpath,$libraries/lib" >&2
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:4}" >&2
)

# Each takes targets. The fuzzer shares the first with the tests.
build_with_asan() {
  sanitized_build "$build/asan" \
    "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS" \
    -DORRERY_FUZZ=ON "$@"
}
build_with_tsan() { sanitized_build "$build/tsan" -fsanitize=thread -DORRERY_WINDOW=OFF "$@"; }
