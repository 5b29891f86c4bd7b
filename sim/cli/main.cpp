// The slipstream program.
#include "sim/cli/commands.hpp"

int main(int count, char** arguments) {
  return slipstream::cli::run_program(count, arguments, slipstream::built_in_models());
}
