# Sourced by ./run and its kin: installs the pinned tools under .pixi, without root, and builds with them.
# Everything is printed on standard error, so that the program's own output stays clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
# ffmpeg, and the Mesa that draws where the system has no OpenGL.
export ORRERY_MEDIA_PREFIX=$root/.pixi/envs/media

find_pixi() {
  local home=$root/.pixi/bootstrap manager
  command -v pixi && return
  if [[ ! -x $home/bin/pixi ]]; then
    mkdir -p "$root/.pixi"
    # An activated conda is a shell function, and leaves the program's path in one of these variables.
    manager=$(type -P micromamba || type -P mamba || type -P conda || echo "${MAMBA_EXE:-${CONDA_EXE:-}}")
    if [[ -n $manager ]]; then
      "$manager" create --yes --quiet --prefix "$home" --override-channels --channel conda-forge pixi
    else
      curl --fail --silent --show-error --location https://pixi.sh/install.sh |
        PIXI_HOME=$home PIXI_NO_PATH_UPDATE=1 bash
    fi >&2
  fi
  [[ -x $home/bin/pixi ]] || { echo "Could not get pixi. Install it from https://pixi.sh and try again." >&2; return 1; }
  echo "$home/bin/pixi"
}

# install_environment NAME: does nothing if pixi.toml has not changed since the last time.
install_environment() {
  local activation=$root/.pixi/activate-$1.sh pixi
  [[ $activation -nt $root/pixi.toml && -d $root/.pixi/envs/$1 ]] && return
  pixi=$(find_pixi)
  echo "Installing the pinned '$1' packages in .pixi" >&2
  "$pixi" install --manifest-path "$root/pixi.toml" --environment "$1" >&2
  # Without PATH, which would freeze today's into every later run.
  "$pixi" shell-hook --manifest-path "$root/pixi.toml" --environment "$1" --shell bash |
    grep -v -e '^export PATH=' -e '^export PS1=' -e 'bash-completion' >"$activation.part"
  mv "$activation.part" "$activation"
}

# in_environment NAME COMMAND...
in_environment() (
  install_environment "$1"
  export PATH=$root/.pixi/envs/$1/bin:$PATH
  set +u
  source "$root/.pixi/activate-$1.sh" >&2
  "${@:2}"
)

# Building for this machine's cards alone is quickest. Without any, CMake's list covers them all.
local_gpu_generations() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    awk '/^[0-9]+\.[0-9]$/ && $1 >= 7.5 { print ($1 > 12.1 ? 120 : $1 * 10) }' | sort -u | paste -s -d ';'
}

# build_targets TARGET...
build_targets() {
  install_environment media
  if [[ ! -f $build/build.ninja ]]; then
    local generations=${CUDAARCHS:-$(local_gpu_generations || true)}
    in_environment default cmake -S "$root" -B "$build" -G Ninja -DORRERY_CUDA=ON \
      -DCMAKE_CUDA_COMPILER="$root/.pixi/envs/default/bin/nvcc" -DCMAKE_COMPILE_WARNING_AS_ERROR="${CI:-OFF}" \
      ${generations:+"-DCMAKE_CUDA_ARCHITECTURES=$generations"} >&2
  fi
  in_environment default ninja -C "$build" "$@" | grep --line-buffered -v -e '^ninja: [En]' -e 'Re-checking globbed' >&2 ||
    return "${PIPESTATUS[0]}"
}
