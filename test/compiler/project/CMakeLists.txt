cmake_minimum_required(VERSION 3.22)
project(UsesSluiceAsItsCompiler CXX)

add_compile_options(-fsycl -fsycl-targets=spir64 -fsycl-unnamed-lambda -sycl-std=2020 -Wall -Werror)
add_library(external STATIC external.cpp)
add_library(shared SHARED shared.cpp)
add_executable(program main.cpp ${PLAIN_OBJECT})
target_link_libraries(program external shared)
