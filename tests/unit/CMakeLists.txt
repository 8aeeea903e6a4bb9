find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clearday_tests ${sources})
target_link_libraries(clearday_tests PRIVATE clearday_close Arrow::arrow_shared GTest::gtest_main hwy::hwy)
