# The conda package: rattler-build build --recipe packaging/recipe.yaml
# CUDAARCHS, if set, narrows the GPU generations; CMAKE_OPTIONS is handed to CMake.

package:
  name: orrery
  version: 1.0.0

source:
  path: ..

build:
  script:
    env:
      ORRERY_ARCHITECTURES: ${{ env.get("CUDAARCHS", default="") }}
      CMAKE_OPTIONS: ${{ env.get("CMAKE_OPTIONS", default="") }}
    content:
      # The compiler's activation sets a list of its own.
      - unset CUDAARCHS
      - if [ -n "${ORRERY_ARCHITECTURES:-}" ]; then export CUDAARCHS=$ORRERY_ARCHITECTURES; fi
      - >-
        cmake -S . -B package-build -G Ninja $CMAKE_ARGS ${CMAKE_OPTIONS:-} -DCMAKE_INSTALL_PREFIX="$PREFIX"
        -DORRERY_CUDA=ON -DORRERY_TESTS=OFF -DORRERY_BUNDLE=OFF
      - cmake --build package-build --parallel "$CPU_COUNT"
      - cmake --install package-build --strip

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cmake >=3.25
    - ninja
    - cuda-version 13.0.*
    - cuda-nvcc 13.0.*
    - cuda-cudart-dev 13.0.*
    - cuda-cccl 13.0.*
  host:
    - cli11 2.7.*
    - fmt 12.*
    - font-ttf-ibm-plex-sans
    - glad 0.1.*
    - glfw 3.4.*
    - glm 1.0.*
    - hdf5 1.14.* nompi*
    - imgui 1.92.3.*
    - implot 0.17.*
    - libegl-devel
    - libgl-devel
    - libhwy 1.4.*
    - libopengl-devel
    - libpng 1.6.*
    - nlohmann_json 3.*
    - reproc-cpp 14.*
    - tbb-devel 2023.*
    - tomlplusplus 3.*
    - zlib
  run:
    - ffmpeg
  # The CUDA runtime is linked in, so the package installs and runs with no GPU.
  ignore_run_exports:
    by_name: [cuda-cudart, cuda-version]

tests:
  - script:
      - orrery run figure-eight --until 1

about:
  summary: An interactive N-body simulator and visualizer
  license: MIT
  license_file: LICENSE
