# A subscriber needs Sluice's C header, and links nothing.
add_library(record-transfers MODULE record_transfers.c)
sluice_warnings(record-transfers)
target_include_directories(record-transfers PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
