sluice_public_headers()
sluice_runtime_sources(platform program queue replay storage image kernel trace)
add_subdirectory(trace)
