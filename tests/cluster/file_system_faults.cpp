// A library for LD_PRELOAD that makes system calls behave as on some centres' file systems. Variables choose
// how:
//   FAULT_LOCKS=N      flock and fcntl's locks fail with this errno
//   FAULT_LOCAL_FLOCK  flock always succeeds, as it does on GPFS for a process on another node
//   FAULT_CLOSE=TEXT   closing a written file with TEXT in its path loses its data, and reports EDQUOT
//   FAULT_SEND         MPI changes a few bits of each large message
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool locks_fail() {
  const char* code = std::getenv("FAULT_LOCKS");
  if (code != nullptr) errno = static_cast<int>(std::strtol(code, nullptr, 10));
  return code != nullptr;
}

bool loses_data(int descriptor) {
  const char* text = std::getenv("FAULT_CLOSE");
  std::array<char, 64> link{};
  std::array<char, 4096> path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  return text != nullptr && readlink(link.data(), path.data(), path.size() - 1) > 0 &&
         std::strstr(path.data(), text) != nullptr && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
#pragma GCC visibility push(default)

extern "C" int flock(int descriptor, int operation) {
  if (std::getenv("FAULT_LOCAL_FLOCK") != nullptr) return 0;
  return locks_fail() ? -1 : next<int(int, int)>("flock")(descriptor, operation);
}

extern "C" int fcntl(int descriptor, int command, ...) {
  std::va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  return command == F_OFD_SETLK && locks_fail()
             ? -1
             : next<int(int, int, ...)>("fcntl")(descriptor, command, argument);
}

// A program that is built with large file support calls this one.
extern "C" [[gnu::alias("fcntl")]] int fcntl64(int descriptor, int command, ...);

extern "C" int close(int descriptor) {
  const bool fails = loses_data(descriptor) && ftruncate(descriptor, 0) == 0;
  const int result = next<int(int)>("close")(descriptor);
  if (fails) errno = EDQUOT;
  return fails ? -1 : result;
}

/// The handles are pointers in Open MPI and integers in MPICH. Both are passed in the same registers.
// NOLINTNEXTLINE(readability-identifier-naming): MPI sets this name.
extern "C" int MPI_Issend(char* bytes, int count, void* type, int to, int tag, void* comm, void* request) {
  if (std::getenv("FAULT_SEND") != nullptr && count > 1 << 16) {
    for (int at = 2; at < count; at += 4096) bytes[at] ^= 1;
  }
  return next<decltype(MPI_Issend)>("MPI_Issend")(bytes, count, type, to, tag, comm, request);
}

#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
