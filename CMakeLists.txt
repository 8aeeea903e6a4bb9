cmake_minimum_required(VERSION 4.4)
project(clearday VERSION 0.1.0 LANGUAGES CXX)

option(CLEARDAY_WARNINGS_ARE_ERRORS "Fail the build on a warning" OFF)
option(CLEARDAY_TESTS "Define the unit tests" ON)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CLEARDAY_WARNINGS_ARE_ERRORS})
# The modules and the Python package link the same libraries as the program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
# Designated initialisers leave fields out on purpose.
add_compile_options(-Wall -Wextra -Wconversion -Wsign-conversion -Wno-missing-field-initializers)

# The program and the modules that it loads lie side by side.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH "$ORIGIN")

# The presets do not set CMAKE_PREFIX_PATH itself, since scikit-build-core overwrites it.
list(PREPEND CMAKE_PREFIX_PATH ${CLEARDAY_LIBRARIES})
find_package(PkgConfig REQUIRED)
pkg_check_modules(adbc REQUIRED IMPORTED_TARGET adbc-driver-manager)
pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(grpc REQUIRED IMPORTED_TARGET grpc++)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(kafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(pango REQUIRED IMPORTED_TARGET pangocairo pangofc fontconfig)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(ssl REQUIRED IMPORTED_TARGET libssl)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib-ng)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
foreach(package absl Arrow ArrowFlightSql CLI11 fmt hwy nlohmann_json Parquet simdjson Threads tomlplusplus)
  find_package(${package} REQUIRED)
endforeach()
find_path(CLEARDAY_ZONEINFO_FOLDER tzdata.zi PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES share/zoneinfo
          NO_DEFAULT_PATH REQUIRED)
find_library(CLEARDAY_DUCKDB duckdb PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES lib NO_DEFAULT_PATH REQUIRED)
find_path(CLEARDAY_FONT_FOLDER NotoSans-VF.ttf PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES fonts NO_DEFAULT_PATH REQUIRED)

add_subdirectory(src)
if(SKBUILD)
  add_subdirectory(python)
endif()
if(CLEARDAY_TESTS)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
