# End-to-end tests and linters. `./run` installs this into .conda/tools.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.13.*
  - pytest
  - pytest-xdist
  - postgresql 18.*
  - pg8000
  - pypdf
  - ruff
  - mypy
  - openpyxl
  - pyarrow
  - zstandard
  - clang 22.1.*
  - clang-tools 22.1.*
  - compiler-rt 22.1.*
  - pip
  - pip:
      - adbc-driver-flightsql
      - openapi-spec-validator
      - schemathesis
      - standardwebhooks
