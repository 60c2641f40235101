sluice_add_subdirectories()
