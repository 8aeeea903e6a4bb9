# One library for each folder. A folder can use only those that it names, so the linker holds the direction.
function(clearday_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/module.*\\.cpp$")
  add_library(clearday_${name} STATIC ${sources})
  target_link_libraries(clearday_${name} ${ARGN})
  target_precompile_headers(clearday_${name} REUSE_FROM clearday_precompiled)
endfunction()

# A folder's module*.cpp files, as a library that the program loads on first use.
function(clearday_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/module*.cpp)
  add_library(clearday_${name}_module MODULE ${sources})
  set_target_properties(clearday_${name}_module PROPERTIES OUTPUT_NAME clearday_${name} PREFIX lib DEFINE_SYMBOL "")
  target_precompile_headers(clearday_${name}_module REUSE_FROM clearday_precompiled)
  add_dependencies(clearday_modules clearday_${name}_module)
  target_link_libraries(clearday_${name}_module PRIVATE clearday_core ${ARGN})
  # Otherwise a missing function shows only when it is first called.
  target_link_options(clearday_${name}_module PRIVATE LINKER:--no-undefined)
endfunction()

add_custom_target(clearday_modules)

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(clearday_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(clearday_precompiled PRIVATE fmt::fmt)
target_include_directories(clearday_precompiled PRIVATE .)
target_precompile_headers(clearday_precompiled PRIVATE precompiled.h)

clearday_folder(core PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PRIVATE absl::time PkgConfig::icu
                ${CMAKE_DL_LIBS})
target_include_directories(clearday_core PUBLIC .)
set_source_files_properties(core/zone.cpp PROPERTIES
                            COMPILE_DEFINITIONS CLEARDAY_ZONEINFO_FOLDER="${CLEARDAY_ZONEINFO_FOLDER}")

clearday_folder(parquet PUBLIC clearday_core)
clearday_module(parquet parquet Parquet::parquet_shared PkgConfig::adbc)
set_source_files_properties(parquet/module_sql_engine.cpp PROPERTIES
                            COMPILE_DEFINITIONS CLEARDAY_DUCKDB="${CLEARDAY_DUCKDB}")
clearday_folder(pdf PUBLIC clearday_core)
clearday_module(pdf pdf PkgConfig::pango)
target_compile_definitions(clearday_pdf_module PRIVATE CLEARDAY_FONT_FOLDER="${CLEARDAY_FONT_FOLDER}")

clearday_folder(objects PUBLIC clearday_core)
clearday_module(objects objects clearday_objects Arrow::arrow_shared)

clearday_folder(formats PUBLIC clearday_core PRIVATE clearday_parquet hwy::hwy simdjson::simdjson
                PkgConfig::expat PkgConfig::icu PkgConfig::zip PkgConfig::zlib PkgConfig::zstd)
clearday_folder(store PUBLIC clearday_objects PRIVATE PkgConfig::crypto PkgConfig::sqlite PkgConfig::xxhash)
clearday_module(postgres store PkgConfig::libpq)
clearday_folder(jobs PUBLIC clearday_store)
clearday_folder(ledger PUBLIC clearday_formats clearday_store PRIVATE PkgConfig::xxhash)

clearday_folder(reconcile PUBLIC clearday_formats absl::hash PRIVATE PkgConfig::xxhash tomlplusplus::tomlplusplus)
clearday_folder(windows PUBLIC clearday_formats PRIVATE PkgConfig::xxhash)
clearday_folder(inspect PUBLIC clearday_formats)
clearday_folder(statements PUBLIC clearday_ledger PRIVATE clearday_pdf)
clearday_folder(swap PUBLIC clearday_ledger clearday_parquet)
clearday_folder(files PUBLIC clearday_ledger clearday_parquet clearday_reconcile PRIVATE PkgConfig::xxhash)
clearday_folder(daily PUBLIC clearday_files)
clearday_folder(corrections PUBLIC clearday_daily clearday_jobs clearday_statements clearday_swap)
clearday_folder(query PUBLIC clearday_corrections)
clearday_folder(kafka PUBLIC clearday_formats)
clearday_module(kafka kafka PkgConfig::kafka)
clearday_folder(streams PUBLIC clearday_corrections clearday_kafka clearday_windows PRIVATE absl::strings)
clearday_folder(close PUBLIC clearday_streams)
clearday_folder(monitor PUBLIC clearday_close)
clearday_folder(access PUBLIC clearday_store)
clearday_folder(demo PUBLIC clearday_core)

clearday_folder(cli PUBLIC clearday_access clearday_close clearday_demo clearday_inspect clearday_monitor clearday_query
                clearday_windows)

clearday_folder(net PUBLIC clearday_core)
clearday_module(net net PkgConfig::curl PkgConfig::ssl PkgConfig::crypto)
clearday_folder(flight PUBLIC clearday_net clearday_parquet)
clearday_module(flight flight ArrowFlightSql::arrow_flight_sql_shared PkgConfig::grpc)
# Their libraries ask for -pthread, with which the header was not compiled.
set_target_properties(clearday_flight_module clearday_pdf_module PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
clearday_folder(server PUBLIC clearday_cli clearday_flight PRIVATE simdjson::simdjson)

add_executable(clearday main.cpp)
set_source_files_properties(main.cpp server/openapi.cpp flight/module_flight.cpp PROPERTIES
                            COMPILE_DEFINITIONS CLEARDAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(clearday PRIVATE clearday_server CLI11::CLI11)
add_dependencies(clearday clearday_modules)
