file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(COTENANT_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cpp)
  list(FILTER sources EXCLUDE REGEX "without_cuda")
  cotenant_module(worker SOURCES ${sources} ${cuda_sources} PUBLIC cotenant::serving cotenant::shm
                  PRIVATE cotenant::kernels ${CMAKE_DL_LIBS})
else()
  cotenant_module(worker SOURCES ${sources} PUBLIC cotenant::serving cotenant::shm)
endif()
