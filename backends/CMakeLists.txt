sluice_runtime_sources(. tbb)
sluice_add_subdirectories()
