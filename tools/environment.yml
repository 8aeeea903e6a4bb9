# End-to-end tests and linters. `./run` installs this into .conda/tools.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.13.*
  - pytest
  - ruff
  - mypy
  - zstandard
  - clang 22.1.*
  - clang-tools 22.1.*
