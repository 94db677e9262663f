# All that is needed to build nearnash without root. See docs/install.md.
name: nearnash
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - eigen >=3.4
  - fmt >=9
  - gmp
  - hdf5
  - libboost-devel
  - libhwy >=1.0.3
  - libutf8proc
  - nlohmann_json
  - suitesparse
  - tbb-devel
  - tomlplusplus
  # For nearnash draw.
  - graphviz
  # The Python package.
  - python >=3.11
  - pip
  - scikit-build-core >=0.11
  - nanobind >=2.4
  - h5netcdf
  - h5py
  - matplotlib-base
  - numpy
  - pandas
  - scipy
  - xarray
  # The C++ tests and benchmarks.
  - benchmark
  - doctest
