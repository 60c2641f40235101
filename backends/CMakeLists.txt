sluice_runtime_sources(. support tbb)
sluice_add_subdirectories()
