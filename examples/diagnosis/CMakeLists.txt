# Programs with planted faults, for docs/diagnosis.md. The tests of the tools run these two, and the README's test
# builds wrong.cpp with the checker.
sluice_add_example(diagnosis-hang hang.cpp)
sluice_add_example(diagnosis-slow slow.cpp)
