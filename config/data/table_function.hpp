// A table of the case, as a function in expressions. Only config's own sources include this.
#pragma once

#include <atomic>

#include "config/data/csv_table.hpp"

namespace slipstream::config {

/// Interpolates linearly between the rows. Threads may share it.
class TableFunction {
 public:
  /// Reads a [table.NAME]. Throws InputError.
  explicit TableFunction(const Value& table);

  double operator()(double argument);
  /// A resumed run compares this.
  const std::string& fingerprint() const { return fingerprint_; }
  const std::string& doubt() const { return rows_.doubt; }
  /// Returns a remark if it has been used far beyond its rows, and the case does not say what holds there.
  std::optional<std::string> describe_overreach() const;

  /// While one exists, the calls on its thread do not count as uses.
  struct Trial {
    Trial() { ++depth; }
    Trial(const Trial&) = delete;
    ~Trial() { --depth; }

    static inline thread_local int depth = 0;
  };

 private:
  enum Outside { hold, repeat, unsaid };

  TableRows rows_;
  Outside outside_ = unsaid;
  std::string fingerprint_;
  std::atomic<double> lowest_;
  std::atomic<double> highest_;
};

}  // namespace slipstream::config
