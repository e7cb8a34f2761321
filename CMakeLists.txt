cmake_minimum_required(VERSION 3.20)
project(binaural_loc)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} msg/Doa.msg msg/DoaArray.msg DEPENDENCIES geometry_msgs std_msgs)

# rosidl installs a Python package of this name. Our modules join it, and our __init__.py replaces its empty one.
ament_get_python_install_dir(python_dir)
configure_file(${PROJECT_NAME}/__init__.py rosidl_generator_py/${PROJECT_NAME}/__init__.py COPYONLY)
install(DIRECTORY ${PROJECT_NAME} DESTINATION ${python_dir} PATTERN "__pycache__" EXCLUDE PATTERN "recipes" EXCLUDE)
install(DIRECTORY config/recipes DESTINATION ${python_dir}/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

# An executable runs on the Python that built the package, so a virtual environment need not be activated.
function(install_executable name module destination)
  configure_file(cmake/executable.in executables/${name} USE_SOURCE_PERMISSIONS @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/executables/${name} DESTINATION ${destination})
endfunction()

install_executable(binaural-loc ${PROJECT_NAME}.cli bin)
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_NAME}/ros/nodes/[a-z]*.py)
foreach(source ${sources})
  get_filename_component(node ${source} NAME_WE)
  install_executable(${node}_node ${PROJECT_NAME}.ros.nodes.${node} lib/${PROJECT_NAME})
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
