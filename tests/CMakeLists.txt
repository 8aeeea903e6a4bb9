find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(clearday_tests ${sources})
target_link_libraries(clearday_tests PRIVATE clearday_close Arrow::arrow_shared GTest::gtest_main hwy::hwy)

add_executable(day_bounds drivers/day_bounds.cpp)
target_link_libraries(day_bounds PRIVATE clearday_core)
add_dependencies(clearday_tests day_bounds)

# Any build compiles the fuzz targets, so that they stay in step. Only the `fuzz` preset can link them.
foreach(name read_file read_value)
  add_library(fuzz_${name}_code OBJECT fuzz/${name}.cpp)
  target_link_libraries(fuzz_${name}_code PUBLIC clearday_inspect clearday_reconcile PkgConfig::zip)
  add_dependencies(clearday_tests fuzz_${name}_code)
  add_executable(fuzz_${name} $<TARGET_OBJECTS:fuzz_${name}_code>)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_code)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
