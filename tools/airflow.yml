# Airflow, for the test of examples/airflow. `./run` installs this into .conda/airflow.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Airflow does not support Python 3.15 yet.
  - python 3.14.*
  - pip
  - pip:
      - apache-airflow
