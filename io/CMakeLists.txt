add_library(whorl_io STATIC
  cadence.cpp comparison.cpp component_names.cpp directory_lock.cpp files.cpp formula.cpp log.cpp
  run_directory.cpp shared_file.cpp snapshot.cpp spectrum_table.cpp table.cpp text_file.cpp xdmf.cpp
  csv.cpp growing_file.cpp later_outputs.cpp table_reader.cpp
  checkpoint/format.cpp checkpoint/reader.cpp checkpoint/writer.cpp
  deck/codecs.cpp deck/deck.cpp deck/keys.cpp deck/stray_keys.cpp deck/toml.cpp deck/value.cpp
  field_file/axes.cpp field_file/binary_array.cpp field_file/coordinates.cpp field_file/endpoint.cpp
  field_file/file_format.cpp field_file/hdf5_array.cpp field_file/hdf5_contents.cpp
  field_file/pairing.cpp field_file/real_field.cpp field_file/source.cpp
  field_file/stored_component.cpp
  hdf5/dataset.cpp hdf5/file.cpp hdf5/group.cpp hdf5/object.cpp hdf5/storage.cpp)
target_link_libraries(whorl_io
  PUBLIC whorl_core
  PRIVATE HDF5::HDF5 hdf5::hdf5_hl PkgConfig::MUPARSER Threads::Threads tomlplusplus::tomlplusplus)
