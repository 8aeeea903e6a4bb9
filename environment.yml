# What it takes to build and test the C++. `./run` installs this into .conda/build.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64 15.*
  - sysroot_linux-64 2.28.*
  - cmake >=3.28
  - ninja
  - ccache
  - mold
  - pkgconf
  - cli11 2.*
  - fmt
  - gtest
  - icu
  - libabseil
  - libarrow 23.0.1.*
  - libboost-headers
  - libhwy >=1.3
  - libparquet 23.0.1.*
  - libsodium
  - libsqlite
  - nlohmann_json 3.*
  - tomlplusplus 3.*
  - tzdata
  - xxhash
  - zlib-ng
  - zstd
