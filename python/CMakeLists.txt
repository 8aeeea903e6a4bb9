find_package(Python 3.15 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_native PRIVATE clearday_cli)
add_dependencies(_native clearday_objects_module clearday_parquet_module clearday_postgres_module)

install(TARGETS _native clearday_objects_module clearday_parquet_module clearday_postgres_module DESTINATION clearday)
