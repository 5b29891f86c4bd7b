// Your model, our loop: declare arrays and stages, and `run` gives them the whole command line and case file.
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
  swapped,   ///< Two copies, which start alike. One stage reads any cells of one and writes the other.
  in_place,  ///< One copy. A stage that writes it may read only the cell's own value of it.
  constant   ///< No stage writes it.
};

enum class Reduce { sum, min, max };

/// Functors take a `const Cell&`, are marked SLIPSTREAM_HOST_DEVICE, and hold nothing but plain values.
/// Keys are those of the case's table that has the model's name. A function that reads one throws if it is
/// bad: let that pass, and the user gets the message. A misuse throws std::invalid_argument.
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

  /// Whether the case gives the key, for those that are optional.
  bool has(const std::string& key);
  double number(const std::string& key);
  double number(const std::string& key, double otherwise);
  /// The index of the key's word, in any letter case.
  int choice(const std::string& key, const std::vector<std::string>& words);
  Point point(const std::string& key);
  /// The cell that holds the key's point.
  Index cell(const std::string& key);
  /// The key is relative to the case file, and the file must be there.
  std::filesystem::path path(const std::string& key);
  /// The key is an expression of t.
  Signal signal(const std::string& key);
  /// Ends with "FILE:LINE: KEY `problem`" and the status for bad input.
  [[noreturn]] void refuse(const std::string& key, const std::string& problem) const;

  /// It starts from the expression `initial.NAME`, or else from zero. A constant one is the model's key NAME.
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
  /// Gives an array its first values if the case does not. Several host threads call `value` at once.
  void fill(AnyArray array, std::function<double(const Index&)> value);
  /// The largest magnitude among an array's first values.
  double largest(AnyArray array);

  /// How many cells away functors and kernels read. The default is 1.
  void halo(int width);
  /// Returns the step in seconds: `time.step`, which is refused above `stable`; or else nine tenths of that
  /// at most.
  double time_step(double stable);
  /// For a model with no such limit, the step is `time.step`, or 1 s. After the other form, it is what that
  /// gave.
  double time_step();

  /// Adds a stage to the step. It calls `functor` for each cell, and then exchanges the halos of what it
  /// `writes`.
  template <class Functor>
  void stage(const std::vector<AnyArray>& writes, const Functor& functor) {
    add_stage(writes, detail::compile<detail::Discard>(functor));
  }
  /// The same with kernels of your own. Both functions take a `const Launch&`, and either may be nullptr.
  /// `on_gpu` queues kernels, and `on_cpu` does the work. Each is called for several boxes at once, from
  /// several threads.
  template <class Launcher>
  void kernel(const std::vector<AnyArray>& writes, const Launcher& on_gpu,
              const std::function<void(const Launch&)>& on_cpu = nullptr) {
    add_kernel(writes, detail::checked(on_gpu), on_cpu);
  }
  /// Follows the stage that was added last, before its halos leave. `functor` reads only its own cell, may
  /// change what the stage wrote, and returns whether it did. The monitor's column NAME.amended counts those
  /// cells.
  template <class Functor>
  void amend(const std::string& name, const Functor& functor) {
    add_rule(name, detail::compile<detail::Count>(functor));
  }

  /// Adds a column to monitor.csv: the numbers that `functor` returns for the cells, reduced on the device.
  template <class Functor>
  void monitor(const std::string& name, Reduce how, const Functor& functor) {
    add_column(name, how, detail::compile<detail::Keep>(functor));
  }
  /// Ends the run as steady, a fixed number of steps after the first row at which `is_done(value, time)`. It
  /// is not asked at step 0, nor about a NaN.
  void stop_when(const std::string& column, std::function<bool(double, double)> is_done);

  /// Each array is an output field. These two add one that is worked out for each frame, and one of 2 or 3
  /// arrays.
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

/// All of `main`: the slipstream program, whose cases may also say `model = "NAME"`. `describe` is called
/// each time that such a case is read, and what it declares outlives it, so capture by value.
SLIPSTREAM_API int run(int count, char** arguments, const std::string& name,
                       const std::function<void(Model&)>& describe);

}  // namespace slipstream
