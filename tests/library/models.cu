// Compiles the tests' models for CUDA.
#include "tests/library/models.cpp"
