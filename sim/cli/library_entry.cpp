// slipstream::run: the command line, with a user's model beside the built-in ones.
#include "sim/cli/commands.hpp"
#include "sim/library/user_model.hpp"

namespace slipstream {

int run(int count, char** arguments, const std::string& name, const std::function<void(Model&)>& describe) {
  cli::Models models = built_in_models();
  std::erase_if(models, [&](const engine::ModelType& type) { return type.name == name; });
  models.insert(models.begin(), library::model_type(name, describe));
  return cli::run_program(count, arguments, models);
}

}  // namespace slipstream
