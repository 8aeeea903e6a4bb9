find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(clearday_tests ${sources})
target_link_libraries(clearday_tests PRIVATE clearday_close Arrow::arrow_shared GTest::gtest_main hwy::hwy)

add_executable(day_bounds drivers/day_bounds.cpp)
target_link_libraries(day_bounds PRIVATE clearday_core)
add_dependencies(clearday_tests day_bounds)
