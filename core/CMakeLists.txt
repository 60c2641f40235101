sluice_public_headers()
sluice_runtime_sources(runtime device kernel platform program storage queue pool image trace replay)
add_subdirectory(trace)
add_subdirectory(checker)
