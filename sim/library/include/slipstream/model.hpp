// Your model in Slipstream's loop: declare arrays and stages, and `run` adds the command line and case file.
#pragma once

#include <filesystem>
#include <vector>

#include "slipstream/detail/visit.hpp"

namespace slipstream {

namespace detail {
struct Declaration;
enum class Element { float32, float64, int32 };
}  // namespace detail

enum class Storage {
  swapped,   ///< There are two copies, equal at first. One stage reads any cell of one and writes the other.
  in_place,  ///< There is one copy. A stage that writes it may read only the cell's own value.
  constant   ///< No stage writes it.
};

enum class Reduce { sum, min, max };

/// Functors take a `const Cell&`, are marked SLIPSTREAM_HOST_DEVICE, and hold nothing but plain values. Keys
/// belong to the case file's table that has the model's name. Reading a bad key throws: do not catch the
/// exception, and the user gets its message. Misuse of this class throws std::invalid_argument.
class SLIPSTREAM_API Model {
 public:
  /// Only Slipstream makes one.
  explicit Model(detail::Declaration& declaration) : declaration_(&declaration) {}

  int dimensions() const;
  Index cells() const;
  double spacing() const;
  Point centre(const Index& cell) const;
  /// Axis 0, 1 or 2 is x, y or z.
  bool is_periodic(int axis) const;

  /// Returns whether the case gives an optional key.
  bool has(const std::string& key);
  double number(const std::string& key);
  double number(const std::string& key, double otherwise);
  /// Returns the index in `words` of the key's value, ignoring letter case.
  int choice(const std::string& key, const std::vector<std::string>& words);
  Point point(const std::string& key);
  /// The cell that holds the key's point.
  Index cell(const std::string& key);
  /// Returns the file that the key names, relative to the case file. The file must exist.
  std::filesystem::path path(const std::string& key);
  /// Reads the key as an expression of the time t.
  Signal signal(const std::string& key);
  /// Ends the program with the message "FILE:LINE: KEY `problem`" and the exit status for bad input.
  [[noreturn]] void refuse(const std::string& key, const std::string& problem) const;

  /// Declares an array, which starts from the expression `initial.NAME`, or else from zero. A constant array
  /// takes its values from the model's key NAME.
  template <class Value>
  Array<Value> array(const std::string& name, const std::string& units, Storage storage = Storage::swapped) {
    constexpr bool is_float = std::is_same_v<Value, float>;
    constexpr bool is_double = std::is_same_v<Value, double>;
    static_assert(is_float || is_double || std::is_same_v<Value, std::int32_t>,
                  "an array holds float, double or std::int32_t");
    using detail::Element;
    return {add_array(name, units, storage,
                      is_float    ? Element::float32
                      : is_double ? Element::float64
                                  : Element::int32)};
  }
  /// Gives an array its initial values if the case does not. Several CPU threads call `value` at once.
  void fill(AnyArray array, std::function<double(const Index&)> value);
  /// Returns the largest magnitude among an array's initial values.
  double largest(AnyArray array);

  /// Sets how many cells away functors and kernels may read. The default is 1.
  void halo(int width);
  /// Returns the time step in seconds. `time.step` is refused if it is above `stable`. Without that key, the
  /// step is at most 0.9 * `stable`.
  double time_step(double stable);
  /// Returns the step that the other overload has chosen. For a model with no stability limit, which does not
  /// call that overload, the step is `time.step`, or else 1 s.
  double time_step();

  /// Adds a stage to the step. It calls `functor` for each cell, and then exchanges the halos of `writes`.
  template <class Functor>
  void stage(const std::vector<AnyArray>& writes, const Functor& functor) {
    add_stage(writes, detail::compile<detail::Discard>(functor));
  }
  /// Adds a stage with kernels of your own. Both functions take a `const Launch&`, and either may be nullptr.
  /// `on_gpu` queues kernels, and `on_cpu` does the work. Threads call them for several boxes at once.
  template <class Launcher>
  void kernel(const std::vector<AnyArray>& writes, const Launcher& on_gpu,
              const std::function<void(const Launch&)>& on_cpu = nullptr) {
    add_kernel(writes, detail::checked(on_gpu), on_cpu);
  }
  /// Adds a correction that runs after the last stage added, before its halos are sent. `functor` reads only
  /// its own cell, may change what the stage wrote, and returns whether it did. The monitor's column
  /// NAME.amended counts the changed cells.
  template <class Functor>
  void amend(const std::string& name, const Functor& functor) {
    add_rule(name, detail::compile<detail::Count>(functor));
  }

  /// Adds a column to monitor.csv: the numbers that `functor` returns for the cells, reduced on the device.
  template <class Functor>
  void monitor(const std::string& name, Reduce how, const Functor& functor) {
    add_column(name, how, detail::compile<detail::Keep>(functor));
  }
  /// Ends the run as steady, a fixed number of steps after the first monitor row at which `is_done(value,
  /// time)` is true. `is_done` is not called at step 0, nor with a NaN.
  void stop_when(const std::string& column, std::function<bool(double, double)> is_done);

  /// Each array is already an output field. `field` adds one that `functor` computes for each frame, and
  /// `vector_field` adds a vector made of 2 or 3 arrays.
  template <class Functor>
  void field(const std::string& name, const std::string& units, const Functor& functor) {
    add_field(name, units, detail::compile<detail::Keep>(functor));
  }
  void vector_field(const std::string& name, const std::vector<AnyArray>& components);

 private:
  AnyArray add_array(const std::string& name, const std::string& units, Storage storage,
                     detail::Element element);
  void add_stage(const std::vector<AnyArray>& writes, detail::CellKernel kernel);
  void add_kernel(const std::vector<AnyArray>& writes, std::function<void(const Launch&)> on_gpu,
                  std::function<void(const Launch&)> on_cpu);
  void add_rule(const std::string& name, detail::CellKernel kernel);
  void add_column(const std::string& name, Reduce how, detail::CellKernel kernel);
  void add_field(const std::string& name, const std::string& units, detail::CellKernel kernel);

  detail::Declaration* declaration_;
};

/// Call this from `main`. It runs the slipstream program, whose cases may now also say `model = "NAME"`.
/// `describe` is called each time such a case is read. Its functors outlive it, so capture by value.
SLIPSTREAM_API int run(int count, char** arguments, const std::string& name,
                       const std::function<void(Model&)>& describe);

}  // namespace slipstream
