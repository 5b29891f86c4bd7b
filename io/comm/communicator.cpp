#include "io/comm/communicator.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace slipstream::io {

Communicator& Communicator::alone() {
  static Communicator comm;
  return comm;
}

std::future<void> Communicator::send(int /*to*/, int /*channel*/, std::span<const std::byte> /*bytes*/) {
  throw std::logic_error("a single rank has nobody to send to");
}

std::future<void> Communicator::receive(int /*from*/, int /*channel*/, std::span<std::byte> /*bytes*/) {
  throw std::logic_error("a single rank has nobody to hear from");
}

Communicator::Word Communicator::sum(Word value) {
  all_reduce({&value, 1}, ReduceOp::sum);
  return value;
}

double Communicator::max(double value) {
  auto bits = std::bit_cast<Word>(value);  // Non-negative doubles sort like their bit patterns.
  all_reduce({&bits, 1}, ReduceOp::max);
  return std::bit_cast<double>(bits);
}

std::vector<std::string> Communicator::all_gather_unique(const std::vector<std::string>& lines) {
  std::string own;
  for (const std::string& line : lines) own += line + '\0';
  std::vector<Word> starts(size() + 1);
  starts[rank() + 1] = own.size();
  all_reduce(starts, ReduceOp::sum);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  // Each rank leaves zeros where the others write, so a sum concatenates their texts.
  std::vector<Word> words(starts.back() / sizeof(Word) + 1);
  auto* text = reinterpret_cast<char*>(words.data());
  std::ranges::copy(own, text + starts[rank()]);
  all_reduce(words, ReduceOp::sum);
  std::vector<std::string> united;
  for (const char* line = text; line < text + starts.back(); line += std::strlen(line) + 1) {
    if (std::ranges::count(united, line) == 0) united.emplace_back(line);
  }
  return united;
}

std::pair<int, int> Communicator::node_local_rank(const std::string& key) {
  const Word own = std::hash<std::string>()(place_.node + ' ' + key);
  std::vector<Word> keys(size());
  keys[rank()] = own;
  all_reduce(keys, ReduceOp::sum);
  return {std::count(keys.begin(), keys.begin() + rank(), own), std::ranges::count(keys, own)};
}

void wait_for_all(std::span<std::future<void>> messages) {
  for (const std::future<void>& message : messages) message.wait();
  for (std::future<void>& message : messages) message.get();
}

}  // namespace slipstream::io
