set(WHORL_IO_OPTIONS "" CACHE STRING "Further compiler options for io/ alone")
mark_as_advanced(WHORL_IO_OPTIONS)
add_compile_options(${WHORL_IO_OPTIONS})

# Files, HDF5, decks and tables.
add_library(whorl_io_formats STATIC
  file/directory_lock.cpp file/files.cpp file/growing_file.cpp file/log.cpp file/text_file.cpp
  hdf5/dataset.cpp hdf5/file.cpp hdf5/group.cpp hdf5/object.cpp hdf5/shared_file.cpp
  hdf5/shared_rows.cpp hdf5/storage.cpp
  deck/cadence.cpp deck/codecs.cpp deck/deck.cpp deck/formula.cpp deck/keys.cpp deck/schedule.cpp
  deck/stray_keys.cpp deck/toml.cpp deck/value.cpp
  table/csv.cpp table/position_table.cpp table/spectrum_table.cpp table/table.cpp
  table/table_reader.cpp)
target_link_libraries(whorl_io_formats
  PUBLIC whorl_core whorl_interpreter whorl_language
  PRIVATE HDF5::HDF5 hdf5::hdf5_hl Threads::Threads tomlplusplus::tomlplusplus)

# The files that hold fields, and a run's directory.
add_library(whorl_io STATIC
  checkpoint/format.cpp checkpoint/reader.cpp checkpoint/writer.cpp
  snapshot/component_names.cpp snapshot/particle_file.cpp snapshot/snapshot.cpp snapshot/xdmf.cpp
  field_file/axes.cpp field_file/binary_array.cpp field_file/comparison.cpp
  field_file/coordinates.cpp field_file/endpoint.cpp field_file/file_format.cpp
  field_file/hdf5_array.cpp field_file/hdf5_contents.cpp field_file/pairing.cpp
  field_file/position_file.cpp field_file/real_field.cpp field_file/source.cpp
  field_file/stored_component.cpp
  run/later_outputs.cpp run/run_directory.cpp)
target_link_libraries(whorl_io PUBLIC whorl_io_formats PRIVATE HDF5::HDF5)
