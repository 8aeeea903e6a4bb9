# One library for each folder. A folder can use only those that it names, so the linker holds the direction.
function(clearday_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|module.*)\\.cpp$")
  add_library(clearday_${name} STATIC ${sources})
  target_link_libraries(clearday_${name} ${ARGN})
endfunction()

clearday_folder(core PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PRIVATE absl::time PkgConfig::icu)
target_include_directories(clearday_core PUBLIC .)
set_target_properties(clearday_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(clearday_core PRIVATE -fno-semantic-interposition)
set_source_files_properties(core/zone.cpp PROPERTIES
                            COMPILE_DEFINITIONS CLEARDAY_ZONEINFO_FOLDER="${CLEARDAY_ZONEINFO_FOLDER}")

clearday_folder(parquet PUBLIC clearday_core PRIVATE ${CMAKE_DL_LIBS})
add_library(clearday_parquet_module MODULE parquet/module.cpp parquet/module_cells.cpp)
set_target_properties(clearday_parquet_module PROPERTIES OUTPUT_NAME clearday_parquet PREFIX lib)
target_link_libraries(clearday_parquet_module PRIVATE clearday_core Parquet::parquet_shared)

clearday_folder(formats PUBLIC clearday_core PRIVATE clearday_parquet hwy::hwy simdjson::simdjson
                PkgConfig::expat PkgConfig::icu PkgConfig::zip PkgConfig::zlib PkgConfig::zstd)
clearday_folder(store PUBLIC clearday_core PRIVATE PkgConfig::sodium PkgConfig::sqlite PkgConfig::xxhash)
clearday_folder(ledger PUBLIC clearday_formats clearday_store PRIVATE PkgConfig::xxhash)

clearday_folder(reconcile PUBLIC clearday_formats absl::hash PRIVATE tomlplusplus::tomlplusplus)
clearday_folder(inspect PUBLIC clearday_formats)
clearday_folder(statements PUBLIC clearday_ledger)
clearday_folder(swap PUBLIC clearday_ledger PRIVATE clearday_parquet)
clearday_folder(close PUBLIC clearday_reconcile clearday_statements clearday_swap)
clearday_folder(demo PUBLIC clearday_core)

clearday_folder(cli PUBLIC clearday_close clearday_demo clearday_inspect)
add_executable(clearday cli/main.cpp)
target_compile_definitions(clearday PRIVATE CLEARDAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(clearday PRIVATE clearday_cli CLI11::CLI11)
add_dependencies(clearday clearday_parquet_module)
