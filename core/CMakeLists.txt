sluice_public_headers()
sluice_runtime_sources(platform program queue storage image kernel trace)
add_subdirectory(trace)
