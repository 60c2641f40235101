sluice_runtime_sources(.)
