# What `cmake --install`, `cpack` and pip deliver: the program, its decks, its regression cases and its
# manual. A wheel also has the module of whorl.Simulation.

# A site's libraries are then found without their modules being loaded.
set_target_properties(whorl PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  set_target_properties(whorl_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS whorl_python DESTINATION whorl)
  # pip puts these two folders at bin/ and share/ of the environment.
  install(TARGETS whorl DESTINATION ${SKBUILD_SCRIPTS_DIR})
  set(shared ${SKBUILD_DATA_DIR}/${CMAKE_INSTALL_DATADIR}/whorl)
else()
  install(TARGETS whorl)
  install(FILES LICENSE TYPE DOC RENAME copyright)
  set(shared ${CMAKE_INSTALL_DATADIR}/whorl)
endif()
# Laid out as in the source, so that the manual's links hold.
install(DIRECTORY docs inputs regression DESTINATION ${shared})
install(FILES README.md LICENSE DESTINATION ${shared})
install(PROGRAMS scripts/job.slurm DESTINATION ${shared}/scripts)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The whorl developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "pseudo-spectral solver for periodic turbulence")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Solves the incompressible Navier-Stokes, MHD, Hall MHD and Boussinesq equations\nin a periodic box, on CPUs or NVIDIA GPUs and any number of MPI ranks.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Another MPI's launcher would start separate runs of one rank each.
if(MPI_CXX_LIBRARIES MATCHES "mpich")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
endif()
include(CPack)
