# cmake -S . -B build -DCMAKE_CXX_COMPILER=sluice-c++ -DCMAKE_PREFIX_PATH=<where Celerity is installed>
cmake_minimum_required(VERSION 3.22)
project(celerity-plate LANGUAGES CXX)

find_package(Celerity CONFIG REQUIRED)

add_executable(celerity-plate plate.cpp)
add_celerity_to_target(TARGET celerity-plate SOURCES plate.cpp)
