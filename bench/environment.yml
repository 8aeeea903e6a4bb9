# The peers, at their newest releases. `./run bench` installs this into .conda/bench.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.15.*
  - pg8000
  - postgresql
  - wrk
  - pip
  - pip:
      - duckdb
      - polars
