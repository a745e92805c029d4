# Builds the checkout that it lies in. docs/install.md has the command.
package:
  name: kernlink
  version: 0.1.0

source:
  path: ../..

build:
  python:
    # The module is plain Python, so one package serves every version.
    version_independent: true
  script:
    - cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DKERNLINK_TESTS=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip
    - cp -r packaging/python/kernlink "$SP_DIR"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake >=3.25
    - ninja
    - pkg-config
  host:
    - clangdev 22.1.*
    - cli11 >=2.1
    - libarchive
    - llvmdev 22.1.*
    - lz4-c
    - nettle
    - python
    - zlib
    - zstd
  run:
    - python >=3.8
  ignore_run_exports:
    # LLVM is linked in, and the plugin uses the Clang that loads it.
    from_package:
      - clangdev
      - llvmdev
      - python

tests:
  - script:
      - kernlink --version | grep -x "kernlink $PKG_VERSION"
      - printf '.version 8.0\n.target sm_80\n.entry k() { ret; }\n' > k.ptx
      - python -c 'import kernlink; assert kernlink.check("k.ptx", ["H100"]).verdict == "ok"'

about:
  summary: The missing linker between host code and GPU kernels
  license: Apache-2.0
  license_file: LICENSE
