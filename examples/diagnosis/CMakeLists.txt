# Two programs with planted faults, for docs/diagnosis.md. The tests of the tools run them.
sluice_add_example(diagnosis-hang hang.cpp)
sluice_add_example(diagnosis-slow slow.cpp)
