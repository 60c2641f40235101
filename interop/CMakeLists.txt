sluice_public_headers()
sluice_runtime_sources(.)
