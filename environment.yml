# Builds kernlink with no root and on any Linux. docs/install.md has the commands.
name: kernlink
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - llvmdev 22.1.*
  - clangdev 22.1.*
  - lld 22.1.*
  - cli11 >=2.1
  - libarchive
  - lz4-c
  - nettle
  - zlib
  - zstd
