add_library(whorl_io STATIC
  cadence.cpp comparison.cpp directory_lock.cpp files.cpp formula.cpp log.cpp real_fields.cpp
  run_directory.cpp shared_file.cpp snapshot.cpp spectrum_table.cpp table.cpp text_file.cpp xdmf.cpp
  csv.cpp growing_file.cpp later_outputs.cpp table_reader.cpp
  checkpoint/format.cpp checkpoint/reader.cpp checkpoint/writer.cpp
  deck/codecs.cpp deck/deck.cpp deck/keys.cpp deck/stray_keys.cpp deck/toml.cpp deck/value.cpp
  hdf5/dataset.cpp hdf5/file.cpp hdf5/object.cpp)
target_link_libraries(whorl_io
  PUBLIC whorl_core
  PRIVATE HDF5::HDF5 hdf5::hdf5_hl PkgConfig::MUPARSER Threads::Threads tomlplusplus::tomlplusplus)
