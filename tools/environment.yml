# End-to-end tests and linters. `./run` installs this into .conda/tools.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.15.*
  - postgresql 18.*
  - clang 22.1.*
  - clang-tools 22.1.*
  - compiler-rt 22.1.*
  - pip
  - pip:
      - adbc-driver-flightsql
      - mypy
      - openapi-spec-validator
      - openpyxl
      - pg8000
      - pyarrow
      - pypdf
      - pytest
      - pytest-xdist
      - ruff
      - schemathesis
      - standardwebhooks
