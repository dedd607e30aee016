cmake_minimum_required(VERSION 3.16)
project(urus_example C)

find_package(urus REQUIRED)
add_executable(example example.c)
target_link_libraries(example urus::loader)
