# The object store for the cluster tests. `./run` installs this into .conda/cluster.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - seaweedfs
